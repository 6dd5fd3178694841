import type { Eigenpairs } from '../accuracy/rounding.js';
import { cholesky } from '../dense/cholesky.js';
import { jacobiSvd } from '../dense/jacobi-svd.js';
import { diagonalOf, type Matrix } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { type CenteredSource, magnitudesAlong } from '../sources/source.js';
import { asUploaded } from './eig.js';

/** A pivot below this many errors of a sum has no correct digit. */
const SMALLEST_PIVOT = 16;

/**
 * The SVD of the data by QR and one-sided Jacobi (Drmač and Veselić). The rotation V, from an earlier solve, makes the
 * columns of A·V nearly orthogonal, so that Cholesky QR gives their triangular factor to full accuracy, small columns
 * included. Jacobi's method keeps that accuracy in the factor's singular values.
 */
export async function solveBySvd(source: CenteredSource, rotation: Matrix): Promise<Eigenpairs> {
  const { task, profile } = source.engine;
  const basis = asUploaded(source.engine, rotation);
  const gram = await source.rotatedGram(basis);
  const squares = diagonalOf(gram);
  const smallestPivot = SMALLEST_PIVOT * profile.sumError;
  const { lower, dropped } = await task.run(cholesky(gram, smallestPivot));
  const { values, left } = await task.run(jacobiSvd(lower));
  // A column that depends on earlier ones loses its remainder, which may have belonged to any value.
  const lost = dropped.reduce((most, i) => Math.max(most, smallestPivot * squares[i]), 0);
  return {
    values: values.map((value) => value ** 2),
    vectors: await task.run(multiply(left, basis)),
    rounding: magnitudesAlong(left, squares.map(Math.sqrt)).map(
      (size) => profile.sumError * size ** 2 + lost,
    ),
  };
}
