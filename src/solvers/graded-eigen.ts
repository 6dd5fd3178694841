import { PROMISE } from '../accuracy/promise.js';
import { EIGEN_ERROR, type Eigenpairs } from '../accuracy/rounding.js';
import { CLEARANCE } from '../accuracy/trust.js';
import { diagonalOf, type Matrix, rowRange } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import type { Eigensystem } from '../dense/tridiagonal-qr.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import type { Profile } from '../engine/profile.js';
import { magnitudesAlong } from '../sources/source.js';

/** Only values above this share of the largest are settled by one solve. The rest lean towards them, the more the smaller they are. */
const LEVEL_RANGE = 1e-3;

/**
 * The eigenpairs of a symmetric matrix of inner products, each of which is accurate beside its two diagonal entries.
 * One solve errs by a share of the largest value, so values far below it are solved for again among themselves, for as
 * long as the entries hold more digits of them. `first` is that one solve, if it has been done.
 */
export function* gradedEigen(gram: Matrix, profile: Profile, first?: Eigensystem): Work<Eigenpairs> {
  const { values, vectors } = first ?? (yield* symmetricEigen(gram));
  const sizes = diagonalOf(gram).map((square) => Math.sqrt(Math.abs(square)));
  const entryErrors = () =>
    magnitudesAlong(vectors, sizes).map(
      (size) => profile.sumError * Math.min(size ** 2, Math.abs(values[0])),
    );
  const solveErrors = new Float64Array(gram.rows);
  const { relative } = PROMISE[profile.precision];
  for (let start = 0; ;) {
    const error = EIGEN_ERROR * largestMagnitude(values.subarray(start));
    solveErrors.fill(error, start);
    const bounds = entryErrors();
    const lost = values.findIndex((value) => relative * value < CLEARANCE * error);
    const canGain = lost > start && bounds.subarray(lost).some((bound) => bound < error);
    if (!canGain || error <= EIGEN_ERROR ** 2 * values[0])
      return { values, vectors, rounding: bounds.map((bound, i) => Math.max(bound, solveErrors[i])) };
    const cut = LEVEL_RANGE * values[start];
    start = values.findIndex((value) => value < cut);
    const tail = rowRange(vectors, start, gram.rows);
    const inner = yield* symmetricEigen(
      yield* multiply(yield* multiply(tail, gram), tail, { transposeB: true }),
    );
    tail.data.set((yield* multiply(inner.vectors, tail)).data);
    values.set(inner.values, start);
  }
}
