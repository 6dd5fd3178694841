// Stages applied to one sample, in plain JavaScript.
import { combineRows, dotRows } from '../dense/vector-products.js';
import type { Factor, Stage } from './stage.js';

/** Gives nothing unless the sample is all finite numbers and the result lies within `largest`. The caller then finds out why. */
export function applyToSample(
  sample: ArrayLike<unknown>,
  stages: readonly Stage[],
  largest = Number.MAX_VALUE,
): number[] | undefined {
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
    }
    x = y;
  }
  for (let j = 0; j < x.length; j++) if (!(Math.abs(x[j] as number) <= largest)) return undefined;
  return x as number[];
}

function times(x: number[], factor: Factor): number[] {
  if (!factor.projects) return combineRows(x, factor);
  const { basis, byAxis, byColumn } = factor.projects;
  return timesEach(dotRows(timesEach(x, byColumn), basis), byAxis);
}

function timesEach(x: number[], gains?: Float64Array): number[] {
  if (!gains) return x;
  const y = new Array<number>(x.length);
  // Adding 0 keeps a null direction from scoring −0.
  for (let j = 0; j < x.length; j++) y[j] = x[j] * gains[j] + 0;
  return y;
}
