// The types of data that need no tfjs.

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

/** One number for each row or column, or a sample that lacks none. */
export type Vector = readonly number[] | NumericArray;

/** A value of a sample. The option `missing` says what NaN, `null` and `undefined` mean. */
export type Cell = number | null | undefined;

/** One sample, or one column. */
export type Cells = readonly Cell[] | NumericArray;

/** One array for each sample. */
export type Rows = readonly Vector[];

/** One sample or several, as arrays nested to the depth of `sampleShape`. */
export type NestedRows = readonly (Cells | NestedRows)[];

/** Rules out functions, promises, arrays, sets, tensors and streams, by a member that each has. */
interface NoContainer {
  readonly [Symbol.hasInstance]?: never;
  readonly then?: never;
  readonly forEach?: never;
  readonly dataId?: never;
  readonly mapAsync?: never;
  readonly [Symbol.asyncIterator]?: never;
}

/** An object whose fields are columns; `columns` lets others hold anything. `object` admits an `interface`, and `Record` a literal. */
export type NamedData = (object | Readonly<Record<string, unknown>>) & NoContainer;

/** One object for each sample. Columns are matched by name. */
export type Records<Row extends object = Readonly<Record<string, number>>> = readonly Row[];

/** Samples laid end to end in one array. `shape` is `[rows, columns]`. */
export interface FlatMatrix<Storage extends Vector = NumericArray> {
  readonly data: Storage;
  readonly shape: readonly [number, number] | readonly number[];
}

/** `{ data, shape }`, or `{ data, dims }` as onnxruntime and transformers.js give. */
export type ShapedData = { readonly data: object; readonly dataId?: never } & (
  { readonly shape: readonly [number, number] | readonly number[] } | { readonly dims: readonly number[] }
);

/** A sparse matrix in SciPy's layout: CSR, or CSC with `format: 'csc'`. */
export interface SparseMatrix<Storage extends Vector | BigInt64Array = Vector> {
  readonly data: Storage;
  readonly indices: Vector | BigInt64Array;
  readonly indptr: Vector | BigInt64Array;
  readonly shape: readonly [number, number] | readonly number[];
  readonly format?: 'csr' | 'csc';
}

/** An ml-matrix `Matrix`. */
export interface MlMatrix {
  to2DArray(): number[][];
}

/** Many samples in plain JavaScript. A single object is a record of columns. */
export type PlainMatrix = NestedRows | Records<NamedData> | ShapedData | MlMatrix | NamedData;

/** One plain sample, or many. */
export type PlainData = PlainMatrix | Cells;

/** The result that goes with each form of plain data, given that for one row. */
export type ByForm<Input, OfRow, Shape> = Input extends Cells
  ? OfRow
  : Input extends readonly unknown[] | MlMatrix
    ? OfRow[]
    : Input extends { readonly data: infer Storage extends object; readonly dims: readonly number[] }
      ? { data: ResultStorage<Storage>; shape: number[]; dims: number[] }
      : Input extends {
            readonly data: infer Storage extends object;
            readonly shape: infer Given extends readonly number[];
          }
        ? { data: ResultStorage<Storage>; shape: 2 extends Given['length'] ? Shape : number[] }
        : [Holds<Input, Cells>, Holds<Input, number>] extends [true, false]
          ? OfRow[]
          : OfRow;

/** Whether some field of a record is of this type. */
export type Holds<Input, Field> = [Extract<Input[keyof Input], Field>] extends [never] ? false : true;

/** A bare `ArrayBufferView`, as npyjs gives, may be of either kind. */
type ResultStorage<Storage> = Storage extends Float64Array | readonly Cell[]
  ? Float64Array
  : Float64Array extends Storage
    ? Float32Array | Float64Array
    : Float32Array;

/** Plain data of the same form, with a number in every cell. */
export type PlainImputed<Input> = Input extends MlMatrix
  ? number[][]
  : Input extends ShapedData
    ? {
        data: Input['data'] extends NumericArray ? Input['data'] : Float64Array;
        shape: number[];
      } & (Input extends { dims: unknown } ? { dims: number[] } : unknown)
    : Input extends Cells
      ? Filled<Input>
      : Input extends readonly (infer Row)[]
        ? PlainImputed<Row>[]
        : { -readonly [Name in keyof Input]: Filled<Input[Name]> } & {
            [Name in keyof Input as [Input[Name]] extends [Cell] ? Name : never]-?: number;
          };

type Filled<Field> = [Field] extends [Cell] ? number : [Field] extends [readonly Cell[]] ? number[] : Field;

/** What a transform gives back for plain data. */
export type PlainResult<Input> = ByForm<Input, number[], [number, number]>;
