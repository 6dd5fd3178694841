// One sample at a time, as a server or a video loop sends them. Plain arrays, since making a typed one costs
// more than a small product.
import type { Matrix } from '../dense/matrix.js';
import type { Stage } from './stage.js';

/** Gives nothing unless the sample and the result are all finite numbers. The general way then says what is wrong. */
export function applyToSample(sample: ArrayLike<unknown>, stages: readonly Stage[]): number[] | undefined {
  let x = sample;
  for (const { inputs, outputs, shift, factors, diagonal, offset } of stages) {
    const centered = new Array<number>(inputs);
    for (let j = 0; j < inputs; j++) {
      if (!Number.isFinite(x[j])) return undefined;
      centered[j] = (x[j] as number) - (shift ? shift[j] : 0);
    }
    let y = centered;
    for (const factor of factors) y = times(y, factor);
    for (let j = 0; j < outputs; j++) {
      if (diagonal) y[j] = centered[j] * diagonal[j] + (y === centered ? 0 : y[j]);
      if (offset) y[j] += offset[j];
      if (!Number.isFinite(y[j])) return undefined;
    }
    x = y;
  }
  return x as number[];
}

/** Four rows at a time, which shares each read and write of the result. */
function times(x: number[], { rows, columns, data }: Matrix): number[] {
  const y = new Array<number>(columns);
  for (let j = 0; j < columns; j++) y[j] = x[0] * data[j];
  let i = 1;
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
