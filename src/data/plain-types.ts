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

/** One sample, or one number for each row or column. */
export type Vector = readonly number[] | NumericArray;

/** One array for each sample. */
export type Rows = readonly Vector[];

/** One sample or several, as arrays nested to the depth of `sampleShape`. */
export type NestedRows = readonly (Vector | NestedRows)[];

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

/** An ml-matrix `Matrix`. */
export interface MlMatrix {
  to2DArray(): number[][];
}

/** Many samples in plain JavaScript. A single object is a record of columns. */
export type PlainMatrix = NestedRows | Records<NamedData> | ShapedData | MlMatrix | NamedData;

/** One plain sample, or many. */
export type PlainData = PlainMatrix | Vector;

/** The result that goes with each form of plain data, given that for one row. */
export type ByForm<Input, OfRow, Shape> = Input extends Vector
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
        : [Holds<Input, Vector>, Holds<Input, number>] extends [true, false]
          ? OfRow[]
          : OfRow;

/** Whether some field of a record is of this type. */
export type Holds<Input, Field> = [Extract<Input[keyof Input], Field>] extends [never] ? false : true;

/** A bare `ArrayBufferView`, as npyjs gives, may be of either kind. */
type ResultStorage<Storage> = Storage extends Float64Array | readonly number[]
  ? Float64Array
  : Float64Array extends Storage
    ? Float32Array | Float64Array
    : Float32Array;

/** What a transform gives back for plain data. */
export type PlainResult<Input> = ByForm<Input, number[], [number, number]>;
