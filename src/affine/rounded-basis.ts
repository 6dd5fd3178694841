import { WHITENING_ERROR } from '../accuracy/promise.js';
import type { Stage } from './stage.js';

/** A covariance errs by twice its scores' error, and half of what is promised is left for the fit. */
const LARGEST_SCORE_ERROR = WHITENING_ERROR / 4;

/** Whether a whitening stage stays white once its basis is rounded to float32, which mixes large scores into small ones. */
export function survivesFloat32({ whitens, diagonal, spread, factors }: Stage): boolean {
  const projects = factors[0]?.projects;
  // With a diagonal, it is the whitening of wide data.
  if (!projects || !spread || !(whitens || diagonal)) return true;
  const { basis, byAxis, byColumn } = projects;
  const sizes = spread().map((value, j) => value * (byColumn?.[j] ?? 1));
  for (let i = 0, at = 0; i < basis.rows; i++) {
    let error = 0;
    for (let j = 0; j < basis.columns; j++, at++)
      error += Math.abs(Math.fround(basis.data[at]) - basis.data[at]) * sizes[j];
    if (error * Math.abs(byAxis?.[i] ?? 1) > LARGEST_SCORE_ERROR) return false;
  }
  return true;
}
