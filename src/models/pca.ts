import { pcaStage } from '../affine/model-stages.js';
import type { Direction, Stage } from '../affine/stage.js';
import type { Squares } from '../affine/tensor-map.js';
import { checkOptions, either, fraction } from '../data/options.js';
import type { Data, FitData, Imputed, MatrixData, PerRow, Transformed } from '../data/types.js';
import { scaled, toRows } from '../dense/matrix.js';
import { withHeld } from '../engine/hold.js';
import { describe, PCAError } from '../errors.js';
import type { FitInfo } from '../fit/finish.js';
import { fitComponents } from '../fit/input.js';
import { PCA_RULES, type PCAOptions } from '../fit/options.js';
import {
  columnSpreads,
  columnVariancesOf,
  known,
  noiseVarianceOf,
  type Parameters,
  truncated,
} from '../fit/parameters.js';
import type { Filling } from '../missing/filler.js';
import { Fields } from '../saving/fields.js';
import type { Description } from '../saving/format.js';
import { type BytesInput, fieldsOfBytes } from '../saving/from-bytes.js';
import { fromMlPca, isMlPca } from '../saving/ml-pca.js';
import { describePca, loadPca } from '../saving/pca-fields.js';
import { wholeNumber } from '../saving/shared-fields.js';
import { countExceeding } from '../solvers/goal.js';
import { isStream } from '../streaming/source.js';
import { Task } from '../task.js';
import { fillingOf } from './filling.js';
import { type ComponentsInput, parametersFromComponents } from './from-components.js';
import { type CovarianceOptions, parametersFromCovariance } from './from-covariance.js';
import { layoutOf } from './layout.js';
import {
  mahalanobisStage,
  modelCovariance,
  peakLogDensity,
  residualStage,
  suitsFloat32,
  whitenedStage,
} from './scoring.js';
import { type FrozenRows, Transform } from './transform.js';
import { validate, type ValidateOptions, type Validation } from './validate.js';
import { varianceTable } from './variance-table.js';

/**
 * A fitted principal component analysis.
 *
 * ```ts
 * const pca = await PCA.fit(x, { nComponents: 2 });
 * const scores = pca.transform(x);
 * const restored = pca.inverseTransform(scores);
 * ```
 */
export class PCA extends Transform {
  /** The number of components, k. */
  readonly nComponents: number;
  /** The number of rows, or the sum of their weights. Unknown only for a model that was made without it. */
  readonly nSamples: number | undefined;
  /** Whether scores have unit variance. */
  readonly whiten: boolean;
  /** What really ran. */
  readonly info: FitInfo;
  readonly #model: Parameters;

  /** @internal */
  constructor(model: Parameters) {
    if (!(model as Partial<Parameters> | undefined)?.info) {
      throw new PCAError('INVALID_INPUT', 'A PCA is not made with new. Use await PCA.fit(x, options).');
    }
    super(layoutOf(model));
    this.nComponents = model.components.rows;
    this.nSamples = model.nSamples;
    this.whiten = model.whiten;
    this.info = Object.freeze(model.info);
    this.#model = model;
    Object.freeze(this);
  }

  /** Finds the principal components of `x`, whose rows are samples and whose columns are features. */
  static async fit(x: FitData, options: PCAOptions = {}): Promise<PCA> {
    checkOptions(options, PCA_RULES);
    return new PCA(await fitComponents(x, options));
  }

  /** Fits `x` and transforms it. Unlike `transform`, it pauses between blocks of plain rows. */
  static fitTransform<Input extends MatrixData>(
    x: Input,
    options?: PCAOptions,
  ): Promise<{ model: PCA; scores: Transformed<Input> }> {
    return withHeld(x, async (held) => {
      if (isStream(held)) {
        throw new PCAError(
          'INVALID_INPUT',
          'fitTransform does not take a stream. Use PCA.fit, and then transform each of its elements.',
        );
      }
      const model = await PCA.fit(held, options);
      try {
        const scores = await new Task(options).run(model.forwardMap().applyInSteps(held));
        return { model, scores: scores as Transformed<Input> };
      } finally {
        model.dispose();
      }
    });
  }

  /** The principal components of a covariance, correlation or scatter matrix. */
  static async fromCovariance(matrix: MatrixData, options: CovarianceOptions = {}): Promise<PCA> {
    return new PCA(await parametersFromCovariance(matrix, options));
  }

  /** A model that was fitted elsewhere, such as in scikit-learn or R. */
  static fromComponents(input: ComponentsInput): PCA {
    return new PCA(parametersFromComponents(input));
  }

  /** Restores what `toJSON` or ml-pca saved, from the object or its text. */
  static fromJSON(json: unknown): PCA {
    const fields = Fields.parse(json);
    if (isMlPca(fields)) return new PCA(fromMlPca(fields));
    fields.type('PCA');
    return new PCA(loadPca(fields));
  }

  /** Restores what `toBytes` saved. */
  static fromBytes(bytes: BytesInput): PCA {
    return PCA.fromJSON(fieldsOfBytes(bytes));
  }

