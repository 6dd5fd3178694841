import { householderQr } from './householder-qr.js';
import { jacobiSvd } from './jacobi-svd.js';
import { type Matrix, transpose } from './matrix.js';
import { gram, multiply } from './multiply.js';
import { normalize } from './normalize.js';
import { symmetricEigen } from './symmetric-eigen.js';
import type { Work } from './work.js';

/** a = leftᵀ·diag(values)·right, largest value first. Both factors have orthonormal rows. */
export interface Svd {
  readonly values: Float64Array;
  readonly left: Matrix;
  readonly right: Matrix;
}

/** From this side up, a first rotation costs less than the Jacobi sweeps that it saves. */
const SMALLEST_ROTATED = 48;

export function* thinSvd(a: Matrix): Work<Svd> {
  if (a.rows < a.columns) return transposedSvd(yield* thinSvd(transpose(a)));
  if (a.rows > a.columns) {
    const { q, r } = yield* householderQr(a);
    const inner = yield* thinSvd(r);
    return { ...inner, left: yield* multiply(inner.left, q, { transposeB: true }) };
  }
  if (a.rows < SMALLEST_ROTATED) return yield* jacobiSvd(a);
  const unit = { ...a, data: a.data.slice() };
  yield* normalize(unit);
  const { vectors } = yield* symmetricEigen(yield* gram(unit, 'rows'));
  const inner = yield* jacobiSvd(yield* multiply(vectors, a));
  return { ...inner, left: yield* multiply(inner.left, vectors) };
}

export function transposedSvd({ values, left, right }: Svd): Svd {
  return { values, left: right, right: left };
}
