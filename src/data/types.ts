import type { Tensor } from '@tensorflow/tfjs-core';
import type { ByForm, Cells, Holds, PlainImputed, PlainMatrix, PlainResult } from './plain-types.js';

export type {
  Cell,
  Cells,
  FlatMatrix,
  NestedRows,
  NumericArray,
  PlainMatrix,
  Records,
  Rows,
  ShapedData,
  SparseMatrix,
  Vector,
} from './plain-types.js';

/** Many samples held in memory. Rows are samples and columns are features. */
export type MatrixData = Tensor | PlainMatrix;

/** What a fitted transform takes. */
export type Data = MatrixData | Cells;

/** What a transform gives back: data of the kind that went in. */
export type Transformed<Input> = Input extends Tensor
  ? Tensor<Input['rankType']>
  : IsTensorRecord<Input> extends true
    ? Tensor
    : PlainResult<Input>;

/** What `impute` gives back: data of the form that went in, with a number in every cell. */
export type Imputed<Input> = Input extends Tensor ? Input : PlainImputed<Input>;

type IsTensorRecord<Input> = Input extends Cells | readonly unknown[] ? false : Holds<Input, Tensor>;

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
  : IsTensorRecord<Input> extends true
    ? Tensor
    : ByForm<Input, number, [number]>;
