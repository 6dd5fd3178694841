import { type Matrix, rowOf, selectRows } from './matrix.js';
import { multiply } from './multiply.js';
import { seededRandom } from './random.js';
import { descendingOrder } from './runs.js';
import { largestMagnitude, vectorOf } from './vector.js';
import { combineRows, dotRows } from './vector-products.js';
import { finish } from './work.js';

/** Each row's sum of errors in basis·basisᵀ − I, under random weights. That tests all pairs in linear time. */
export function orthogonalityDefects(basis: Matrix): Float64Array {
  const probe = vectorOf(basis.rows, seededRandom(0)).map((value) => (value + Math.sign(value)) / 2);
  const products = dotRows(combineRows(probe, basis), basis);
  return probe.map((value, i) => products[i] - value);
}

const CHECKED_ROWS = 24;

/** Many small errors add up in a row's defect, so the rows with the largest are looked at entry by entry. */
export function isOrthonormal(basis: Matrix, tolerance: number): boolean {
  const defects = orthogonalityDefects(basis).map(Math.abs);
  if (largestMagnitude(defects) < tolerance) return true;
  const worst = descendingOrder(defects).slice(0, CHECKED_ROWS);
  const products = finish(multiply(selectRows(basis, worst), basis, { transposeB: true }));
  worst.forEach((row, i) => (rowOf(products, i)[row] -= 1));
  return largestMagnitude(products.data) < tolerance;
}
