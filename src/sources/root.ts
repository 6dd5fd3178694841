import { type Matrix, stacked, transpose, zeros } from '../dense/matrix.js';
import { triangularize } from '../dense/reflectors.js';
import type { Work } from '../dense/work.js';

/** A square R with RᵀR = AᵀA, from a Householder QR whose Q is never formed. */
export function* rootOf(a: Matrix): Work<Matrix> {
  const r = yield* triangularize(transpose(a));
  return r.rows === a.columns ? r : stacked(r, zeros(a.columns - r.rows, a.columns));
}
