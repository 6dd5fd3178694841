import { type Rotation, rotatedStage } from '../affine/model-stages.js';
import type { Direction, Stage } from '../affine/stage.js';
import { scaled, toRows } from '../dense/matrix.js';
import { gram, multiply } from '../dense/multiply.js';
import { length } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { PCAError } from '../errors.js';
import { columnSpreads, columnVariancesOf, deviationsOf, known, type Parameters } from '../fit/parameters.js';
import type { Filling } from '../missing/filler.js';
import { Fields } from '../saving/fields.js';
import type { Description } from '../saving/format.js';
import { type BytesInput, fieldsOfBytes } from '../saving/from-bytes.js';
import { describeRotatedPca, loadRotatedPca } from '../saving/pca-fields.js';
import { fillingOf } from './filling.js';
import { layoutOf } from './layout.js';
import { type FrozenRows, Transform } from './transform.js';

/** A PCA whose components were turned by `rotate` from `tfjs-pca/analysis`. Its scores have unit variance. */
export class RotatedPCA extends Transform {
  /** The number of components, k. */
  readonly nComponents: number;
  readonly #model: Parameters & Rotation;

  /** @internal */
  constructor(model: Parameters & Rotation) {
    if (!(model as Partial<Rotation> | undefined)?.rotation)
      throw new PCAError('INVALID_INPUT', 'A RotatedPCA is not made with new. Use rotate(pca).');
    super(layoutOf(model));
    this.nComponents = model.components.rows;
    this.#model = model;
    Object.freeze(this);
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): RotatedPCA {
    const fields = Fields.parse(json);
    fields.type('RotatedPCA');
    return new RotatedPCA(loadRotatedPca(fields));
  }

  /** Restores what `toBytes` saved. */
  static fromBytes(bytes: BytesInput): RotatedPCA {
    return RotatedPCA.fromJSON(fieldsOfBytes(bytes));
  }

  /** k × d: what one unit of each score adds to the centred and scaled columns. */
  get loadings(): FrozenRows {
    const { rotation, components } = this.#model;
    return this.matrixView('loadings', () =>
      toRows(finish(multiply(scaled(rotation, deviationsOf(this.#model)), components, { transposeA: true }))),
    );
  }

  /** Each component's sum of squared loadings, largest first. */
  get explainedVariance(): readonly number[] {
    return this.vectorView('explainedVariance', () => this.loadings.map((row) => length(row) ** 2));
  }

  /** `explainedVariance` over the total variance. Correlated components overlap, so after promax they can add up to more than 1. */
  get explainedVarianceRatio(): readonly number[] {
    const total = known(this.#model.totalVariance, 'totalVariance');
    return this.vectorView('ratio', () => this.explainedVariance.map((variance) => variance / total));
  }

  /** The variance of each scaled column. */
  get columnVariance(): readonly number[] {
    return this.vectorView('columnVariance', () => columnVariancesOf(this.#model));
  }

  /** k × k, as R's `rotmat`: these loadings are its transpose times those of the PCA. */
  get rotation(): FrozenRows {
    return this.matrixView('rotation', () => toRows(this.#model.rotation));
  }

  /** k × k: the correlations between the scores. After an orthogonal rotation it is the identity. */
  get correlation(): FrozenRows {
    return this.matrixView('correlation', () => toRows(finish(gram(this.#model.scoreRotation, 'columns'))));
  }

  /** @internal */
  describe(): Description {
    return describeRotatedPca(this.#model);
  }

  /** @internal */
  override filling(): Filling {
    return fillingOf(this.#model);
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const stage = rotatedStage(this.#model, direction);
    return [
      direction === 'forward' ? { ...stage, spread: columnSpreads(this.#model), whitens: true } : stage,
    ];
  }
}
