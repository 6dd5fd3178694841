import { identity, type Matrix, rowOf, scaleRow } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import { thinSvd } from '../dense/thin-svd.js';
import type { Work } from '../dense/work.js';

export interface BestRotation {
  readonly rotation: Matrix;
  /** Σ targetᵀ·rotation·moving: what the rotation maximizes. */
  readonly overlap: number;
  /** How firmly the points fix the rotation's loosest angle, in the units of `overlap`. */
  readonly firmness: number;
}

/** Singular values this far below the first are rounding. */
const NOISE = 1e-14;

/** Small enough to leave a determined angle alone, and large enough to outweigh rounding in a free one. */
const PULL_TO_IDENTITY = 1e-11;

/** The orthogonal matrix nearest to `cross` = Σ target·movingᵀ (Kabsch; Umeyama). */
export function* bestRotation(cross: Matrix, allowReflection: boolean): Work<BestRotation> {
  const size = cross.rows;
  const { best, largest } = yield* nearestOrthogonal(cross, allowReflection);
  if (largest === 0) return { ...best, rotation: identity(size) };
  if (best.firmness > NOISE * largest) return best;
  // Collinear points may spin about their line at no cost. Of those rotations, take the one that turns least.
  const pulled = { ...cross, data: cross.data.slice() };
  for (let i = 0; i < size; i++) rowOf(pulled, i)[i] += PULL_TO_IDENTITY * largest;
  return { ...best, rotation: (yield* nearestOrthogonal(pulled, false)).best.rotation };
}

function* nearestOrthogonal(cross: Matrix, allowReflection: boolean) {
  const { values, left, right } = yield* thinSvd(cross);
  const largest = values[0];
  const last = values.length - 1;
  let rotation = yield* multiply(left, right, { transposeA: true });
  // Flat points fit their mirror image equally well, and then the proper rotation is the expected one.
  const mayReflect = allowReflection && values[last] > NOISE * largest;
  if (!mayReflect && (yield* isReflection(rotation))) {
    scaleRow(left, last, -1);
    values[last] *= -1;
    rotation = yield* multiply(left, right, { transposeA: true });
  }
  const overlap = values.reduce((total, value) => total + value, 0);
  const firmness = mayReflect ? values[last] : values[last] + (values[last - 1] ?? Infinity);
  return { best: { rotation, overlap, firmness }, largest };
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
