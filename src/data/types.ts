import type { Tensor } from '@tensorflow/tfjs-core';

/** Any typed array of numbers. */
export type NumericArray =
  | Float64Array
  | Float32Array
  | Int32Array
  | Uint32Array
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray;

/** One sample, or one number for each row or column. */
export type Vector = readonly number[] | NumericArray;

/** One array for each sample. */
export type Rows = readonly Vector[];

/** One object for each sample. Columns are matched by name. */
export type Records = readonly Readonly<Record<string, number>>[];

/** Samples laid end to end in one typed array. `shape` is `[rows, columns]`. */
export interface FlatMatrix<Storage extends NumericArray = NumericArray> {
  readonly data: Storage;
  readonly shape: readonly [number, number];
}

/** Many samples held in memory. Rows are samples and columns are features. */
export type MatrixData = Tensor | Rows | Records | FlatMatrix;

/** What a fitted transform takes. */
export type Data = MatrixData | Vector | Readonly<Record<string, number>> | Readonly<Record<string, Tensor>>;

/** What a transform gives back: data of the kind that went in. */
export type Transformed<Input> = Input extends Tensor
  ? Tensor<Input['rankType']>
  : Input extends Vector
    ? number[]
    : Input extends Rows | Records
      ? number[][]
      : Input extends FlatMatrix<infer Storage>
        ? { data: Storage extends Float64Array ? Float64Array : Float32Array; shape: [number, number] }
        : Input extends Readonly<Record<string, Tensor>>
          ? Tensor
          : number[];

/** One element of a stream: a row or several, alone or as the `xs` of `{ xs, ys }`. */
export type Batch = Data | { readonly xs: Data; readonly ys?: unknown };

/** The part of a `tf.data.Dataset` that a fit uses. */
export interface DatasetLike {
  readonly size: number | null;
  iterator(): Promise<{ next(): Promise<IteratorResult<unknown>> }>;
}

/** Rows or batches that arrive one after another. */
export type Stream = DatasetLike | AsyncIterable<Batch>;

/** What a fit learns from. */
export type FitData = MatrixData | Stream;

/** One number for each row, in the kind of data that went in. */
export type PerRow<Input> = Input extends Tensor
  ? Tensor
  : Input extends Vector
    ? number
    : Input extends Rows | Records
      ? number[]
      : Input extends FlatMatrix<infer Storage>
        ? { data: Storage extends Float64Array ? Float64Array : Float32Array; shape: [number] }
        : Input extends Readonly<Record<string, Tensor>>
          ? Tensor
          : number;
