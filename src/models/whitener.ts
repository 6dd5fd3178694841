import { type Whitening, whiteningStage } from '../affine/model-stages.js';
import type { Direction, Stage } from '../affine/stage.js';
import * as rule from '../data/options.js';
import type { FitData } from '../data/types.js';
import { selectRows, toRows } from '../dense/matrix.js';
import { vectorOf } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import type { FitInfo } from '../fit/finish.js';
import { fitComponents } from '../fit/input.js';
import { FIT_RULES, type FitOptions, PCA_RULES, type PCAOptions } from '../fit/options.js';
import { columnSpreads } from '../fit/parameters.js';
import { unlessError } from '../missing/method.js';
import { requireOrthonormal } from '../saving/basis.js';
import { Fields } from '../saving/fields.js';
import type { Description } from '../saving/format.js';
import { type BytesInput, fieldsOfBytes } from '../saving/from-bytes.js';
import { readDrop, readInfo } from '../saving/shared-fields.js';
import { describeWhitener, loadWhitener } from '../saving/transform-fields.js';
import { type FrozenRows, Transform } from './transform.js';

/** Options of {@link Whitener.fit}. */
export interface WhitenerOptions extends FitOptions, Pick<PCAOptions, 'scale' | 'solver'> {
  /**
   * `'zca'`, the default, multiplies by the symmetric C^(−1/2) and so stays closest to the data. `'pca'` gives one
   * column for each principal component that is not null.
   */
  method?: 'pca' | 'zca';
  /** Added to every variance before its root is taken, which keeps noise from being magnified. Default 0. */
  epsilon?: number;
}

const RULES: rule.Rules<WhitenerOptions> = {
  method: rule.oneOf('pca', 'zca'),
  epsilon: rule.nonNegative,
  scale: PCA_RULES.scale,
  solver: PCA_RULES.solver,
  ...FIT_RULES,
};

/** Gives data the identity as its covariance. With `scale: true` it whitens the correlation matrix. */
export class Whitener extends Transform {
  readonly method: 'pca' | 'zca';
  readonly epsilon: number;
  /** The number of directions in which the data varies. */
  readonly rank: number;
  /** The number of rows, or the sum of their weights. */
  readonly nSamples: number | undefined;
  /** What really ran. */
  readonly info: FitInfo;
  readonly #model: Whitening;

  private constructor(model: Whitening) {
    const { components, method, featureNames, sampleShape, missing, info } = model;
    const nOutputs = method === 'pca' ? components.rows : components.columns;
    super({
      nFeatures: components.columns,
      nOutputs,
      featureNames,
      sampleShape,
      missing,
      isFloat32: info.precision === 'float32',
    });
    this.method = method;
    this.epsilon = model.epsilon;
    this.rank = components.rows;
    this.nSamples = model.nSamples;
    this.info = Object.freeze(info);
    this.#model = model;
    Object.freeze(this);
  }

  /** Finds the whitening of `x`. */
  static async fit(x: FitData, options: WhitenerOptions = {}): Promise<Whitener> {
    rule.checkOptions(options, RULES);
    const { method = 'zca', epsilon = 0, ...rest } = options;
    const fitted = await fitComponents(x, { ...rest, whiten: true });
    const nulls = new Set(fitted.nullComponents);
    const kept = [...fitted.variances.keys()].filter((i) => !nulls.has(i));
    if (kept.length === 0 && method === 'pca') {
      throw new PCAError(
        'SINGULAR',
        "Every row is the same, so PCA whitening has no column to give. Use method: 'zca'.",
      );
    }
    const components = selectRows(fitted.components, kept);
    const variances = vectorOf(kept.length, (i) => fitted.variances[kept[i]]);
    return new Whitener({
      ...fitted,
      method,
      epsilon,
      components,
      variances,
      missing: unlessError(options.missing),
    });
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): Whitener {
    const fields = Fields.parse(json);
    fields.type('Whitener');
    const whitening = loadWhitener(fields);
    requireOrthonormal(fields, 'components', whitening.components);
    return new Whitener({
      ...whitening,
      nSamples: fields.value('nSamples', rule.positive),
      info: readInfo(fields),
      missing: readDrop(fields),
    });
  }

  /** Restores what `toBytes` saved. */
  static fromBytes(bytes: BytesInput): Whitener {
    return Whitener.fromJSON(fieldsOfBytes(bytes));
  }

  /** What is subtracted from each column. */
  get mean(): readonly number[] {
    return this.vectorView('mean', () => this.#model.mean);
  }

  /** What each column is divided by: ones with `scale: false`. */
  get scale(): readonly number[] {
    return this.vectorView('scale', () => this.#model.scale ?? this.#model.mean.map(() => 1));
  }

  /** rank × d: the principal components that are not null. */
  get components(): FrozenRows {
    return this.matrixView('components', () => toRows(this.#model.components));
  }

  /** The variance along each of them, without `epsilon`. */
  get explainedVariance(): readonly number[] {
    return this.vectorView('explainedVariance', () => this.#model.variances);
  }

  /** @internal */
  describe(): Description {
    return describeWhitener(this.#model);
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const stage = whiteningStage(this.#model, direction);
    if (direction === 'inverse' || this.rank === 0) return [stage];
    return [{ ...stage, spread: columnSpreads(this.#model), whitens: !stage.diagonal }];
  }
}
