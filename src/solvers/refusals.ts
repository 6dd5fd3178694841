// Fits that are refused before their memory is taken, or before their numbers overflow.
import { PCAError } from '../errors.js';
import { MAX_DENSE_SIDE, MAX_HOUSEHOLDER_SIDE, MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import type { Settings } from './decomposition.js';

export function requireModelRoom(count: number, columns: number): void {
  const advice = 'Set nComponents to a smaller count.';
  requireAtMost(
    count * columns,
    MAX_MODEL_SIZE,
    `The size of ${count} components of ${columns} features`,
    advice,
  );
  requireAtMost(count, MAX_DENSE_SIDE, 'The number of components', advice);
}

export function requireSolverRoom(size: number, { solver, orthogonalizer, precision }: Settings): void {
  const sideFor = (option: string) => `The data's shorter side, for ${option},`;
  if (solver === 'eig' || solver === 'svd')
    requireAtMost(size, MAX_DENSE_SIDE, sideFor(`solver: '${solver}'`), "Use 'auto' or 'qr'.");
  if (orthogonalizer === 'householder' && precision !== 'float64') {
    const advice = "tf.linalg.qr would exhaust memory; use 'cholesky'.";
    requireAtMost(size, MAX_HOUSEHOLDER_SIDE, sideFor("orthogonalizer: 'householder'"), advice);
  }
}

export function requireRepresentable(totalVariance: number, deviation: number): void {
  if (totalVariance > 1e-280 && totalVariance < 1e280) return;
  throw new PCAError(
    'OUT_OF_RANGE',
    `The data's spread is ${deviation}, so its variances do not fit in float64. Rescale it, or use scale: true.`,
  );
}
