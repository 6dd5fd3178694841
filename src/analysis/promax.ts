// Promax (Hendrickson and White, 1964): lets varimax's axes lean, so that its small loadings get smaller still.
import { type Matrix, rowOf, scaled, transpose } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { thinSvd } from '../dense/thin-svd.js';
import { largestMagnitude, length, vectorOf } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { reciprocals } from '../affine/stage.js';
import { PCAError } from '../errors.js';

/** A change of axes: the loadings become turn·loadings, and a row of scores becomes scores·inverse. */
export interface Turn {
  readonly turn: Matrix;
  readonly inverse: Matrix;
}

/** Axes any nearer to dependent would leave the scores' correlation matrix singular in float64. */
const LEAST_INDEPENDENCE = 1e-8;

/** The turn of the unrotated loadings, diag(deviations)·components, that best fits a power of `varimaxLoadings`. */
export function promax(
  components: Matrix,
  deviations: Float64Array,
  varimaxLoadings: Matrix,
  power: number,
): Turn {
  // A row's largest entry becomes 1, so that its power cannot underflow. The scale of each axis is set at the end.
  const { data, ...shape } = dividedRows(varimaxLoadings, largestMagnitude);
  const target = { ...shape, data: data.map((value) => Math.sign(value) * Math.abs(value) ** power) };

  // The components are orthonormal, so least squares is a projection.
  const projected = finish(multiply(target, components, { transposeB: true }));
  const turn = dividedRows(scaled(projected, undefined, reciprocals(deviations)), length);

  const { left, values, right } = finish(thinSvd(turn));
  if (!(values[values.length - 1] > LEAST_INDEPENDENCE * values[0])) {
    throw new PCAError(
      'SINGULAR',
      "Promax leans two axes onto one another. Fit with scale: true, keep fewer components, or use 'varimax'.",
    );
  }
  const inverse = finish(multiply(right, scaled(left, reciprocals(values)), { transposeA: true }));
  const scoreDeviations = sizesOfRows(transpose(inverse), length);
  return {
    turn: scaled(turn, scoreDeviations),
    inverse: scaled(inverse, undefined, reciprocals(scoreDeviations)),
  };
}

type Norm = (row: Float64Array) => number;

export function sizesOfRows(matrix: Matrix, norm: Norm): Float64Array {
  return vectorOf(matrix.rows, (i) => norm(rowOf(matrix, i)));
}

function dividedRows(matrix: Matrix, norm: Norm): Matrix {
  return scaled(matrix, reciprocals(sizesOfRows(matrix, norm)));
}
