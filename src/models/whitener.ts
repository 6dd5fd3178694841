import { intoCoordinates, outOfCoordinates, stretchingStage, weighted } from '../affine/coordinates.js';
import { reciprocals, type Stage, stageOf } from '../affine/stage.js';
import * as rule from '../data/options.js';
import type { FitData } from '../data/types.js';
import { type Matrix, selectRows, toRows, transpose } from '../dense/matrix.js';
import { toArray, vectorOf } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import type { FitInfo } from '../fit/finish.js';
import { fitComponents } from '../fit/input.js';
import { FIT_RULES, type FitOptions, PCA_RULES, type PCAOptions } from '../fit/options.js';
import { columnSpreads } from '../fit/parameters.js';
import { Fields, requireSaveable, type SavedModel, savedModel } from '../saving/format.js';
import { readBasis, readInfo, readScale, wholeNumber } from '../saving/shared-fields.js';
import { type Direction, Transform } from './transform.js';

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

interface Whitening {
  readonly method: 'pca' | 'zca';
  readonly epsilon: number;
  /** Only those that are not null. */
  readonly components: Matrix;
  readonly variances: Float64Array;
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
  readonly nSamples?: number;
  readonly featureNames?: readonly string[];
  readonly info: FitInfo;
}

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
    const { components, method, featureNames, info } = model;
    const nOutputs = method === 'pca' ? components.rows : components.columns;
    super({ nFeatures: components.columns, nOutputs, featureNames, isFloat32: info.precision === 'float32' });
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
    return new Whitener({ ...fitted, method, epsilon, components, variances });
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): Whitener {
    const fields = Fields.parse(json);
    fields.type('Whitener');
    const method = fields.value<'pca' | 'zca'>('method', RULES.method);
    const d = fields.value<number>('nFeatures', rule.positiveInteger);
    const rank = fields.value<number>('rank', wholeNumber(method === 'pca' ? 1 : 0, d));
    return new Whitener({
      method,
      epsilon: fields.value('epsilon', RULES.epsilon),
      mean: fields.vector('mean', d),
      scale: readScale(fields, d),
      components: readBasis(fields, 'components', rank, d),
      variances: fields.vector('explainedVariance', rank, rule.positive),
      nSamples: fields.value('nSamples', rule.positive),
      featureNames: fields.featureNames(d),
      info: readInfo(fields),
    });
  }

  /** What is subtracted from each column. */
  get mean(): number[] {
    return this.vectorView('mean', () => this.#model.mean);
  }

  /** What each column is divided by: ones with `scale: false`. */
  get scale(): number[] {
    return this.vectorView('scale', () => this.#model.scale ?? this.#model.mean.map(() => 1));
  }

  /** rank × d: the principal components that are not null. */
  get components(): number[][] {
    return this.matrixView('components', () => toRows(this.#model.components));
  }

  /** The variance along each of them, without `epsilon`. */
  get explainedVariance(): number[] {
    return this.vectorView('explainedVariance', () => this.#model.variances);
  }

  toJSON(): SavedModel {
    const { method, epsilon, rank, nFeatures, nSamples, featureNames, info } = this;
    const { components, variances, mean, scale } = this.#model;
    requireSaveable((rank + 2) * (nFeatures + 1), 'Use a PCA with whiten: true, and truncate it.');
    return savedModel('Whitener', {
      method,
      epsilon,
      rank,
      nFeatures,
      nSamples,
      featureNames: featureNames?.slice(),
      info: { ...info },
      explainedVariance: toArray(variances),
      mean: toArray(mean),
      scale: scale ? toArray(scale) : false,
      components: toRows(components),
    });
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const { method, epsilon, components, variances, mean, scale } = this.#model;
    const units = variances.map((variance) => Math.sqrt(variance + epsilon));
    const spread = columnSpreads(this.#model);
    if (method === 'pca') {
      const coordinates = { shift: mean, scale, basis: components, units };
      if (direction === 'inverse') return [outOfCoordinates(coordinates)];
      return [{ ...intoCoordinates(coordinates, spread), whitens: true }];
    }
    // Null directions have the variance epsilon. They are reached through a diagonal, since they can be very many.
    const outside = this.rank < this.nFeatures ? Math.sqrt(epsilon) : 0;
    const inverseOutside = outside && 1 / outside;
    const diagonal = (gain: number) => vectorOf(mean.length, (j) => gain * (scale?.[j] ?? 1));
    if (direction === 'forward') {
      if (this.rank > 0) {
        const stage = stretchingStage(this.#model, reciprocals(units), inverseOutside);
        return [{ ...stage, spread, whitens: outside === 0 }];
      }
      return [stageOf({ shift: mean, factors: [], diagonal: reciprocals(diagonal(outside)) })];
    }
    const back = weighted(
      components,
      units.map((unit) => unit - outside),
      scale,
    );
    const factors = this.rank > 0 ? [transpose(components), back] : [];
    return [
      stageOf({
        factors,
        diagonal: outside > 0 || this.rank === 0 ? diagonal(outside) : undefined,
        offset: mean,
      }),
    ];
  }
}
