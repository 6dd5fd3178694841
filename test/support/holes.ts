// Tables with missing cells, and textbook answers for them. It shares no code with the library.
import { Matrix, solve } from 'ml-matrix';
import { independentPca } from './independent.js';

/** Park and Miller's generator, as in scripts/reference/missing.py. */
export function hider(share: number, seed = 1) {
  return (value: number) => ((seed = (seed * 48271) % 2147483647) / 2147483647 < share ? NaN : value);
}

/** A copy with about this share of the cells NaN. */
export function hide(rows: number[][], share = 0.2, seed = 1) {
  const next = hider(share, seed);
  return rows.map((row) => row.map(next));
}

export const isComplete = (row: ArrayLike<number>) => !Array.from(row).some(Number.isNaN);

/** The root mean square error of the cells that were hidden. */
export function restorationError(
  restored: ArrayLike<number>,
  hidden: ArrayLike<number>,
  truth: ArrayLike<number>,
) {
  let [squares, count] = [0, 0];
  for (let i = 0; i < truth.length; i++) {
    if (!Number.isNaN(hidden[i])) continue;
    squares += (restored[i] - truth[i]) ** 2;
    count++;
  }
  return Math.sqrt(squares / count);
}

/** Each column's weighted mean over its observed cells, in two passes. */
export function observedMeans(rows: number[][], weights?: ArrayLike<number>) {
  return rows[0].map((_, j) => {
    const seen = [...rows.keys()].filter((i) => !Number.isNaN(rows[i][j]));
    const total = (term: (i: number) => number) =>
      seen.reduce((sum, i) => sum + (weights?.[i] ?? 1) * term(i), 0);
    const rough = total((i) => rows[i][j]) / total(() => 1);
    return rough + total((i) => rows[i][j] - rough) / total(() => 1);
  });
}

export const fillWith = (rows: number[][], values: readonly number[]) =>
  rows.map((row) => row.map((value, j) => (Number.isNaN(value) ? values[j] : value)));

/** The mean and covariance of a Gaussian's row, given the cells that it has. */
export function conditioned(row: number[], mean: readonly number[], covariance: number[][]) {
  const all = [...row.keys()];
  const seen = all.filter((j) => !Number.isNaN(row[j]));
  const c = new Matrix(covariance);
  if (seen.length === 0) return { mean: [...mean], covariance: c };
  const gain = solve(c.selection(seen, seen), c.selection(seen, all)).transpose();
  const shift = gain.mmul(Matrix.columnVector(seen.map((j) => row[j] - mean[j])));
  return {
    mean: all.map((j) => mean[j] + shift.get(j, 0)),
    covariance: c.clone().sub(gain.mmul(c.selection(seen, all))),
  };
}

/**
 * One step of the EM that takes the missing cells, and no scores, for its hidden data: the PCA of the expected covariance,
 * with ddof 0. Its fixed points are where the likelihood has no gradient.
 */
export function expectedPca(
  rows: number[][],
  mean: readonly number[],
  covariance: number[][],
  center = true,
) {
  const parts = rows.map((row) => conditioned(row, mean, covariance));
  const means = new Matrix(parts.map((part) => part.mean));
  const next = center ? means.mean('column') : mean.map(() => 0);
  const deviations = means.subRowVector(next);
  const scatter = parts.reduce(
    (total, part) => total.add(part.covariance),
    deviations.transpose().mmul(deviations),
  );
  const { vectors, values } = eigenOf(scatter.div(rows.length));
  return { mean: next, variances: values, components: vectors };
}

function eigenOf(matrix: Matrix) {
  const { variances, components } = independentPca(matrix.to2DArray(), {
    center: false,
    ddof: matrix.rows - 1,
  });
  return { values: variances.map(Math.sqrt), vectors: components };
}
