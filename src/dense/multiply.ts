import { type Block, blockOf, flip, subBlock } from './block.js';
import { type Matrix, zeros } from './matrix.js';
import { shouldYield } from './pace.js';
import type { Work } from './work.js';

/** The side of the cubes into which a product is cut. One takes a few milliseconds and stays in cache. */
const CUBE = 192;

export function* multiply(
  a: Matrix,
  b: Matrix,
  { transposeA = false, transposeB = false }: { transposeA?: boolean; transposeB?: boolean } = {},
): Work<Matrix> {
  const left = transposeA ? flip(blockOf(a)) : blockOf(a);
  const right = transposeB ? flip(blockOf(b)) : blockOf(b);
  const result = zeros(left.rows, right.columns);
  yield* addProduct(blockOf(result), left, right);
  return result;
}

/** aᵀa for `'columns'` and aaᵀ for `'rows'`, exactly symmetric. */
export function* gram(a: Matrix, side: 'columns' | 'rows'): Work<Matrix> {
  const left = side === 'rows' ? blockOf(a) : flip(blockOf(a));
  const result = zeros(left.rows, left.rows);
  yield* addProduct(blockOf(result), left, flip(left), 1, true);
  yield* mirrorLower(result);
  return result;
}

/** Copies the lower triangle onto the upper one. */
export function* mirrorLower(matrix: Matrix): Work<void> {
  for (let row = 1; row < matrix.rows; row++) {
    mirrorRow(matrix, row);
    if (shouldYield(row)) yield;
  }
}

function mirrorRow({ data, columns }: Matrix, row: number): void {
  for (let j = 0; j < row; j++) data[j * columns + row] = data[row * columns + j];
}

/** Adds `factor · left · right` to `target`. With `lowerOnly`, entries above the diagonal are unspecified. */
export function* addProduct(
  target: Block,
  left: Block,
  right: Block,
  factor = 1,
  lowerOnly = false,
): Work<void> {
  // A tile is narrowest along the columns, so a thin side goes there.
  if (target.rows < 4 && target.columns > target.rows) {
    return yield* addProduct(flip(target), flip(right), flip(left), factor);
  }
  const rightRows = flip(right);
  for (let row = 0; row < target.rows; row += CUBE) {
    const rows = Math.min(CUBE, target.rows - row);
    for (let column = 0; column < (lowerOnly ? row + 1 : target.columns); column += CUBE) {
      const columns = Math.min(CUBE, target.columns - column);
      const sums = subBlock(target, row, column, rows, columns);
      for (let start = 0; start < left.columns; start += CUBE) {
        const depth = Math.min(CUBE, left.columns - start);
        const a = subBlock(left, row, start, rows, depth);
        const b = subBlock(rightRows, column, start, columns, depth);
        addCube(sums, a, b, factor, lowerOnly && row === column);
        if (shouldYield(rows * (columns + 2) * (depth + 2))) yield;
      }
    }
  }
}

/**
 * Panels of four rows, interleaved. V8 indexes a plain array of doubles faster than a typed one; the first
 * entry makes it such an array. Nothing in it outlives a call of `addCube`, so all computations can share it.
 */
const packed = [0.5];

