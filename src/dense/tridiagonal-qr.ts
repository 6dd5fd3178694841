import { PCAError } from '../errors.js';
import { blockOf, copyRows } from './block.js';
import { identity, type Matrix, zeros } from './matrix.js';
import { shouldYield } from './pace.js';
import type { Tridiagonal } from './tridiagonalize.js';
import { descendingOrder, rotate } from './runs.js';
import type { Work } from './work.js';

/** All eigenvalues, largest first, and the leading eigenvectors as rows. */
export interface Eigensystem {
  values: Float64Array;
  vectors: Matrix;
}

/** Far below the rounding error of a matrix of norm 1, and far above the range where squares underflow. */
export const NEGLIGIBLE = Number.EPSILON ** 2;

/** Two sweeps per value are usual. */
const MAX_SWEEPS_PER_VALUE = 30;

/** The implicit symmetric QR algorithm for a normalized tridiagonal matrix, which it overwrites. */
export function* tridiagonalQr(matrix: Tridiagonal, count: number): Work<Eigensystem> {
  const { diagonal } = matrix;
  const size = diagonal.length;
  const vectors = count > 0 ? identity(size) : zeros(size, 0);
  for (let last = size - 1, sweeps = 0; last > 0;) {
    const first = unreducedStart(matrix, last);
    if (first === last) {
      last--;
      continue;
    }
    if (++sweeps > MAX_SWEEPS_PER_VALUE * size) {
      throw new PCAError('NOT_CONVERGED', `The QR algorithm did not converge on a matrix of size ${size}.`);
    }
    sweep(matrix, first, last, vectors);
    if (shouldYield((last - first) * (vectors.columns + 16))) yield;
  }
  const order = descendingOrder(diagonal);
  return {
    values: diagonal.map((_, i) => diagonal[order[i]]),
    vectors: count > 0 ? yield* copyRows(blockOf(vectors), order.slice(0, count)) : zeros(0, size),
  };
}

/** The start of the block that ends at `last` and has no negligible coupling. */
function unreducedStart({ diagonal, offDiagonal }: Tridiagonal, last: number): number {
  for (let i = last; i > 0; i--) {
    const rounding = 0.25 * Number.EPSILON * (Math.abs(diagonal[i - 1]) + Math.abs(diagonal[i]));
    if (Math.abs(offDiagonal[i - 1]) <= rounding + NEGLIGIBLE) {
      offDiagonal[i - 1] = 0;
      return i;
    }
  }
  return 0;
}

/** Chases the bulge of Wilkinson's shift down one block (Golub and Van Loan, algorithm 8.3.2). */
function sweep(
  { diagonal: d, offDiagonal: e }: Tridiagonal,
  first: number,
  last: number,
  { data, columns }: Matrix,
): void {
  const half = (d[last - 1] - d[last]) / 2;
  const square = e[last - 1] * e[last - 1];
  const shift = d[last] - square / (half + (half < 0 ? -1 : 1) * Math.sqrt(half * half + square));
  let x = d[first] - shift;
  let bulge = e[first];
  for (let k = first; k < last; k++) {
    const r = Math.sqrt(x * x + bulge * bulge);
    const c = r > 0 ? x / r : 1;
    const s = r > 0 ? bulge / r : 0;
    if (k > first) e[k - 1] = r;
    const t = s * (d[k + 1] - d[k]) + 2 * c * e[k];
    d[k] += s * t;
    d[k + 1] -= s * t;
    x = e[k] = c * t - e[k];
    if (k + 1 < last) {
      bulge = s * e[k + 1];
      e[k + 1] *= c;
    }
    rotate(data, k * columns, (k + 1) * columns, columns, c, s);
  }
}
