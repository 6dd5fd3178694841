import { identity, type Matrix, rowRange, scaled, stacked, transpose } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { type Svd, thinSvd } from '../dense/thin-svd.js';
import { sum } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import type { Axes } from './axes.js';

export interface BestRotation {
  readonly rotation: Matrix;
  /** Σ targetᵀ·rotation·moving: what the rotation maximizes. */
  readonly overlap: number;
  /** How firmly the points fix the rotation's loosest angle, in the units of `overlap`. */
  readonly firmness: number;
}

/**
 * The orthogonal matrix nearest to the cross matrix (Kabsch; Umeyama): it takes each right axis to its left one. Where
 * several fit equally well, this is the proper rotation that turns least.
 */
export function* bestRotation(given: Axes, allowReflection: boolean): Work<BestRotation> {
  const { values, noise } = given;
  const last = values.length - 1;
  const firstFree = values.findIndex((value, k) => value <= noise[k]);
  if (firstFree === 0) return { rotation: identity(values.length), overlap: 0, firmness: 0 };
  const isFullRank = firstFree < 0;
  let axes = isFullRank || firstFree === last ? given : yield* pairFreeAxes(given, firstFree);
  let rotation = yield* multiply(axes.left, axes.right, { transposeA: true });
  // Flat points fit their mirror image equally well, and then the proper rotation is the expected one.
  if (allowReflection && isFullRank) return { rotation, overlap: sum(values), firmness: values[last] };

  const signs = new Float64Array(values.length).fill(1);
  if (yield* isReflection(rotation)) {
    // Reversing the weakest axis costs least. Rounding the points moves a value by about ε·√(largest·value).
    const firstTied = values.findIndex(
      (value, k) =>
        value - values[last] <= noise[k] + 4 * Number.EPSILON * Math.sqrt(values[0]) * Math.sqrt(value),
    );
    if (isFullRank && firstTied < last) axes = yield* orderTiedAxes(axes, firstTied);
    signs[last] = -1;
    rotation = yield* multiply(scaled(axes.left, signs), axes.right, { transposeA: true });
  }
  const signed = values.map((value, k) => value * signs[k]);
  return { rotation, overlap: sum(signed), firmness: signed[last] + (signed[last - 1] ?? Infinity) };
}

/** Axes without a value may be paired in any way, as when collinear points spin about their line. Pairs the nearest. */
function* pairFreeAxes(axes: Svd, start: number): Work<Svd> {
  const { left, right } = yield* thinSvd(yield* cosinesFrom(axes, start));
  return yield* turnedFrom(axes, start, left, right);
}

/** Axes of equal value may turn together. Puts last the pair whose reversal leaves the least turn. */
function* orderTiedAxes(axes: Svd, start: number): Work<Svd> {
  const cosines = yield* cosinesFrom(axes, start);
  const data = transpose(cosines).data.map((value, at) => value + cosines.data[at]);
  const { vectors } = yield* symmetricEigen({ ...cosines, data });
  return yield* turnedFrom(axes, start, vectors, vectors);
}

/** The cosines between the left and the right axes from `start` on. */
function cosinesFrom({ left, right }: Svd, start: number): Work<Matrix> {
  return multiply(rowRange(left, start, left.rows), rowRange(right, start, right.rows), { transposeB: true });
}

function* turnedFrom(axes: Svd, start: number, leftTurn: Matrix, rightTurn: Matrix): Work<Svd> {
  function* turned(basis: Matrix, turn: Matrix): Work<Matrix> {
    return stacked(rowRange(basis, 0, start), yield* multiply(turn, rowRange(basis, start, basis.rows)));
  }
  return { ...axes, left: yield* turned(axes.left, leftTurn), right: yield* turned(axes.right, rightTurn) };
}

/** Whether the determinant is negative, by elimination with row exchanges. */
function* isReflection({ rows: size, data: given }: Matrix): Work<boolean> {
  const data = given.slice();
  let isNegative = false;
  for (let k = 0; k < size; k++) {
    let pivot = k;
    for (let i = k + 1; i < size; i++)
      if (Math.abs(data[i * size + k]) > Math.abs(data[pivot * size + k])) pivot = i;
    for (let j = k; j < size; j++) {
      const held = data[k * size + j];
      data[k * size + j] = data[pivot * size + j];
      data[pivot * size + j] = held;
    }
    if ((pivot !== k) !== data[k * size + k] < 0) isNegative = !isNegative;
    for (let i = k + 1; i < size; i++) {
      const factor = data[i * size + k] / data[k * size + k];
      for (let j = k + 1; j < size; j++) data[i * size + j] -= factor * data[k * size + j];
    }
    if (shouldYield((size - k) ** 2)) yield;
  }
  return isNegative;
}
