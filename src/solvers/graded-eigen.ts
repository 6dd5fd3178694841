import { diagonalOf, type Matrix, rowRange } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import type { Eigensystem } from '../dense/tridiagonal-qr.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import type { Profile } from '../engine/profile.js';
import { EIGEN_ERROR, type Eigenpairs, exposures, targetError } from './rounding.js';

/**
 * The eigenpairs of a symmetric matrix of inner products, each of which is accurate beside its two diagonal entries.
 * One solve blurs the values far below the largest, so those are solved for again, among themselves. `first` is
 * that one solve, if it has been done.
 */
export function* gradedEigen(
  gram: Matrix,
  profile: Profile,
  first?: Eigensystem,
): Work<Omit<Eigenpairs, 'iterations'>> {
  const { values, vectors } = first ?? (yield* symmetricEigen(gram));
  const blur = new Float64Array(gram.rows);
  const floor = EIGEN_ERROR ** 2 * values[0];
  for (let start = 0; ;) {
    const error = EIGEN_ERROR * largestMagnitude(values.subarray(start));
    blur.fill(error, start);
    const next = values.findIndex((value) => value * targetError(profile) < 4 * error);
    if (next <= start || error <= floor) break;
    start = next;
    const tail = rowRange(vectors, start, gram.rows);
    const inner = yield* symmetricEigen(
      yield* multiply(yield* multiply(tail, gram), tail, { transposeB: true }),
    );
    tail.data.set((yield* multiply(inner.vectors, tail)).data);
    values.set(inner.values, start);
  }
  const errors = exposures(vectors, diagonalOf(gram)).map(
    (exposure, i) => profile.sumError * Math.abs(exposure) + blur[i],
  );
  return { values, vectors, errors };
}
