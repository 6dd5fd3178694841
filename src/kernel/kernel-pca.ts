import { readingOf } from '../data/reading.js';
import { isTensor } from '../data/table.js';
import type { Data, MatrixData, Transformed } from '../data/types.js';
import { toRows } from '../dense/matrix.js';
import { toArray } from '../dense/vector.js';
import { withTable } from '../engine/hold.js';
import { tensorColumns } from '../engine/tensor-columns.js';
import { PCAError } from '../errors.js';
import type { FitInfo } from '../fit/finish.js';
import type { FrozenRows } from '../models/transform.js';
import { Fields } from '../saving/fields.js';
import type { SavedModel } from '../saving/format.js';
import { type BytesInput, fieldsOfBytes } from '../saving/from-bytes.js';
import { type Bytes, bytesOf, type BytesOptions } from '../saving/to-bytes.js';
import { jsonOf } from '../saving/to-json.js';
import { Task } from '../task.js';
import { fitKernel, type KernelModel } from './fit.js';
import { checkKernelOptions, type KernelName, type KernelPCAOptions } from './options.js';
import { describeKernelPca, loadKernelPca, survivesFloat32 } from './saved-fields.js';
import { requireDenseRows, Scorer, trainingScores } from './scores.js';

/**
 * A fitted kernel principal component analysis. It is immutable and keeps its own copy of the training rows on the
 * host, so it survives `tf.tidy` and `tf.setBackend`.
 *
 * ```ts
 * const model = await KernelPCA.fit(x, { nComponents: 2, kernel: 'rbf', gamma: 10 });
 * const scores = model.transform(x);
 * ```
 */
export class KernelPCA {
  /** The number of components, k. */
  readonly nComponents: number;
  /** The number of values in a row that goes into `transform`. For a precomputed kernel it is `nSamples`. */
  readonly nFeatures: number;
  /** The number of training rows, n. */
  readonly nSamples: number;
  /** The column names, if the model was fitted on records or given names. */
  readonly featureNames?: readonly string[];
  /** The shape of one sample, if one was given. */
  readonly sampleShape?: readonly number[];
  readonly kernel: KernelName;
  /** As given, or else 1 / `nFeatures`. */
  readonly gamma: number;
  readonly degree: number;
  readonly coef0: number;
  /** Those of the centred kernel matrix, largest first. Each is the sum of its component's squared training scores. */
  readonly eigenvalues: readonly number[];
  /** What really ran. */
  readonly info: FitInfo;
  readonly #model: KernelModel;
  #scorer?: Scorer;
  #eigenvectors?: FrozenRows;

  /** @internal */
  constructor(model: KernelModel) {
    if (!(model as Partial<KernelModel> | undefined)?.info) {
      throw new PCAError(
        'INVALID_INPUT',
        'A KernelPCA is not made with new. Use await KernelPCA.fit(x, options).',
      );
    }
    const { eigenvectors, featureNames, sampleShape } = model;
    this.nComponents = eigenvectors.rows;
    this.nFeatures = model.center.length;
    this.nSamples = eigenvectors.columns;
    this.featureNames = featureNames && Object.freeze([...featureNames]);
    this.sampleShape = sampleShape && Object.freeze([...sampleShape]);
    this.kernel = model.kernel;
    this.gamma = model.gamma;
    this.degree = model.degree;
    this.coef0 = model.coef0;
    this.eigenvalues = Object.freeze(toArray(model.eigenvalues));
    this.info = Object.freeze(model.info);
    this.#model = model;
    Object.freeze(this);
  }

  /** Finds the principal components of `x` in the kernel's feature space. */
  static async fit(x: MatrixData, options: KernelPCAOptions = {}): Promise<KernelPCA> {
    return new KernelPCA((await fitted(x, options)).model);
  }

  /** Fits `x` and gives its scores. They are the scaled eigenvectors, so the kernel is not computed again. */
  static async fitTransform<Input extends MatrixData>(
    x: Input,
    options: KernelPCAOptions = {},
  ): Promise<{ model: KernelPCA; scores: Transformed<Input> }> {
    const { model, container, isOfTensors } = await fitted(x, options);
    const scores = trainingScores(model, container, isOfTensors) as Transformed<Input>;
    return { model: new KernelPCA(model), scores };
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): KernelPCA {
    return new KernelPCA(loadKernelPca(Fields.parse(json)));
  }

  /** Restores what `toBytes` saved. */
  static fromBytes(bytes: BytesInput): KernelPCA {
    return KernelPCA.fromJSON(fieldsOfBytes(bytes));
  }

  /** k × n. A row has unit length and its entry of largest magnitude is positive, or it is zero if its eigenvalue is. */
  get eigenvectors(): FrozenRows {
    return (this.#eigenvectors ??= Object.freeze(
      toRows(this.#model.eigenvectors).map((row) => Object.freeze(row)),
    ));
  }

  /** Each row's scores. The result is of the kind that went in; a tensor is never read back. */
  transform<Input extends Data>(x: Input): Transformed<Input> {
    return (this.#scorer ??= new Scorer(this.#model)).apply(x) as Transformed<Input>;
  }

  /** Frees the tensors that transforming tensors has cached. The model stays usable. */
  dispose(): void {
    this.#scorer?.dispose();
  }

  /** A plain object from which `fromJSON` restores this model exactly. It holds the training rows. */
  toJSON(): SavedModel {
    return jsonOf(describeKernelPca(this.#model));
  }

  /** A safetensors file, from which `fromBytes` restores this model. It holds the training rows. */
  toBytes(options: BytesOptions = {}): Bytes {
    return bytesOf(describeKernelPca(this.#model), options, () => survivesFloat32(this.#model));
  }

  /** @internal Chains and layers look for this first. */
  get stages(): never {
    throw new PCAError(
      'INVALID_INPUT',
      'A KernelPCA is not affine, so it cannot be a step of a chain or a layer. Call its transform by itself.',
    );
  }
}

/** The model, and the kind of data that it came from. */
async function fitted(x: MatrixData, given: KernelPCAOptions) {
  checkKernelOptions(given);
  requireDenseRows(x);
  const reading = readingOf(given);
  const options = { ...given, sampleShape: reading.sampleShape };
  const isOfTensors = isTensor(x) || !!tensorColumns(x, reading);
  const task = new Task(options);
  const result = await withTable(x, reading, async (table) => ({
    model: await fitKernel(table, options, task),
    container: table.container!,
    isOfTensors,
  }));
  task.complete();
  return result;
}
