import { applyStages } from '../affine/on-host.js';
import { type Stage, stageOf } from '../affine/stage.js';
import { nonNegative, positiveInteger } from '../data/options.js';
import { type Matrix, rowVector, scaled, toRows, transpose } from '../dense/matrix.js';
import { toArray } from '../dense/vector.js';
import { type Direction, Transform } from '../models/transform.js';
import { Fields, requireSaveable, type SavedModel, savedModel } from '../saving/format.js';
import { readBasis } from '../saving/shared-fields.js';

/** Both centres are kept, since one translation would lose digits far from the origin. */
export interface Motion {
  readonly rotation: Matrix;
  readonly scale: number;
  readonly movingCenter: Float64Array;
  readonly targetCenter: Float64Array;
  /** The moving points' typical distance from their centre, along one axis. */
  readonly spread: number;
  readonly rmsd: number;
  readonly featureNames?: readonly string[];
}

/** For a point as a column, target ≈ scale · rotation · moving + translation. Made by `kabsch`. */
export class Alignment extends Transform {
  /** 1 unless `allowScaling` was set. */
  readonly scale: number;
  /** The root of the weighted mean squared distance between the aligned points and their targets. */
  readonly rmsd: number;
  readonly #motion: Motion;

  /** @internal */
  constructor(motion: Motion) {
    const size = motion.rotation.rows;
    super({ nFeatures: size, nOutputs: size, featureNames: motion.featureNames });
    this.scale = motion.scale;
    this.rmsd = motion.rmsd;
    this.#motion = motion;
    Object.freeze(this);
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): Alignment {
    const fields = Fields.parse(json);
    fields.type('Alignment');
    const d = fields.value<number>('nFeatures', positiveInteger);
    return new Alignment({
      rotation: readBasis(fields, 'rotation', d, d),
      scale: fields.value('scale', nonNegative),
      movingCenter: fields.vector('movingCenter', d),
      targetCenter: fields.vector('targetCenter', d),
      spread: fields.value('spread', nonNegative),
      rmsd: fields.value('rmsd', nonNegative),
      featureNames: fields.featureNames(d),
    });
  }

  /** d × d and orthogonal. Its determinant is +1 unless `allowReflection` was set. */
  get rotation(): number[][] {
    return this.matrixView('rotation', () => toRows(this.#motion.rotation));
  }

  /** Where the origin goes. */
  get translation(): number[] {
    const origin = () => rowVector(new Float64Array(this.nFeatures));
    return this.vectorView('translation', () => applyStages(origin(), this.stages('forward')).data);
  }

  toJSON(): SavedModel {
    const { nFeatures, featureNames, scale, rmsd } = this;
    const { rotation, movingCenter, targetCenter } = this.#motion;
    requireSaveable(nFeatures * (nFeatures + 2), 'Store rotation and translation in binary.');
    return savedModel('Alignment', {
      nFeatures,
      featureNames: featureNames?.slice(),
      scale,
      rmsd,
      spread: this.#motion.spread,
      movingCenter: toArray(movingCenter),
      targetCenter: toArray(targetCenter),
      rotation: toRows(rotation),
    });
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const { rotation, scale, movingCenter, targetCenter } = this.#motion;
    const spread = (gain: number) => () => movingCenter.map(() => gain * this.#motion.spread);
    const times = (gain: number) => scaled(rotation, new Float64Array(rotation.rows).fill(gain));
    return [
      direction === 'forward'
        ? stageOf({
            shift: movingCenter,
            spread: spread(1),
            factors: [transpose(times(scale))],
            offset: targetCenter,
          })
        : stageOf({
            shift: targetCenter,
            spread: spread(scale),
            factors: [times(scale && 1 / scale)],
            offset: movingCenter,
          }),
    ];
  }
}
