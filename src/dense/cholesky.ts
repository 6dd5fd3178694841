import { blockOf, flip } from './block.js';
import { type Matrix, zeros } from './matrix.js';
import { addProduct, mirrorLower } from './multiply.js';
import { shouldYield } from './pace.js';
import { addMultiple, dot, scale } from './runs.js';
import type { Work } from './work.js';

/** Work inside a panel runs in plain loops; work between panels is a matrix product. */
const PANEL = 24;

/**
 * Factors a positive semi-definite `a` as lower·lowerᵀ, without pivoting, from its lower triangle.
 *
 * Index j is dropped when its pivot is not finite or not above `tolerance · a[j][j]`. Column j of the factor
 * is then zero, and row j keeps its entries left of the diagonal.
 */
export function* cholesky(a: Matrix, tolerance: number): Work<{ lower: Matrix; dropped: number[] }> {
  const size = a.rows;
  const lower = zeros(size, size);
  const dropped: number[] = [];
  for (let start = 0; start < size; start += PANEL) {
    const width = Math.min(PANEL, size - start);
    yield* addProduct(
      blockOf(lower, start, start, size - start, width),
      blockOf(lower, start, 0, size - start, start),
      flip(blockOf(lower, start, 0, width, start)),
      -1,
    );
    for (let row = start; row < size; row++) {
      if (!factorRow(lower.data, a, row, start, start + width, tolerance)) dropped.push(row);
      if (shouldYield(width * width)) yield;
    }
  }
  return { lower, dropped };
}

/** Finishes a row's entries in one panel, which hold the earlier panels' share. False if it drops the row. */
function factorRow(
  lower: Float64Array,
  a: Matrix,
  row: number,
  start: number,
  end: number,
  tolerance: number,
): boolean {
  const size = a.rows;
  const at = row * size;
  for (let j = start; j < end; j++) {
    const rest =
      j > row
        ? 0
        : a.data[at + j] + lower[at + j] - dot(lower, at + start, lower, j * size + start, j - start);
    if (j === row) {
      const kept = rest > 0 && rest > tolerance * a.data[at + j] && rest < Infinity;
      lower[at + j] = kept ? Math.sqrt(rest) : 0;
    } else {
      const diagonal = j > row ? 0 : lower[j * size + j];
      lower[at + j] = diagonal === 0 ? 0 : rest / diagonal;
    }
  }
  return row >= end || lower[at + row] !== 0;
}

/** The inverse of a Cholesky factor on its kept indices. Rows and columns with a zero diagonal are zero. */
export function* invertLower(lower: Matrix): Work<Matrix> {
  const size = lower.rows;
  const inverse = zeros(size, size);
  for (let start = 0; start < size; start += PANEL) {
    const height = Math.min(PANEL, size - start);
    // Going by bands of columns skips the zeros above the diagonal of the inverse.
    for (let column = 0; column < start; column += 4 * PANEL) {
      const width = Math.min(4 * PANEL, start - column);
      yield* addProduct(
        blockOf(inverse, start, column, height, width),
        blockOf(lower, start, column, height, start - column),
        blockOf(inverse, column, column, start - column, width),
        -1,
      );
    }
    for (let row = start; row < start + height; row++) {
      invertRow(inverse.data, lower, row, start);
      if (shouldYield(height * row)) yield;
    }
  }
  return inverse;
}

/** Forward substitution for a row from which the rows before `start` are already taken out. */
function invertRow(inverse: Float64Array, { data, columns }: Matrix, row: number, start: number): void {
  const at = row * columns;
  if (data[at + row] === 0) {
    inverse.fill(0, at, at + row);
    return;
  }
  for (let j = start; j < row; j++) addMultiple(inverse, at, inverse, j * columns, j + 1, -data[at + j]);
  inverse[at + row] = 1;
  scale(inverse, at, row + 1, 1 / data[at + row]);
}

/** lower·middle·lowerᵀ for a symmetric `middle`, exactly symmetric. It skips the triangle's zeros. */
export function* sandwich(lower: Matrix, middle: Matrix): Work<Matrix> {
  const size = lower.rows;
  const half = zeros(size, size);
  const result = zeros(size, size);
  for (let start = 0; start < size; start += 2 * PANEL) {
    const end = Math.min(start + 2 * PANEL, size);
    const band = blockOf(lower, start, 0, end - start, end);
    yield* addProduct(blockOf(half, start, 0, end - start, end), band, blockOf(middle, 0, 0, end, end));
  }
  for (let start = 0; start < size; start += 2 * PANEL) {
    const end = Math.min(start + 2 * PANEL, size);
    const band = flip(blockOf(lower, start, 0, end - start, end));
    yield* addProduct(
      blockOf(result, start, start, size - start, end - start),
      blockOf(half, start, 0, size - start, end),
      band,
    );
  }
  yield* mirrorLower(result);
  return result;
}
