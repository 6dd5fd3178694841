import { type Matrix, rowVector } from './matrix.js';
import { multiply } from './multiply.js';
import { seededRandom } from './random.js';
import { vectorOf } from './vector.js';
import { finish } from './work.js';

/** Each row's sum of errors in basis·basisᵀ − I, under random weights. That tests all pairs in linear time. */
export function orthogonalityDefects(basis: Matrix): Float64Array {
  const probe = vectorOf(basis.rows, seededRandom(0)).map((value) => (value + Math.sign(value)) / 2);
  const image = finish(multiply(rowVector(probe), basis));
  return finish(multiply(image, basis, { transposeB: true })).data.map((value, i) => value - probe[i]);
}
