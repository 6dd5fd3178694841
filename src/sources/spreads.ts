// What each column's mean and spread say about how to scale it, and about how much of it is rounding.
import type { Samples } from '../data/samples.js';
import { length } from '../dense/vector.js';
import { type ColumnSummary, type Preprocessing, requireRepresentable } from './source.js';

export interface Spreads {
  /** Zero without centring. */
  readonly mean: Float64Array;
  /** Each column's root mean square distance from `mean`. */
  readonly spread: Float64Array;
}

/** The data's shape, the sum of its weights, and the relative spacing of its numbers as they were stored. */
type Storage = Pick<Samples, 'rows' | 'columns' | 'count' | 'epsilon'>;

/** Whether a column is a constant but for its last bit. */
function isJitter(mean: number, spread: number, epsilon: number): boolean {
  return spread <= Math.max(epsilon / 2, Number.EPSILON) * Math.abs(mean);
}

/** Standard deviations to divide by. A constant column gets 1, and one that only jitters gets what leaves it near 0. */
export function standardDeviations(
  { mean, spread }: Spreads,
  { count, epsilon }: Pick<Storage, 'count' | 'epsilon'>,
  ddof: number,
): Float64Array {
  const correction = Math.sqrt(count / (count - ddof));
  return spread.map((value, j) => {
    if (value === 0) return 1;
    return isJitter(mean[j], value, epsilon) ? Math.max(1, Math.abs(mean[j])) : value * correction;
  });
}

/** The columns as the options scale them. `norm` is the root of their total variance, before the correction for ddof. */
export function summarizeColumns(
  { mean, spread }: Spreads,
  storage: Storage,
  options: Preprocessing,
): ColumnSummary & { norm: number } {
  const { rows, columns, count, epsilon } = storage;
  const scale =
    options.scale === true
      ? standardDeviations({ mean, spread }, storage, options.ddof)
      : options.scale || undefined;
  const deviations = scale ? spread.map((value, j) => value / scale[j]) : spread;
  const norm = length(deviations);
  const totalVariance = norm ** 2 * (count / (count - options.ddof));
  requireRepresentable(totalVariance, norm);
  const shares = deviations.map((value) => (value === 0 ? 0 : (value / norm) ** 2));
  // The largest singular value of a matrix of independent errors grows with its columns per row.
  const rounding = epsilon * (1 + Math.sqrt(columns / rows));
  const inputNoise = shares.map((share, j) => {
    const noise = share && rounding ** 2 * (1 + (mean[j] / spread[j]) ** 2);
    // A column that does more than jitter is real, however coarsely it was stored.
    return share * Math.min(noise, isJitter(mean[j], spread[j], epsilon) ? 2 : 1 / 2);
  });
  return { mean, scale, norm, totalVariance, shares, inputNoise };
}

/** The number of columns that vary. */
export function varyingCount({ shares }: ColumnSummary): number {
  return shares.reduce((count, share) => count + (share > 0 ? 1 : 0), 0);
}
