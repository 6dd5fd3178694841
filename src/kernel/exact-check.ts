// A last check of a float32 result, by its residuals with the float64 matrix. The entries' errors mostly cancel along a
// vector, so this accepts eigenvalues far below those that the errors' norm can vouch for.
import { PROMISE } from '../accuracy/promise.js';
import { CLEARANCE } from '../accuracy/trust.js';
import { type Matrix, rowOf, rowRange, selectRows, stacked, transpose } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { dot } from '../dense/runs.js';
import { length } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import type { Outcome } from '../solvers/attempt.js';
import { centerEachRow } from './centers.js';
import type { KernelMatrix } from './kernel-matrix.js';

/** The most multiplications that the check may take, with an entry's function as 100 of them: about a second. */
const MOST_WORK = 2 ** 32;
const WORK_PER_ENTRY = 100;

const ROWS_AT_ONCE = 128;

/** Whether the `count` leading pairs keep the promise. `entryError` bounds the norm of the errors of G. */
export async function passesExactCheck(
  matrix: KernelMatrix,
  outcome: Outcome,
  count: number,
  entryError: number,
): Promise<boolean> {
  const { source, pairs } = outcome;
  if (matrix.size ** 2 * (matrix.depth + count + WORK_PER_ENTRY) > MOST_WORK) return false;
  const { relative, floor, angle } = PROMISE.float32;
  const values = [...pairs.values.subarray(0, count), await nextValue(outcome, count)];
  const vectors = selectRows(pairs.vectors, [...Array(count).keys()]);
  const images = await source.engine.task.run(centeredImages(matrix, vectors));
  const least = floor * values[0];
  return values.slice(0, count).every((value, i) => {
    const image = rowOf(images, i).map((entry) => entry / source.columns.totalVariance);
    const { quotient, residual } = rayleigh(rowOf(vectors, i), image);
    // Each true value is within the errors' norm of its own, so none but this one can lie in the gap (Kato and Temple).
    const gap =
      Math.min((values[i - 1] ?? Infinity) - value, value - values[i + 1]) -
      2 * (entryError + relative * value);
    const error = Math.abs(quotient - value) + (gap > 0 ? residual ** 2 / gap : entryError);
    return error <= relative * value + least && residual <= angle * value + least;
  });
}

/** About the most that the first unwanted eigenvalue can be. */
async function nextValue({ source, pairs, start }: Outcome, count: number): Promise<number> {
  if (count >= source.maxRank) return 0;
  if (count < pairs.values.length) return pairs.values[count];
  // An iteration hands on its spare vectors, unless their values are lost in its rounding and noise.
  if (!start || start.rows <= count) return 2 * CLEARANCE * pairs.rounding[count];
  const spare = rowRange(start, count, count + 1);
  const { quotient, residual } = rayleigh(spare.data, (await source.remeasure(spare)).data);
  return quotient + residual;
}

function rayleigh(vector: Float64Array, image: Float64Array) {
  const size = length(vector);
  const quotient = dot(vector, 0, image, 0, vector.length) / size ** 2;
  return { quotient, residual: length(image.map((entry, j) => entry - quotient * vector[j])) / size };
}

/** Centres the vectors in place, and gives their products with the centred matrix. */
function* centeredImages(matrix: KernelMatrix, vectors: Matrix): Work<Matrix> {
  centerEachRow(vectors);
  const parts = [];
  for (let start = 0; start < matrix.size; start += ROWS_AT_ONCE) {
    const indices = Array.from({ length: Math.min(ROWS_AT_ONCE, matrix.size - start) }, (_, i) => start + i);
    parts.push(yield* multiply(yield* matrix.exactRows(indices), vectors, { transposeB: true }));
  }
  return centerEachRow(transpose(stacked(...parts)));
}
