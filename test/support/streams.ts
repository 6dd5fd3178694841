import { IncrementalPCA, type IncrementalOptions } from 'tfjs-pca';
import { planted, randomRows, tabulate, toFloat32, uniform } from './planted.js';

export async function* streamOf<T>(elements: Iterable<T>) {
  yield* elements;
}

export const batchesOf = <T>(rows: T[], size: number) =>
  tabulate(Math.ceil(rows.length / size), (i) => rows.slice(i * size, (i + 1) * size));

/** The rows `times` over, end to end. With `ddof: 0` they have the same PCA as once. */
export function repeated(rows: number[][], times: number, Storage: any = Float64Array) {
  const once = Storage.from(rows.flat());
  const data = new Storage(once.length * times);
  for (let i = 0; i < times; i++) data.set(once, i * once.length);
  return { data, shape: [rows.length * times, rows[0].length] as [number, number] };
}

/** Flushes after every batch, so that each is summarized on its own and merged. */
export async function summarized(batches: any[], options?: IncrementalOptions) {
  const stream = new IncrementalPCA(options);
  for (const batch of batches) await (await stream.partialFit(batch)).flush();
  return stream;
}

const [ROWS, COLUMNS] = [600, 12];

export function graded(decades: number, seed = 1, rows = ROWS) {
  const variances = tabulate(COLUMNS, (i) => 10 ** ((-decades * i) / (COLUMNS - 1)));
  return planted(rows, COLUMNS, variances, seed).rows;
}

const mapped = (rows: number[][], change: (value: number, i: number, j: number) => number) =>
  rows.map((row, i) => row.map((value, j) => change(value, i, j)));

/** Streams of 600 × 12 that a plain running covariance, or one that keeps k components, gets wrong. */
export const HARD_STREAMS = Object.entries({
  'variances over 12 decades': () => graded(12),
  'columns over 12 decades': () => mapped(randomRows(ROWS, COLUMNS), (value, _, j) => value * 10 ** (-j / 2)),
  'rank 3': () => planted(ROWS, COLUMNS, [9, 5, 1]).rows,
  'repeated columns': () => randomRows(ROWS, COLUMNS / 2).map((row) => [...row, ...row]),
  'one-hot columns'() {
    const next = uniform(2);
    const classes = tabulate(ROWS, () => Math.floor(COLUMNS * next()));
    return classes.map((hot) => tabulate(COLUMNS, (j) => Number(j === hot)));
  },
  'constant and zero columns': () => graded(3).map((row) => [9.81, 0, ...row.slice(2)]),
  'an offset of 1e12': () => mapped(graded(3), (value) => value + 1e12),
  'an offset of 1e6 in float32': () => toFloat32(mapped(graded(1), (value) => value + 1e6)),
  'a drifting mean': () => mapped(graded(4), (value, i, j) => value + i * (j + 1)),
  'a mean that jumps': () => mapped(graded(4), (value, i, j) => value + (i > 234 ? 1e3 * (j + 1) : 0)),
  'a drifting covariance': () =>
    [0, 1, 2].flatMap((part) => mapped(graded(8, part + 5, ROWS / 3), (value) => value * 100 ** part)),
  'one far outlier': () => mapped(graded(4), (value, i) => (i === 377 ? 1e5 * value : value)),
  'values near 1e-25': () => mapped(graded(4), (value) => 1e-25 * value),
  'values near 1e25': () => mapped(graded(4), (value) => 1e25 * value),
});

/** With `ddof: 1`, of rows whose mean is zero. */
export function covarianceOf(scores: number[][]) {
  const entry = (a: number, b: number) => scores.reduce((total, row) => total + row[a] * row[b], 0);
  return scores[0].map((_, a) => scores[0].map((_, b) => entry(a, b) / (scores.length - 1)));
}

export const identity = (size: number, rank = size) =>
  tabulate(size, (i) => tabulate(size, (j) => Number(i === j && i < rank)));
