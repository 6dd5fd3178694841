// Inputs that could be far slower than their shape suggests, each beside ordinary data of the same shape and kind.
import { IncrementalPCA, PCA, type PCAOptions } from 'tfjs-pca';
import { gaussian, tabulate, uniform } from '../../test/support/planted.js';
import { printHeader, printRow, timed, times } from '../timing.js';
import { nameOf, powerLaw, synthetic, toRows } from '../workloads.js';

type Shape = [number, number];
type Entry = (i: number, j: number, ordinary: number) => number;

// With no backend, nothing that registers one may be imported.
const hasBackend = process.argv[2] === 'tensorflow';
if (hasBackend) await (await import('../backend.js')).useBackend('tensorflow');
const where = hasBackend ? 'on tfjs-node' : 'with no backend';

const sizeOf = ([rows, columns]: Shape) => nameOf(synthetic(rows, columns)).replace(', all', '');
const whatRan = ({ info }: PCA) =>
  `${info.backend} ${info.precision} ${info.solver}, ${info.iterations} iterations`;

function lowRankWithNoise([rows, columns]: Shape, rank: number, noise: number): Entry {
  const next = gaussian(1);
  const [scores, axes] = [tabulate(rows * rank, next), tabulate(columns * rank, next)];
  return (i, j) => {
    let value = noise * next();
    for (let c = 0; c < rank; c++) value += scores[i * rank + c] * axes[j * rank + c];
    return value;
  };
}

function smoothBumps([rows, columns]: Shape): Entry {
  const centres = tabulate(rows, uniform(1));
  return (i, j) => Math.exp(-(((j / columns - centres[i]) / 0.1) ** 2));
}

const HARD: {
  name: string;
  shape: Shape;
  options: PCAOptions;
  isFloat64?: boolean;
  entries(shape: Shape): Entry;
}[] = [
  {
    name: 'rank 5 plus noise of 1e-3, k = 10',
    shape: [4000, 2000],
    options: { nComponents: 10 },
    entries: (shape) => lowRankWithNoise(shape, 5, 1e-3),
  },
  { name: 'smooth bumps, all', shape: [12_000, 200], options: {}, entries: smoothBumps },
  {
    name: 'a row of −9999, k = 30, whitened',
    shape: [200, 6000],
    options: { nComponents: 30, whiten: true },
    entries: () => (i, _, ordinary) => (i === 77 ? -9999 : ordinary),
  },
  {
    name: 'float64 with a column of millisecond timestamps, k = 10',
    shape: [12_000, 200],
    options: { nComponents: 10 },
    isFloat64: true,
    entries: () => (i, j, ordinary) => (j === 0 ? 1.7e12 + 1000 * i : ordinary),
  },
];

printHeader(`Hard data ${where}`, 'Input', 'Ordinary', 'Hard', 'Ratio of times', 'Ordinary ran', 'Hard ran');
for (const { name, shape, options, isFloat64, entries } of HARD) {
  const values = powerLaw(...shape);
  const ordinary = isFloat64 ? new Float64Array(values) : values;
  const entry = entries(shape);
  const hard = ordinary.map((value, at) => entry(Math.floor(at / shape[1]), at % shape[1], value));
  const usual = await timed(() => PCA.fit({ data: ordinary, shape }, options));
  const { ms, result } = await timed(() => PCA.fit({ data: hard, shape }, options));
  printRow(
    `${sizeOf(shape)}, ${name}`,
    usual.ms,
    ms,
    times(ms / usual.ms),
    whatRan(usual.result),
    whatRan(result),
  );
}

async function printShares(name: string, x: Parameters<typeof PCA.fit>[0], shares: number[]) {
  const all = await timed(() => PCA.fit(x));
  for (const share of shares) {
    const { ms, result } = await timed(() => PCA.fit(x, { nComponents: share }));
    printRow(`${name}, ${share}`, result.nComponents, all.ms, ms, times(ms / all.ms), whatRan(result));
  }
}

printHeader(`Shares ${where}`, 'Input', 'Components', 'All', 'Share', 'Ratio of times', 'The share ran');
for (const shape of [
  [10_000, 512],
  [300, 8000],
] as Shape[]) {
  await printShares(sizeOf(shape), { data: powerLaw(...shape), shape }, [0.5, 0.95, 0.999]);
}
await printShares('A dataset of 300 × 8,000', datasetOf(toRows(powerLaw(300, 8000), 8000)), [0.95]);

/** A source that can be read again, as a `tf.data.Dataset` can. Importing all of tfjs would register a backend. */
function datasetOf(rows: number[][]) {
  async function* read() {
    yield* rows;
  }
  // A fit knows a dataset by this method, and never calls it.
  return { size: rows.length, iterator: async () => read(), mapAsync() {} };
}

const COLUMNS = 32;

const STREAMS: [string, number, (rows: number[][]) => Promise<void>][] = [
  [
    '`toJSON()` after each batch of 10',
    2000,
    async (rows) => {
      const stream = new IncrementalPCA();
      for (let i = 0; i < rows.length; i += 10) (await stream.partialFit(rows.slice(i, i + 10))).toJSON();
    },
  ],
  [
    '`nSamples` after each weighted row',
    5000,
    async (rows) => {
      const stream = new IncrementalPCA();
      for (const row of rows) void (await stream.partialFit([row], { weights: [2] })).nSamples;
    },
  ],
];

printHeader(
  `Streams of ${COLUMNS} columns ${where}`,
  'Calls',
  'n',
  'n rows',
  '4n rows',
  'Ratio of times; 4 is linear',
);
for (const [name, count, feed] of STREAMS) {
  const rows = toRows(powerLaw(4 * count, COLUMNS), COLUMNS);
  const [few, many] = [await timed(() => feed(rows.slice(0, count))), await timed(() => feed(rows))];
  printRow(name, count, few.ms, many.ms, times(many.ms / few.ms));
}
