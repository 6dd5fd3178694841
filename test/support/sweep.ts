// Seeded cases in the manner of LAPACK's tests: shapes × matrix types × options, judged by an independent SVD.
import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { independentPca } from './independent.js';
import { gaussian, planted, randomRows, SPECTRA, tabulate, toFloat32, uniform } from './planted.js';
import { over, promiseRatios } from './promise.js';
import { caseSignal, isRefusal } from './tally.js';

type Maker = (n: number, d: number, seed: number) => number[][];

const withSpectrum =
  (spectrum: (count: number) => number[]): Maker =>
  (n, d, seed) =>
    planted(n, d, spectrum(Math.min(n - 1, d)), seed).rows;

const mapped =
  (make: Maker, entry: (value: number, i: number, j: number, seed: number) => number): Maker =>
  (n, d, seed) =>
    make(n, d, seed).map((row, i) => row.map((value, j) => entry(value, i, j, seed)));

const powerLaw = withSpectrum(SPECTRA['power law']);

export const MATRIX_TYPES: Record<string, Maker> = {
  ...Object.fromEntries(Object.entries(SPECTRA).map(([name, spectrum]) => [name, withSpectrum(spectrum)])),
  zero: mapped(randomRows, () => 0),
  identity: mapped(randomRows, (_, i, j) => +(i === j)),
  random: randomRows,
  'twelve decades': withSpectrum((count) => tabulate(count, (i) => 10 ** ((-12 * i) / count))),
  'one dominant': withSpectrum((count) => tabulate(count, (i) => (i === 0 ? 1e8 : 1 / i))),
  'graded columns': mapped(powerLaw, (value, _, j) => value * 10 ** ((j % 7) - 3)),
  'graded rows': mapped(randomRows, (value, i) => value * 10 ** -(i % 5)),
  tiny: mapped(powerLaw, (value) => value * 1e-25),
  huge: mapped(powerLaw, (value) => value * 1e25),
  offset: mapped(powerLaw, (value, _, j) => value + 1e5 * (1 + (j % 3))),
  'modest mean': mapped(randomRows, (value, _, j) => (value + 1.7) / (1 + j) ** 0.5),
  'low rank and a modest mean': (n, d, seed) =>
    randomRows(n, 2, seed).map(([a, b]) =>
      tabulate(d, (j) => (a + 1.5) * (1 + (j % 3)) + (b + 1.5) * (j % 2)),
    ),
  'one-hot': (n, d, seed) =>
    tabulate(n, uniform(seed)).map((u) =>
      tabulate(d, (j) => (j === Math.floor(u * Math.min(d, 4)) ? 0.1 : 0)),
    ),
  outlier: mapped(randomRows, (value, i, _, seed) => (i === 1 + (seed % 11) ? 1e4 * value : value)),
  sparse: mapped(randomRows, (value) => +(value > 1.8)),
  'constant columns': mapped(powerLaw, (value, _, j) => (j % 3 === 1 ? 9.81 : value)),
  'equal columns': (n, d, seed) => randomRows(n, d, seed).map((row) => row.map((_, j) => row[j >> 2])),
  drifting: (n, d, seed) => {
    const next = gaussian(seed);
    return tabulate(n, (i) => tabulate(d, (j) => next() + (i * (j % 4)) / 3));
  },
};

const SIDES = [1, 2, 3, 4, 5, 7, 8, 13, 16, 31, 33, 64, 67];
const LONG_SIDES = [127, 257, 513, 1031, 2053];

/** The case with this number. `sides` limits the shapes, since each costs a GPU backend new shaders. */
export function sweepCase(seed: number, sides = SIDES, longSides = LONG_SIDES) {
  const next = uniform(seed * 7919 + 13);
  const pick = <T>(choices: readonly T[]) => choices[Math.floor(next() * choices.length)];
  const [short, long] = [pick(sides), pick([...sides, ...longSides])];
  const [n, d] = next() < 0.65 ? [Math.max(2, long), short] : [Math.max(2, short), long];
  const most = Math.min(n, d);
  const options = {
    nComponents: pick([most, most, 1, Math.min(2, most), Math.ceil(most / 3)]),
    solver: pick(['auto', 'eig', 'svd', 'qr'] as const),
    precision: pick(['auto', 'float32', 'float32', 'float32', 'float64'] as const),
    center: next() < 0.85,
  };
  return { seed, type: pick(Object.keys(MATRIX_TYPES)), n, d, isTensor: next() < 0.5, options };
}

/** The errors over their bounds. Only explicit float32 may refuse, and then there are none. */
export async function runCase(
  { seed, type, n, d, isTensor, options }: ReturnType<typeof sweepCase>,
  fit = PCA.fit,
) {
  const given = MATRIX_TYPES[type](n, d, seed);
  const rows = isTensor ? toFloat32(given) : given;
  const x = isTensor ? tf.tensor2d(rows) : rows;
  try {
    const model = await fit(x, { ...options, signal: caseSignal() });
    const truth = independentPca(rows, options);
    return {
      count: model.nComponents === options.nComponents ? 0 : Infinity,
      ...promiseRatios(model, truth, options.precision),
      ...momentRatios(model, rows, truth, options),
    };
  } catch (error) {
    if (isRefusal(error, options.precision)) return undefined;
    throw error;
  } finally {
    if (x instanceof tf.Tensor) x.dispose();
  }
}

/** The total variance is held to 1e-4 of itself, and the mean to 1e-4 of the data's spread. */
function momentRatios({ mean, totalVariance }: PCA, rows: number[][], { variances }, { center }) {
  const total = variances.reduce((sum: number, value: number) => sum + value, 0);
  const errors = mean.map((value, j) =>
    center ? rows.reduce((sum, row) => sum + (row[j] - value), 0) / rows.length : value,
  );
  return {
    total: over(Math.abs(totalVariance - total), 1e-4 * total),
    mean: over(Math.hypot(...errors), 1e-4 * Math.sqrt(total)),
  };
}
