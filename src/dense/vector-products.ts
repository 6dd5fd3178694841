// A matrix times one vector. Results are plain arrays, since making a typed one costs more than a small product.
import type { Matrix } from './matrix.js';

/** xᵀ·A, four rows at a time, which share their reads and writes of the result. */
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
  for (let i = 0; i < rows; i++) y[i] = dot(x, data, i * columns);
  return y;
}

/** Two sums, so that each addition need not wait for the last. It is short, so that the engine compiles it early. */
function dot(x: ArrayLike<number>, data: Float64Array, at: number): number {
  let even = 0;
  let odd = 0;
  let j = 0;
  for (; j + 1 < x.length; j += 2) {
    even += x[j] * data[at + j];
    odd += x[j + 1] * data[at + j + 1];
  }
  return even + odd + (j < x.length ? x[j] * data[at + j] : 0);
}
