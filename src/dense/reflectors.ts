// A Householder reflector is I − vvᵀ with |v|² = 2, or the identity with v = 0, so v alone describes it.
// A sequence is stored as the rows of a matrix, each with zeros before the entry at which it starts.

import { blockOf, flip } from './block.js';
import { type Matrix, zeros } from './matrix.js';
import { addProduct } from './multiply.js';
import { shouldYield } from './pace.js';
import { addMultiple, dot, dotFour, normalizingFactor, scale, sumOfSquares } from './runs.js';
import { largestMagnitude } from './vector.js';
import type { Work } from './work.js';

/** How many reflectors go into one pair of matrix products. Fewer or shorter vectors take them one by one. */
const GROUP = 28;

/** Overwrites a run x with the v that reflects it onto its first axis, and returns the entry left there. */
export function makeReflector(data: Float64Array, start: number, length: number): number {
  let factor = 1;
  let tail = sumOfSquares(data, start + 1, length - 1);
  if (!(tail > 1e-200 && tail + data[start] * data[start] < 1e200)) {
    factor = normalizingFactor(largestMagnitude(data, start, length));
    scale(data, start, length, factor);
    tail = sumOfSquares(data, start + 1, length - 1);
  }
  const head = data[start];
  if (tail === 0) {
    data.fill(0, start, start + length);
    return head / factor;
  }
  const signedNorm = (head < 0 ? -1 : 1) * Math.sqrt(head * head + tail);
  data[start] = head + signedNorm;
  scale(data, start, length, 1 / Math.sqrt(signedNorm * (head + signedNorm)));
  return -signedNorm / factor;
}

/**
 * Reflects each row of `vectors` in place by the first `count` reflectors, last one first. Reflector i
 * starts at entry i + `shift`.
 */
export function* applyReflectors(
  vectors: Matrix,
  reflectors: Matrix,
  count: number,
  shift: number,
): Work<void> {
  const { rows, columns } = vectors;
  let end = count;
  for (; end > 0 && (rows < GROUP || columns - end < GROUP); end--) {
    yield* reflectRows(vectors, 0, rows, reflectors, end - 1, end - 1 + shift);
  }
  for (; end > 0; end -= GROUP) {
    const start = Math.max(0, end - GROUP);
    const size = end - start;
    const column = start + shift;
    const w = yield* groupFactor(reflectors, start, end, shift);
    const weights = blockOf(zeros(rows, size));
    yield* addProduct(weights, blockOf(vectors, 0, column), flip(blockOf(reflectors, start, column, size)));
    yield* addProduct(blockOf(vectors, 0, column), weights, blockOf(w, 0, column), -1);
  }
}

/**
 * The product of the reflectors V from `start` up to `end` is I − VᵀW, where row i of W is reflector i after those
 * applied later (Bischof and Van Loan, 1987). Gives W.
 */
export function* groupFactor(reflectors: Matrix, start: number, end: number, shift: number): Work<Matrix> {
  const { columns, data } = reflectors;
  const w = { rows: end - start, columns, data: data.slice(start * columns, end * columns) };
  for (let i = w.rows - 2; i >= 0; i--)
    yield* reflectRows(w, i + 1, w.rows, reflectors, start + i, start + shift + i);
  return w;
}

/** Reflects the rows from `start` up to `end` in place by one reflector, which starts at `column`. */
export function* reflectRows(
  vectors: Matrix,
  start: number,
  end: number,
  reflectors: Matrix,
  index: number,
  column: number,
): Work<void> {
  const { data, columns } = vectors;
  const v = reflectors.data;
  const from = index * columns + column;
  const length = columns - column;
  for (let row = start; row < end;) {
    const at = row * columns + column;
    if (row + 4 <= end) {
      reflectFour(data, at, columns, v, from, length);
      row += 4;
    } else {
      addMultiple(data, at, v, from, length, -dot(data, at, v, from, length));
      row++;
    }
    if (shouldYield(8 * length)) yield;
  }
}

const products = new Float64Array(4);

function reflectFour(
  data: Float64Array,
  first: number,
  step: number,
  v: Float64Array,
  from: number,
  length: number,
): void {
  dotFour(products, v, from, data, first, step, length);
  const p0 = products[0],
    p1 = products[1],
    p2 = products[2],
    p3 = products[3];
  for (let i = from, j = first, end = from + length; i < end; i++, j++) {
    const x = v[i];
    const j1 = (j + step) | 0,
      j2 = (j1 + step) | 0,
      j3 = (j2 + step) | 0;
    const y0 = data[j],
      y1 = data[j1],
      y2 = data[j2],
      y3 = data[j3];
    data[j] = y0 - p0 * x;
    data[j1] = y1 - p1 * x;
    data[j2] = y2 - p2 * x;
    data[j3] = y3 - p3 * x;
  }
}
