import { type Matrix, rowOf, transpose, zeros } from '../dense/matrix.js';
import { makeReflector, reflectRows } from '../dense/reflectors.js';
import type { Work } from '../dense/work.js';

/** A square R with RᵀR = AᵀA, from a Householder QR whose Q is never formed. */
export function* rootOf(a: Matrix): Work<Matrix> {
  const { rows, columns } = a;
  const work = transpose(a);
  const root = zeros(columns, columns);
  for (let k = 0; k < Math.min(rows, columns); k++) {
    const row = rowOf(root, k);
    row[k] = makeReflector(work.data, k * rows + k, rows - k);
    yield* reflectRows(work, k + 1, columns, work, k, k);
    for (let j = k + 1; j < columns; j++) row[j] = work.data[j * rows + k];
  }
  return root;
}
