import { PCAError } from '../errors.js';
import { blockOf, copyRows, flip } from './block.js';
import { householderQr } from './householder-qr.js';
import { identity, type Matrix } from './matrix.js';
import { normalize } from './normalize.js';
import { shouldYield } from './pace.js';
import { descendingOrder, dot, dotFour, rotate, scale, sumOfSquares } from './runs.js';
import { largestMagnitude } from './vector.js';
import type { Work } from './work.js';

const MAX_SWEEPS = 100;

/** The largest entry is scaled to this, so that rows 250 decades smaller still have squares above `TINY`. */
const HEADROOM = 2 ** 400;
const TINY = 1e-280;

/** A rotation counts as gentle while its tangent and the cosine between its rows are below this. */
const GENTLE = 0.05;

/** Throughout, rows = left · a, up to scale. */
interface State {
  readonly size: number;
  readonly rows: Float64Array;
  readonly left: Float64Array;
  /** Each row's squared norm, or zero once the row has sunk into its noise. */
  readonly squares: Float64Array;
  /** The square of each row's rounding error. A dependent row would otherwise shrink for ever. */
  readonly noise: Float64Array;
  /** The last sweep that rotated each row. */
  readonly rotatedIn: Int32Array;
}

/**
 * Factors a square matrix as leftᵀ·diag(values)·right, largest value first, by rotating pairs of rows until
 * all are orthogonal. Small values keep their relative accuracy when it is the scale of the rows that makes
 * them small (Demmel and Veselić, 1992). Both factors are orthonormal whatever the rank.
 */
export function* jacobiSvd(a: Matrix): Work<{ values: Float64Array; left: Matrix; right: Matrix }> {
  const size = a.rows;
  const rows = yield* copyRows(blockOf(a));
  const left = identity(size);
  const factor = yield* normalize(rows, HEADROOM);
  const squares = yield* orthogonalizeRows(rows, left);

  const order = descendingOrder(squares);
  const right = yield* copyRows(blockOf(rows), order);
  const values = new Float64Array(size);
  let rank = 0;
  for (; rank < size && squares[order[rank]] > 0; rank++) {
    const norm = Math.sqrt(squares[order[rank]]);
    values[rank] = norm / factor;
    scale(right.data, rank * size, size, 1 / norm);
    if (shouldYield(size)) yield;
  }
  if (rank < size) {
    // Whatever the rows past the rank hold, QR turns them into a basis of the remaining space.
    const { q } = yield* householderQr(yield* copyRows(flip(blockOf(right))));
    right.data.set((yield* copyRows(flip(blockOf(q, 0, rank)))).data, rank * size);
  }
  return { values, left: yield* copyRows(blockOf(left), order), right };
}

function* orthogonalizeRows(rows: Matrix, left: Matrix): Work<Float64Array> {
  const size = rows.rows;
  const squares = new Float64Array(size);
  const noise = new Float64Array(size);
  const rotatedIn = new Int32Array(size);
  const state = { size, rows: rows.data, left: left.data, squares, noise, rotatedIn };
  // The rows met so far are zero from this column on, which saves a third of the first sweep on a triangle.
  let width = 0;
  for (let sweep = 1; sweep <= MAX_SWEEPS; sweep++) {
    for (let i = 0; i < size; i++) {
      measure(state, i);
      if (sweep === 1) {
        noise[i] = squares[i] * Number.EPSILON ** 2;
        width = Math.max(width, i + 1);
        if (largestMagnitude(rows.data, i * size + width, size - width) > 0) width = size;
      }
      for (let j = 0; j < i;) {
        // A pair that has not moved since the last sweep checked it is still orthogonal.
        const settled = squares[i] === 0 || Math.max(rotatedIn[i], rotatedIn[j]) < sweep - 1;
        j += settled ? 1 : orthogonalize(state, i, j, width, sweep);
        if (shouldYield(settled ? 2 : 16 * width)) yield;
      }
    }
    if (!rotatedIn.includes(sweep)) return squares;
  }
  throw new PCAError('NOT_CONVERGED', `The Jacobi SVD did not converge on a matrix of size ${size}.`);
}

