import { cholesky } from '../dense/cholesky.js';
import { jacobiSvd } from '../dense/jacobi-svd.js';
import { diagonalOf } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import type { CenteredData } from './centered-data.js';
import { denseGram, MAX_REFINEMENTS } from './eig.js';
import type { Goal } from './goal.js';
import { findSuspects, unresolved } from './promise.js';
import { type Eigenpairs, exposures, scoreNoise } from './rounding.js';

/**
 * The SVD of the data by QR and one-sided Jacobi (Drmač and Veselić). A first rotation V makes the columns of A·V
 * nearly orthogonal, so that Cholesky QR gives their triangular factor to full accuracy, small columns included.
 * Jacobi's method keeps that accuracy in the factor's singular values.
 */
export async function solveBySvd(data: CenteredData, goal: Goal): Promise<Eigenpairs> {
  const { task, profile } = data.engine;
  const smallestPivot = 16 * profile.sumError;
  let { vectors } = await task.run(symmetricEigen(await denseGram(data)));

  for (let iterations = 1; iterations <= MAX_REFINEMENTS; iterations++) {
    task.begin('solve', 0.6);
    vectors = data.rounded(vectors);
    const gram = await data.rotatedGram(vectors);
    const squares = diagonalOf(gram);
    const { lower, dropped } = await task.run(cholesky(gram, smallestPivot));
    // A column that depends on earlier ones loses its remainder, which is harmless only if that is noise.
    const noise = scoreNoise(data, vectors);
    const isWhole = dropped.every((i) => smallestPivot * squares[i] <= noise[i]);
    const { values: singularValues, left } = await task.run(jacobiSvd(lower));
    vectors = await task.run(multiply(left, vectors));
    const pairs = {
      values: singularValues.map((value) => value ** 2),
      vectors,
      errors: exposures(left, squares).map((exposure) => profile.sumError * exposure),
      iterations,
    };
    if (isWhole && findSuspects(data, goal, pairs).length === 0) return pairs;
  }
  throw unresolved(data);
}
