// From the sums over two point sets to the motion between them.
import type { Motion } from '../affine/model-stages.js';
import { type Matrix, scaled } from '../dense/matrix.js';
import type { Work } from '../dense/work.js';
import { PCAError } from '../errors.js';
import { axesOf, isResolved, refined } from './axes.js';
import type { PointSet } from './point-sets.js';
import { bestRotation } from './rotation.js';

export interface BestMotion extends Omit<Motion, 'rmsd'> {
  /** How firmly the points fix the rotation's loosest angle, relative to their size. */
  readonly firmness: number;
  /** Whether the cross matrix was enough, without a second look at the points. */
  readonly isResolved: boolean;
  /** The mean of targetᵀ·rotation·moving. */
  readonly overlap: number;
}

/** `cross` is Σ target·movingᵀ over the centred points. In float64 they are on the host, and may be read again. */
export function* bestMotion(
  from: PointSet,
  to: PointSet,
  cross: Matrix,
  precision: 'float32' | 'float64',
  { center = true, allowScaling = false, allowReflection = false },
): Work<BestMotion> {
  const { rows, columns, featureNames } = from.samples;
  const rough = yield* axesOf(cross);
  const isEnough = isResolved(rough, allowReflection);
  const axes = isEnough || precision === 'float32' ? rough : yield* refined(rough, from, to, center);
  const { rotation, overlap, firmness } = yield* bestRotation(axes, allowReflection);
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
    isResolved: isEnough,
    overlap: overlap / rows,
    firmness: firmness / (rows * Math.sqrt((from.square * to.square) / columns)),
  };
}

/**
 * The gap that the motion leaves between a pair of points is (map·moving − targetGain·target) / factor. The
 * sums give the `meanSquare` of that numerator by subtraction. Where it is a small `share` of them it has lost its
 * digits, and the gaps must be measured.
 */
export function gapTerms(from: PointSet, to: PointSet, { rotation, scale, overlap }: BestMotion) {
  // The larger set gives the units, so that the squares stay in range.
  const movedFactor = from.square > 0 ? from.factor / scale : Infinity;
  const targetFactor = to.square > 0 ? to.factor : Infinity;
  const factor = Math.min(movedFactor, targetFactor, Number.MAX_VALUE);
  const [movedGain, targetGain] = [factor / movedFactor, factor / targetFactor];
  const squares = movedGain ** 2 * from.square + targetGain ** 2 * to.square;
  const meanSquare = squares - 2 * movedGain * targetGain * overlap;
  const map = scaled(rotation, new Float64Array(rotation.rows).fill(movedGain));
  return { map, targetGain, factor, meanSquare, share: meanSquare / squares };
}
