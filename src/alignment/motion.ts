// From the sums over two point sets to the motion between them.
import { type Matrix, scaled } from '../dense/matrix.js';
import type { Work } from '../dense/work.js';
import { PCAError } from '../errors.js';
import type { Motion } from './alignment.js';
import type { PointSet } from './point-sets.js';
import { bestRotation } from './rotation.js';

export interface BestMotion extends Omit<Motion, 'rmsd'> {
  /** How firmly the points fix the rotation's loosest angle, relative to their size. */
  readonly firmness: number;
}

/** `cross` is Σ target·movingᵀ over the centred points. */
export function* bestMotion(
  from: PointSet,
  to: PointSet,
  cross: Matrix,
  { allowScaling = false, allowReflection = false },
): Work<BestMotion> {
  const { rows, columns, featureNames } = from.samples;
  const { rotation, overlap, firmness } = yield* bestRotation(cross, allowReflection);
  const isScaled = allowScaling && from.square > 0;
  const scale = isScaled ? (Math.max(0, overlap) / rows / from.square) * (from.factor / to.factor) : 1;
  if (!Number.isFinite(scale) || (scale === 0 && overlap > 0)) {
    throw new PCAError(
      'OUT_OF_RANGE',
      'The scale between the point sets does not fit in float64. Rescale one.',
    );
  }
  return {
    // Adding 0 turns −0, which JSON cannot hold, into 0.
    rotation: { ...rotation, data: rotation.data.map((value) => value + 0) },
    scale,
    movingCenter: from.center,
    targetCenter: to.center,
    spread: Math.sqrt(from.square / columns) / from.factor,
    featureNames,
    firmness: firmness / (rows * Math.sqrt((from.square * to.square) / columns)),
  };
}

/**
 * The gap that the motion leaves between a pair of points is (map·moving − targetGain·target) / factor. The gaps
 * are measured, since the formula for the RMSD from singular values loses half the digits.
 */
export function gapTerms(from: PointSet, to: PointSet, { rotation, scale }: BestMotion) {
  // The larger set gives the units, so that the squares stay in range.
  const movedFactor = from.square > 0 ? from.factor / scale : Infinity;
  const targetFactor = to.square > 0 ? to.factor : Infinity;
  const factor = Math.min(movedFactor, targetFactor, Number.MAX_VALUE);
  return {
    map: scaled(rotation, new Float64Array(rotation.rows).fill(factor / movedFactor)),
    targetGain: factor / targetFactor,
    factor,
  };
}