/** Adds `factor · a · bᵀ` to `target`, in tiles of 4 × 2 sums: the most that V8 keeps in registers. */
function addCube(target: Block, a: Block, b: Block, factor: number, lowerOnly: boolean): void {
  const { data, offset, rows, columns, rowStep, columnStep } = target;
  // Packing pays only if each entry is then read several times.
  const thin = columns <= 4;
  const depth = a.columns + (a.columns & 1);
  const bStart = thin ? 0 : pack(a, 0, depth);
  if (!thin) pack(b, bStart, depth);
  const x = packed;
  const aData = a.data,
    bData = b.data,
    aStep = a.columnStep,
    bStep = b.columnStep;

  for (let i = 0; i < rows; i += 4) {
    const columnEnd = lowerOnly ? Math.min(columns, i + 4) : columns;
    for (let j = 0; j < columnEnd; j += 2) {
      // The `| 0` on each index spares V8 an overflow check.
      let c00 = 0,
        c01 = 0,
        c10 = 0,
        c11 = 0,
        c20 = 0,
        c21 = 0,
        c30 = 0,
        c31 = 0;
      if (thin) {
        const p1 = stepTo(a, i, 1),
          p2 = stepTo(a, i, 2),
          p3 = stepTo(a, i, 3),
          q1 = stepTo(b, j, 1);
        let p = a.offset + i * a.rowStep;
        let q = b.offset + j * b.rowStep;
        for (let k = a.columns; k > 0; k--, p = (p + aStep) | 0, q = (q + bStep) | 0) {
          const b0 = bData[q],
            b1 = bData[(q + q1) | 0];
          const a0 = aData[p],
            a1 = aData[(p + p1) | 0],
            a2 = aData[(p + p2) | 0],
            a3 = aData[(p + p3) | 0];
          c00 += a0 * b0;
          c01 += a0 * b1;
          c10 += a1 * b0;
          c11 += a1 * b1;
          c20 += a2 * b0;
          c21 += a2 * b1;
          c30 += a3 * b0;
          c31 += a3 * b1;
        }
      } else {
        let p = i * depth;
        let q = bStart + (j & ~3) * depth + (j & 3);
        for (const end = p + 4 * depth; p < end; p = (p + 8) | 0, q = (q + 8) | 0) {
          const b0 = x[q],
            b1 = x[(q + 1) | 0],
            a0 = x[p],
            a1 = x[(p + 1) | 0],
            a2 = x[(p + 2) | 0],
            a3 = x[(p + 3) | 0];
          const b4 = x[(q + 4) | 0],
            b5 = x[(q + 5) | 0],
            a4 = x[(p + 4) | 0],
            a5 = x[(p + 5) | 0],
            a6 = x[(p + 6) | 0],
            a7 = x[(p + 7) | 0];
          c00 = c00 + a0 * b0 + a4 * b4;
          c01 = c01 + a0 * b1 + a4 * b5;
          c10 = c10 + a1 * b0 + a5 * b4;
          c11 = c11 + a1 * b1 + a5 * b5;
          c20 = c20 + a2 * b0 + a6 * b4;
          c21 = c21 + a2 * b1 + a6 * b5;
          c30 = c30 + a3 * b0 + a7 * b4;
          c31 = c31 + a3 * b1 + a7 * b5;
        }
      }
      let at = offset + i * rowStep + j * columnStep;
      data[at] += factor * c00;
      if (i + 1 < rows) data[at + rowStep] += factor * c10;
      if (i + 2 < rows) data[at + 2 * rowStep] += factor * c20;
      if (i + 3 < rows) data[at + 3 * rowStep] += factor * c30;
      if (j + 1 === columns) break;
      at += columnStep;
      data[at] += factor * c01;
      if (i + 1 < rows) data[at + rowStep] += factor * c11;
      if (i + 2 < rows) data[at + 2 * rowStep] += factor * c21;
      if (i + 3 < rows) data[at + 3 * rowStep] += factor * c31;
    }
  }
}

/** The distance from a row to a later one. Past the edge a tile reads its first row again and stores nothing. */
function stepTo({ rows, rowStep }: Block, row: number, later: number): number {
  return row + later < rows ? later * rowStep : 0;
}

/** Packs the rows from `start` on, padded with a zero to `depth` entries, and returns where they end. */
function pack(source: Block, start: number, depth: number): number {
  const { data, offset, rows, columns, rowStep, columnStep } = source;
  const x = packed;
  while (x.length < start + (rows + 3) * depth) x.push(0);
  let to = start;
  for (let i = 0; i < rows; i += 4) {
    const p1 = stepTo(source, i, 1),
      p2 = stepTo(source, i, 2),
      p3 = stepTo(source, i, 3);
    for (let k = 0, p = offset + i * rowStep; k < columns; k++, p += columnStep, to += 4) {
      const a0 = data[p],
        a1 = data[p + p1],
        a2 = data[p + p2],
        a3 = data[p + p3];
      x[to] = a0;
      x[to + 1] = a1;
      x[to + 2] = a2;
      x[to + 3] = a3;
    }
    if (depth > columns) for (let k = 0; k < 4; k++) x[to++] = 0;
  }
  return to;
}