function measure({ size, rows, squares, noise }: State, row: number): void {
  const square = sumOfSquares(rows, row * size, size);
  squares[row] = square > noise[row] + TINY ? square : 0;
}

const products = new Float64Array(4);
const cosines = new Float64Array(4);
const sines = new Float64Array(4);

/**
 * Rotates row i against up to four rows from `first` on, and returns how many. A gentle rotation changes the
 * other three products only to second order, so one pass measures all four and another applies them.
 */
function orthogonalize(state: State, i: number, first: number, width: number, sweep: number): number {
  const { size, rows, left, squares, noise, rotatedIn } = state;
  const tolerance = Math.sqrt(size) * Number.EPSILON;
  let count = first + 4 <= i ? 4 : 1;
  if (count === 4) dotFour(products, rows, i * size, rows, first * size, size, width);
  else products[0] = dot(rows, i * size, rows, first * size, width);

  let rotations = 0;
  let gentle = true;
  for (let k = 0; k < count; k++) {
    const j = first + k;
    const norms = Math.sqrt(squares[i]) * Math.sqrt(squares[j]);
    cosines[k] = 1;
    sines[k] = 0;
    if (norms === 0 || Math.abs(products[k]) <= tolerance * norms) continue;
    const cotangent = (squares[i] - squares[j]) / (2 * products[k]);
    const magnitude = Math.abs(cotangent);
    const tangent =
      (cotangent < 0 ? -1 : 1) /
      (magnitude + (magnitude > 1e8 ? magnitude : Math.sqrt(1 + magnitude * magnitude)));
    gentle = Math.abs(tangent) < GENTLE && Math.abs(products[k]) < GENTLE * norms;
    if (!gentle) count = k + 1;
    cosines[k] = 1 / Math.sqrt(1 + tangent * tangent);
    sines[k] = cosines[k] * tangent;
    squares[i] += tangent * products[k];
    squares[j] -= tangent * products[k];
    const movedNoise = sines[k] * (sines[k] * (noise[j] - noise[i]));
    noise[i] += movedNoise;
    noise[j] -= movedNoise;
    rotatedIn[i] = rotatedIn[j] = sweep;
    rotations++;
  }

  if (count === 4 && rotations > 2) {
    rotateFour(rows, i * size, first * size, size, width);
    rotateFour(left, i * size, first * size, size, width);
  } else {
    for (let k = 0; k < count; k++) {
      if (sines[k] === 0) continue;
      rotate(rows, i * size, (first + k) * size, width, cosines[k], sines[k]);
      rotate(left, i * size, (first + k) * size, width, cosines[k], sines[k]);
    }
  }
  if (!gentle) {
    // The updated squares may have suffered cancellation.
    measure(state, i);
    measure(state, first + count - 1);
  }
  return count;
}

/** Rotates the run at `pivot` against four runs in turn, by `cosines` and `sines`. */
function rotateFour(data: Float64Array, pivot: number, first: number, step: number, length: number): void {
  const c0 = cosines[0],
    c1 = cosines[1],
    c2 = cosines[2],
    c3 = cosines[3];
  const s0 = sines[0],
    s1 = sines[1],
    s2 = sines[2],
    s3 = sines[3];
  for (let i = pivot, j0 = first, end = pivot + length; i < end; i++, j0++) {
    const j1 = (j0 + step) | 0,
      j2 = (j1 + step) | 0,
      j3 = (j2 + step) | 0;
    const y0 = data[j0],
      y1 = data[j1],
      y2 = data[j2],
      y3 = data[j3];
    let x = data[i];
    data[j0] = c0 * y0 - s0 * x;
    x = c0 * x + s0 * y0;
    data[j1] = c1 * y1 - s1 * x;
    x = c1 * x + s1 * y1;
    data[j2] = c2 * y2 - s2 * x;
    x = c2 * x + s2 * y2;
    data[j3] = c3 * y3 - s3 * x;
    data[i] = c3 * x + s3 * y3;
  }
}
