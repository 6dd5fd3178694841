// A matrix times one vector. Results are plain arrays, since making a typed one costs more than a small product. Each takes
// four rows at a time, which share their reads and writes of the vectors.
import type { Matrix } from './matrix.js';

/** xᵀ·A. */
export function combineRows(x: ArrayLike<number>, { rows, columns, data }: Matrix): number[] {
  const y = new Array<number>(columns).fill(0);
  let i = 0;
  for (; i + 4 <= rows; i += 4) {
    const a = x[i],
      b = x[i + 1],
      c = x[i + 2],
      d = x[i + 3];
    for (let j = 0, at = i * columns; j < columns; j++, at++) {
      y[j] +=
        a * data[at] + b * data[at + columns] + (c * data[at + 2 * columns] + d * data[at + 3 * columns]);
    }
  }
  for (; i < rows; i++) for (let j = 0; j < columns; j++) y[j] += x[i] * data[i * columns + j];
  return y;
}

/** A·x. */
export function dotRows(x: ArrayLike<number>, { rows, columns, data }: Matrix): number[] {
  const y = new Array<number>(rows);
  for (let i = 0; i < rows; i += 4) {
    // Past the last row, the sums repeat that one.
    const p = Math.min(1, rows - 1 - i),
      q = Math.min(2, rows - 1 - i),
      r = Math.min(3, rows - 1 - i);
    let a = 0,
      b = 0,
      c = 0,
      d = 0;
    for (let j = 0, at = i * columns; j < columns; j++, at++) {
      const value = x[j];
      a += value * data[at];
      b += value * data[at + p * columns];
      c += value * data[at + q * columns];
      d += value * data[at + r * columns];
    }
    y[i] = a;
    y[i + p] = b;
    y[i + q] = c;
    y[i + r] = d;
  }
  return y;
}
