// How far float32's entries can move the eigenvalues. By Weyl's inequality that is at most the norm of their errors,
// which is bounded from the data, or else measured against some rows that are formed again in float64.
import { columnSquares, subtractMeans } from '../dense/columns.js';
import { type Matrix, rowOf, scaled, zeros } from '../dense/matrix.js';
import { gram } from '../dense/multiply.js';
import { seededRandom } from '../dense/random.js';
import { addMultiple } from '../dense/runs.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { length } from '../dense/vector.js';
import { FLOAT64_PROFILE, type Profile, SUM_LENGTH } from '../engine/profile.js';
import { centerEachRow } from './centers.js';
import type { RoundingBounds } from './kernel.js';
import type { KernelMatrix } from './kernel-matrix.js';
import type { Tiles } from './tiles.js';

/** So many rows make a thin product, which costs about a tenth of a large fit. */
const SAMPLED_ROWS = 32;

/** A sample may hold less than its share of the worst rows, so what it shows is raised by this. */
const MARGIN = 2;

/** Entries that are this many times their centred size leave float64 too few digits for the promise's floor. */
const LARGE_CANCELLATION = 1e3;

/** Smaller entries are lost, or flushed to zero. */
const SMALLEST_FLOAT32 = 2 ** -126;

/** Rows, each with the number of rows that it stands for. */
interface Sample {
  readonly indices: number[];
  readonly weights: Float64Array;
}

/** Whether float32's entries are near enough to the true ones for their errors to be told at all. */
export function isCheckable(matrix: KernelMatrix, profile: Profile, bounds: RoundingBounds): boolean {
  return Number.isFinite(bounds.norm) && !matrix.mayLoseEntries?.(sumErrorOf(matrix, profile));
}

/** The most that float32's entries move any eigenvalue. It is measured only if its worst case is more than `allowed`. */
export async function entryError(
  matrix: KernelMatrix,
  tiles: Tiles,
  bounds: RoundingBounds,
  vectors: Matrix,
  allowed: number,
): Promise<number> {
  const underflow = SMALLEST_FLOAT32 * matrix.size * (matrix.depth + 1);
  const worstCase = sumErrorOf(matrix, tiles.engine.profile) * bounds.norm + underflow;
  return worstCase <= allowed ? worstCase : measuredError(matrix, tiles, sampleOf(bounds.rows, vectors));
}

/** What float64's entries add to the solver's own rounding, which matters only where centring cancels most of them. */
export function float64Error({ mayCancel }: KernelMatrix, { norm }: RoundingBounds, trace: number): number {
  return mayCancel && norm > LARGE_CANCELLATION * Math.abs(trace) ? FLOAT64_PROFILE.roundoff * norm : 0;
}

/** An entry's sum is left to the backend, however long it is. */
function sumErrorOf({ depth }: KernelMatrix, { sumError, rowSumError = sumError }: Profile): number {
  return rowSumError * Math.max(1, depth / SUM_LENGTH);
}

async function measuredError(
  matrix: KernelMatrix,
  tiles: Tiles,
  { indices, weights }: Sample,
): Promise<number> {
  const { task } = tiles.engine;
  // Zeros add no rounding, so a product with these picks out rows as they are stored.
  const picks = zeros(indices.length, matrix.size);
  indices.forEach((index, i) => (rowOf(picks, i)[index] = 1));
  const errors = await tiles.product(picks);
  addMultiple(errors.data, 0, (await task.run(matrix.exactRows(indices))).data, 0, errors.data.length, -1);
  if (!Number.isFinite(length(errors.data))) return Infinity;
  // Centring removes an error that a whole row or column shares.
  subtractMeans(centerEachRow(errors), weights);
  const products = await task.run(gram(scaled(errors, weights.map(Math.sqrt)), 'rows'));
  const { values } = await task.run(symmetricEigen(products, 0));
  return (indices.length < matrix.size ? MARGIN : 1) * Math.sqrt(Math.max(values[0], 0));
}

/**
 * A third of the draws are even. The rest go by the square of a row's bound and by its part in the wanted vectors, so
 * that a few bad rows are not missed (Drineas, Kannan and Mahoney).
 */
function sampleOf(bounds: Float64Array, vectors: Matrix): Sample {
  const size = bounds.length;
  if (size <= SAMPLED_ROWS) return { indices: [...bounds.keys()], weights: new Float64Array(size).fill(1) };
  const norm = length(bounds);
  const parts = columnSquares(vectors);
  const draws = bounds.map(
    (bound, i) =>
      (SAMPLED_ROWS / 3) * (1 / size + (norm > 0 ? (bound / norm) ** 2 : 1 / size) + parts[i] / vectors.rows),
  );
  const random = seededRandom(0);
  // One draw in each stratum spreads them over sorted data, and follows no period in it.
  let [index, passed] = [0, draws[0]];
  const indices = Array.from({ length: SAMPLED_ROWS }, (_, stratum) => {
    const position = stratum + (1 + random()) / 2;
    while (passed < position && index < size - 1) passed += draws[++index];
    return index;
  });
  return { indices, weights: Float64Array.from(indices, (i) => 1 / draws[i]) };
}