  /** k × d, with orthonormal rows. In a fitted model, each row's entry of largest magnitude is positive. */
  get components(): FrozenRows {
    return this.matrixView('components', () => toRows(this.#model.components));
  }

  /** k × d: each component times the square root of its variance. */
  get loadings(): FrozenRows {
    return this.matrixView('loadings', () =>
      toRows(scaled(this.#model.components, this.#variances.map(Math.sqrt))),
    );
  }

  /** The variance along each component, largest first. */
  get explainedVariance(): readonly number[] {
    return this.vectorView('explainedVariance', () => this.#variances);
  }

  /** Each component's share of the total variance. */
  get explainedVarianceRatio(): readonly number[] {
    return this.vectorView('ratio', () =>
      this.#variances.map((value) => Math.min(1, value / this.totalVariance || 0)),
    );
  }

  /** The share of the total variance in the first one, two, … components. */
  get cumulativeVarianceRatio(): readonly number[] {
    let total = 0;
    return this.vectorView('cumulative', () =>
      this.explainedVarianceRatio.map((ratio) => Math.min(1, (total += ratio))),
    );
  }

  /** The singular values of the centred and scaled data. */
  get singularValues(): readonly number[] {
    const root = Math.sqrt(known(this.nSamples, 'nSamples') - this.#model.ddof);
    return this.vectorView('singularValues', () => this.#variances.map((value) => root * Math.sqrt(value)));
  }

  /** What is subtracted from each column: zeros with `center: false`. */
  get mean(): readonly number[] {
    return this.vectorView('mean', () => this.#model.mean);
  }

  /** What each column is divided by: ones with `scale: false`. */
  get scale(): readonly number[] {
    return this.vectorView('scale', () => this.#model.scale ?? this.#model.mean.map(() => 1));
  }

  /** The variance of each scaled column. */
  get columnVariance(): readonly number[] {
    return this.vectorView('columnVariance', () => columnVariancesOf(this.#model));
  }

  /** The sum of the variances of all the scaled columns. */
  get totalVariance(): number {
    return known(this.#model.totalVariance, 'totalVariance');
  }

  /** The mean of the discarded variances among the first min(n, d). */
  get noiseVariance(): number {
    return noiseVarianceOf(this.#model);
  }

  get #variances(): Float64Array {
    return known(this.#model.variances, 'explainedVariance');
  }

  /** A model with fewer components, without a refit. Takes a count, or a share as `nComponents` does. */
  truncate(nComponents: number): PCA {
    const allowed = either(wholeNumber(1, this.nComponents), fraction);
    if (!allowed.accepts(nComponents)) {
      throw new PCAError(
        'INVALID_OPTION',
        `truncate takes ${allowed.expected}, but got ${describe(nComponents)}.`,
      );
    }
    const count = nComponents < 1 ? countExceeding(this.explainedVarianceRatio, nComponents) : nComponents;
    if (count === undefined && this.noiseVariance > 0) {
      const held = this.cumulativeVarianceRatio[this.nComponents - 1];
      throw new PCAError(
        'INVALID_OPTION',
        `The model holds a share of ${held}, not ${nComponents}. Fit again.`,
      );
    }
    const requested = nComponents < 1 ? nComponents : undefined;
    return new PCA({ ...truncated(this.#model, count ?? this.nComponents), requested });
  }

  /** Refits `x` in float64 on the CPU, and reports how far this model is from that one. */
  async validate(x: FitData, options: ValidateOptions = {}): Promise<Validation> {
    const { weights, signal, onProgress } = PCA_RULES;
    checkOptions(options, { weights, signal, onProgress });
    return validate(this.#model, x, options);
  }

  /**
   * A copy of `x`, of the same kind, with its missing cells filled. A model fitted with `missing: 'mean'` gives a cell its
   * column's mean. Any other gives its mean under probabilistic PCA, given the rest of the row.
   */
  impute<Input extends Data>(x: Input): Imputed<Input> {
    const { featureNames, sampleShape } = this;
    return this.filler().impute(x, { featureNames, sampleShape }) as Imputed<Input>;
  }

  /** Each row's log density under probabilistic PCA, in the data's own units. */
  logLikelihood<Input extends Data>(x: Input): PerRow<Input> {
    return this.#score('logLikelihood', x, mahalanobisStage, -0.5, peakLogDensity(this.#model));
  }

  /** Each row's squared distance to its reconstruction, after centring and scaling: the Q statistic. */
  reconstructionError<Input extends Data>(x: Input): PerRow<Input> {
    return this.#score('reconstructionError', x, residualStage);
  }

  /** The sum of each row's squared scores over their variances. Null directions add nothing. */
  hotellingT2<Input extends Data>(x: Input): PerRow<Input> {
    return this.#score('hotellingT2', x, whitenedStage);
  }

  #score<Input>(
    name: string,
    x: Input,
    stage: (model: Parameters) => Stage,
    gain = 1,
    constant = 0,
  ): PerRow<Input> {
    return this.image(name, x, stage, { gain, constant }) as PerRow<Input>;
  }

  /** @internal Each row after one of the stages of scoring.ts, which is cached under `name`. */
  image(name: string, x: unknown, stage: (model: Parameters) => Stage, squares?: Squares): unknown {
    const options = { squares, isFloat32: this.isFloat32 && suitsFloat32(this.#model) };
    return this.rowMap(name, () => [stage(this.#model)], options).apply(x);
  }

  /** @internal */
  get parameters(): Parameters {
    return this.#model;
  }

  /** d × d: the covariance under probabilistic PCA, in the data's own units. */
  covariance(): number[][] {
    return toRows(modelCovariance(this.#model));
  }

  /** A printable table of the variances. */
  summary(): string {
    return varianceTable(this.explainedVariance, this.explainedVarianceRatio, this.cumulativeVarianceRatio);
  }

  /** @internal */
  describe(): Description {
    return describePca(this.#model);
  }

  /** @internal */
  override filling(): Filling {
    return fillingOf(this.#model);
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const stage = pcaStage(this.#model, direction);
    return [
      direction === 'forward'
        ? { ...stage, spread: columnSpreads(this.#model), whitens: this.whiten }
        : stage,
    ];
  }
}
