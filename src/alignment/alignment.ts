import { type Motion, motionStage } from '../affine/model-stages.js';
import { applyStages } from '../affine/on-host.js';
import type { Direction, Stage } from '../affine/stage.js';
import { nonNegative } from '../data/options.js';
import { rowVector, toRows } from '../dense/matrix.js';
import { type FrozenRows, Transform } from '../models/transform.js';
import { requireOrthonormal } from '../saving/basis.js';
import { Fields } from '../saving/fields.js';
import type { Description } from '../saving/format.js';
import { type BytesInput, fieldsOfBytes } from '../saving/from-bytes.js';
import { describeAlignment, loadAlignment } from '../saving/transform-fields.js';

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
    const motion = loadAlignment(fields);
    requireOrthonormal(fields, 'rotation', motion.rotation);
    return new Alignment({
      ...motion,
      spread: fields.value('spread', nonNegative),
      rmsd: fields.value('rmsd', nonNegative),
    });
  }

  /** Restores what `toBytes` saved. */
  static fromBytes(bytes: BytesInput): Alignment {
    return Alignment.fromJSON(fieldsOfBytes(bytes));
  }

  /** d × d and orthogonal. Its determinant is +1 unless `allowReflection` was set. */
  get rotation(): FrozenRows {
    return this.matrixView('rotation', () => toRows(this.#motion.rotation));
  }

  /** Where the origin goes. */
  get translation(): readonly number[] {
    const origin = () => rowVector(new Float64Array(this.nFeatures));
    return this.vectorView('translation', () => applyStages(origin(), this.stages('forward')).data);
  }

  /** @internal */
  describe(): Description {
    return describeAlignment(this.#motion);
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const { scale, spread, movingCenter } = this.#motion;
    const gain = direction === 'forward' ? 1 : scale;
    return [{ ...motionStage(this.#motion, direction), spread: () => movingCenter.map(() => gain * spread) }];
  }
}
