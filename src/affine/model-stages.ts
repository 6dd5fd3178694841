// Each kind of model as a stage, there and back. `tfjs-pca/runtime` is made of these too.
import type { Features } from '../data/features.js';
import { type Matrix, scaled } from '../dense/matrix.js';
import { vectorOf } from '../dense/vector.js';
import type { FitInfo } from '../fit/finish.js';
import { type Projection, rootsUnlessNull } from '../fit/parameters.js';
import { coordinateStage, projection, stretchingStage, weighted } from './coordinates.js';
import { type Direction, reciprocals, type Stage, stageOf } from './stage.js';

export function standardizerStage(
  { mean, scale }: { mean: Float64Array; scale: Float64Array },
  direction: Direction,
): Stage {
  return coordinateStage({ shift: mean, scale }, direction);
}

export function pcaStage(
  { mean, scale, components, variances, nullComponents, whiten }: Projection,
  direction: Direction,
): Stage {
  const units = whiten ? rootsUnlessNull(variances!, nullComponents) : undefined;
  return coordinateStage({ shift: mean, scale, basis: components, units }, direction);
}

/** A whitening PCA, and a turn of its scores. */
export interface Rotation extends Projection {
  /** Turned scores times its transpose are the PCA's. */
  readonly rotation: Matrix;
  /** The PCA's scores times this are the turned ones. */
  readonly scoreRotation: Matrix;
}

export function rotatedStage(model: Rotation, direction: Direction): Stage {
  const stage = pcaStage(model, direction);
  return {
    ...stage,
    factors:
      direction === 'forward'
        ? [...stage.factors, model.scoreRotation]
        : [projection(model.rotation), ...stage.factors],
  };
}

export interface Whitening extends Features {
  readonly method: 'pca' | 'zca';
  readonly epsilon: number;
  /** Only those that are not null. */
  readonly components: Matrix;
  readonly variances: Float64Array;
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
  readonly nSamples?: number;
  readonly info: FitInfo;
  readonly missing?: 'drop';
}

export function whiteningStage(model: Omit<Whitening, 'info'>, direction: Direction): Stage {
  const { method, epsilon, components, variances, mean, scale } = model;
  const units = variances.map((variance) => Math.sqrt(variance + epsilon));
  if (method === 'pca') return coordinateStage({ shift: mean, scale, basis: components, units }, direction);
  // Null directions have the variance epsilon. They are reached through a diagonal, since they can be very many.
  const outside = components.rows < components.columns ? Math.sqrt(epsilon) : 0;
  const diagonal = vectorOf(mean.length, (j) => outside * (scale?.[j] ?? 1));
  if (components.rows === 0) return coordinateStage({ shift: mean, scale: diagonal }, direction);
  if (direction === 'forward') return stretchingStage(model, reciprocals(units), outside && 1 / outside);
  const gains = units.map((unit) => unit - outside);
  return stageOf({
    factors: [projection(components), weighted(components, gains, scale)],
    diagonal: outside > 0 ? diagonal : undefined,
    offset: mean,
  });
}

/** Both centres are kept, since one translation would lose digits far from the origin. */
export interface Motion extends Pick<Features, 'featureNames'> {
  readonly rotation: Matrix;
  readonly scale: number;
  readonly movingCenter: Float64Array;
  readonly targetCenter: Float64Array;
  /** The moving points' typical distance from their centre, along one axis. */
  readonly spread: number;
  readonly rmsd: number;
}

export function motionStage(
  { rotation, scale, movingCenter, targetCenter }: Omit<Motion, 'spread' | 'rmsd'>,
  direction: Direction,
): Stage {
  const gains = (gain: number) => movingCenter.map(() => gain);
  return stageOf(
    direction === 'forward'
      ? { shift: movingCenter, factors: [projection(rotation, gains(scale))], offset: targetCenter }
      : { shift: targetCenter, factors: [scaled(rotation, gains(scale && 1 / scale))], offset: movingCenter },
  );
}
