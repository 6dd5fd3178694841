import { PCAError } from '../errors.js';
import type { Matrix } from './matrix.js';
import { shouldYield } from './pace.js';
import { normalizingFactor, scale } from './runs.js';
import { largestMagnitude } from './vector.js';
import type { Work } from './work.js';

/**
 * Scales a matrix in place by the power of two that brings its largest entry near `magnitude`, so that later
 * steps need no guards against overflow. Returns the factor.
 */
export function* normalize({ rows, columns, data }: Matrix, magnitude = 1): Work<number> {
  let largest = 0;
  for (let row = 0; row < rows; row++) {
    largest = Math.max(largest, largestMagnitude(data, row * columns, columns));
    if (shouldYield(columns)) yield;
  }
  if (!Number.isFinite(largest)) {
    throw new PCAError('NOT_CONVERGED', `Cannot decompose a matrix that holds ${largest}.`);
  }
  const factor = normalizingFactor(largest / magnitude);
  for (let row = 0; row < rows; row++) {
    scale(data, row * columns, columns, factor);
    if (shouldYield(columns)) yield;
  }
  return factor;
}
