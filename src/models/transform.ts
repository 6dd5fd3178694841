import { Filler } from '../affine/filler.js';
import { survivesFloat32 } from '../affine/rounded-basis.js';
import { RowMap, type RowMapOptions } from '../affine/row-map.js';
import { type Direction, linearPart, type Stage } from '../affine/stage.js';
import type { Features } from '../data/features.js';
import type { Data, Transformed } from '../data/types.js';
import { toArray } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import type { Filling } from '../missing/filler.js';
import type { Missing } from '../missing/method.js';
import type { Description, SavedModel } from '../saving/format.js';
import { type Bytes, bytesOf, type BytesOptions } from '../saving/to-bytes.js';
import { jsonOf } from '../saving/to-json.js';

export interface Layout extends Features {
  readonly nFeatures: number;
  readonly nOutputs: number;
  readonly isFloat32?: boolean;
  readonly missing?: Missing;
}

/** A model's own matrix. It is frozen; `.map((row) => [...row])` gives a copy that is not. */
export type FrozenRows = readonly (readonly number[])[];

/**
 * A fitted affine transform. It is immutable and keeps its parameters on the host in float64, so it survives
 * `tf.tidy` and `tf.setBackend`.
 */
export abstract class Transform {
  /** The number of values in a row that goes into `transform`. */
  readonly nFeatures: number;
  /** The number of values in a row that comes out of it. */
  readonly nOutputs: number;
  /** The column names, if the transform was fitted on records or given names. */
  readonly featureNames?: readonly string[];
  /** The shape of one sample, if one was given. Its sizes multiply to `nFeatures`. */
  readonly sampleShape?: readonly number[];
  /** What `transform` makes of a row that lacks a cell. */
  readonly missing: Missing;
  readonly #isFloat32: boolean;
  #filler?: Filler;
  #maps?: Map<string, RowMap>;
  #views?: Map<string, unknown>;

  /** @internal */
  protected constructor({
    nFeatures,
    nOutputs,
    featureNames,
    sampleShape,
    isFloat32 = false,
    missing = 'error',
  }: Layout) {
    this.nFeatures = nFeatures;
    this.nOutputs = nOutputs;
    this.featureNames = featureNames && Object.freeze([...featureNames]);
    this.sampleShape = sampleShape && Object.freeze([...sampleShape]);
    this.missing = missing;
    this.#isFloat32 = isFloat32;
  }

  /** Maps each row. The result is of the kind that went in; a tensor is never read back. */
  transform<Input extends Data>(x: Input): Transformed<Input> {
    return this.forwardMap().apply(x) as Transformed<Input>;
  }

  /** Maps each row back. What `transform` dropped stays lost. A tensor's samples get `sampleShape`. */
  inverseTransform<Input extends Data>(y: Input): Transformed<Input> {
    return this.rowMap('inverse', () => this.stages('inverse'), this.#backwards).apply(
      y,
    ) as Transformed<Input>;
  }

  /** `inverseTransform` without the shift, for differences between points, velocities and modes. */
  inverseTransformDirection<Input extends Data>(y: Input): Transformed<Input> {
    const stages = () => this.stages('inverse').map(linearPart);
    return this.rowMap('direction', stages, this.#backwards).apply(y) as Transformed<Input>;
  }

  /** Frees the tensors that transforming tensors has cached. The transform stays usable. */
  dispose(): void {
    this.#maps?.forEach((map) => map.dispose());
    this.#filler?.dispose();
  }

  /** A plain object from which `fromJSON` restores this transform exactly. `JSON.stringify` calls it. */
  toJSON(): SavedModel {
    return jsonOf(this.describe());
  }

  /** A safetensors file, from which `fromBytes` or `tfjs-pca/runtime` restores this transform. */
  toBytes(options: BytesOptions = {}): Bytes {
    return bytesOf(this.describe(), options, () => this.stages('forward').every(survivesFloat32));
  }

  /** @internal */
  abstract describe(): Description;

  /** @internal */
  abstract stages(direction: Direction): Stage[];

  /** @internal What goes in a missing cell, for a model that can tell. */
  filling(): Filling {
    throw new PCAError('INVALID_MODEL', 'Only a PCA can fill missing cells.');
  }

  /** @internal */
  protected filler(): Filler {
    return (this.#filler ??= new Filler(this.filling()));
  }

  /** @internal */
  get isFloat32(): boolean {
    return this.#isFloat32;
  }

  /** @internal */
  protected forwardMap(): RowMap {
    return this.rowMap('forward', () => this.stages('forward'));
  }

  get #backwards(): RowMapOptions {
    // The rows of NaN that 'drop' gives go back as such. No other method gives any.
    const holes = this.missing === 'drop' ? 'drop' : undefined;
    return { featureNames: undefined, sampleShape: undefined, outputShape: this.sampleShape, holes };
  }

  /** @internal */
  protected rowMap(key: string, stages: () => Stage[], options?: RowMapOptions): RowMap {
    let map = (this.#maps ??= new Map()).get(key) as RowMap | undefined;
    if (!map) {
      const { featureNames, sampleShape, missing } = this;
      const holes = missing === 'error' ? undefined : missing === 'drop' ? missing : this.filler();
      map = new RowMap(stages(), {
        featureNames,
        sampleShape,
        holes,
        isFloat32: this.#isFloat32,
        ...options,
      });
      this.#maps.set(key, map);
    }
    return map;
  }

  /** @internal A frozen plain copy of a vector, made on first use. */
  protected vectorView(key: string, vector: () => ArrayLike<number>): readonly number[] {
    return this.#view(key, () => toArray(vector()));
  }

  /** @internal */
  protected matrixView(key: string, rows: () => number[][]): FrozenRows {
    return this.#view(key, () => rows().map((row) => Object.freeze(row)));
  }

  #view<View>(key: string, make: () => View): View {
    const views = (this.#views ??= new Map<string, unknown>());
    if (!views.has(key)) views.set(key, Object.freeze(make()));
    return views.get(key) as View;
  }
}
