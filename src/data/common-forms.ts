// The forms of plain data that `tfjs-pca/runtime` reads too. forms.ts adds the others.
import { describe, PCAError } from '../errors.js';
import { type Features, isShape, leadingShape, sizeOf } from './features.js';
import { firstOf, isRecord, isVector, type Labels, storageName } from './table.js';
import type { NumericArray } from './types.js';

export type Keyed = Readonly<Record<string, unknown>>;

/** How data came, which is how results go back. */
export interface Container {
  /** The sizes of the axes that count samples: none for one sample. */
  readonly leading: readonly number[];
  /** The type of a result's `data`. Without one, results are plain arrays. */
  readonly Storage?: Float32ArrayConstructor | Float64ArrayConstructor;
  readonly hasDims?: boolean;
}

/** Plain data of any form, seen as rows without copying it. */
export interface PlainRows extends Container {
  readonly columns: number;
  /** The fields that are read, if the data has names. */
  readonly featureNames?: readonly string[];
  readonly records?: readonly unknown[];
  /** The rows, if each should be an array of its own. `row` checks that. */
  readonly list?: ArrayLike<unknown>;
  /** The arrays whose lengths gave the shape. */
  readonly arrays: readonly ArrayLike<unknown>[];
  /** All the rows, if they lie end to end in a typed array. */
  readonly data?: NumericArray;
  /** A row whose entries from `start` up to `end` can be read until the next call. They may not be numbers. */
  row(index: number, start: number, end: number): ArrayLike<unknown>;
}

/** Records are read by `featureNames`, or by their own keys if there are none. Gives nothing for any other form. */
export function commonForm(input: unknown, reading: Features & Labels): PlainRows | undefined {
  const { featureNames, firstRow = 0 } = reading;
  if (isVector(input)) {
    const first = firstOf(input);
    if (isRecord(first))
      return recordRows(input as unknown[], [input.length], featureNames ?? Object.keys(first), firstRow);
    return isVector(first) || input.length === 0
      ? arrayRows(input, [input.length], firstRow)
      : arrayRows([input], [], firstRow);
  }
  if (!isRecord(input)) return undefined;
  if (isShaped(input, reading))
    return hasLayout(input) || !holdsNumbers(input) ? undefined : packedRows(input, reading);
  const names = featureNames ?? Object.keys(input);
  return isVector(input[names[0]]) ? columnRows(input, names) : recordRows([input], [], names, firstRow);
}

/** Whether it is `{ data, shape }` or `{ data, dims }`, and not a record with columns of those names. */
export function isShaped(input: Keyed, { featureNames }: Features): boolean {
  return (
    !!(input.shape ?? input.dims) &&
    typeof input.data === 'object' &&
    !featureNames?.every((name) => name in input)
  );
}

/** Whether it says that its numbers may not lie end to end in row-major order. In transformers.js, `stride` is a method. */
export function hasLayout(input: Keyed): boolean {
  return !!(
    isVector(input.stride) ||
    input.strides ||
    input.offset ||
    input.order ||
    input.fortranOrder ||
    input.fortran_order
  );
}

/** Not a sparse matrix, and not the bits of short floats or of packed 4-bit integers. */
export function holdsNumbers({ data, indptr, type, dtype = type }: Keyed): boolean {
  return (
    isVector(data) && !indptr && !(/int/i.test(storageName(data)!) && /float|f\d|int4/i.test(`${dtype}`))
  );
}

function arrayRows(rows: ArrayLike<unknown>, leading: number[], firstRow: number): PlainRows {
  const columns = (rows[0] as unknown[] | undefined)?.length ?? 0;
  return {
    leading,
    columns,
    list: rows,
    arrays: [rows],
    row: (index) => checkedRow(rows[index], columns, firstRow + index),
  };
}

export function checkedRow(row: unknown, columns: number, index: number): readonly unknown[] | NumericArray {
  if (isVector(row) && row.length === columns) return row;
  const problem = isVector(row)
    ? `has ${row.length} values, so they differ from row ${index}, column ${Math.min(row.length, columns)}`
    : `is ${describe(row)}`;
  throw new PCAError(
    'INVALID_SHAPE',
    `Every row must be an array of ${columns} numbers, like row 0, but row ${index} ${problem}.`,
  );
}

function packedRows(input: Keyed, reading: Features): PlainRows {
  const data = input.data as NumericArray;
  const shape = input.shape ?? input.dims;
  if (!isShape(shape) || sizeOf(shape) !== data.length)
    throw new PCAError(
      'INVALID_SHAPE',
      `shape must have a product of ${data.length}, the length of data, but is [${shape}].`,
    );
  const axes = axesOf(input, shape, reading);
  const { columns } = axes;
  return {
    data: storageName(data) ? data : undefined,
    row: (index) => data.slice(index * columns, (index + 1) * columns),
    ...axes,
  };
}

/** What `{ data, shape }` says of its rows, wherever their numbers lie. */
export function axesOf(
  { data, dims }: Keyed,
  shape: readonly number[],
  { sampleShape }: Features,
): Omit<PlainRows, 'row'> {
  const leading = leadingShape(shape, sampleShape);
  return {
    leading,
    columns: sizeOf(shape.slice(leading.length)),
    Storage:
      (storageName(data as NumericArray) ?? 'Float64Array') === 'Float64Array' ? Float64Array : Float32Array,
    hasDims: !!dims,
    arrays: [data as NumericArray],
  };
}

function recordRows(
  records: readonly unknown[],
  leading: number[],
  featureNames: readonly string[],
  firstRow: number,
): PlainRows {
  const values: unknown[] = [];
  return {
    leading,
    columns: featureNames.length,
    featureNames,
    records,
    arrays: [records],
    row(index, start, end) {
      const record = records[index] as Keyed | undefined;
      for (let j = start; j < end; j++) {
        if ((values[j] = record?.[featureNames[j]]) === undefined && !(featureNames[j] in Object(record)))
          throw missingColumn(firstRow + index, featureNames[j]);
      }
      return values;
    },
  };
}

function columnRows(record: Keyed, featureNames: readonly string[]): PlainRows {
  const arrays = featureNames.map((name) => record[name] as unknown[]);
  const rows = arrays[0].length;
  arrays.forEach((column, j) => {
    if (isVector(column) && column.length === rows) return;
    throw new PCAError(
      'INVALID_SHAPE',
      `The column ${describe(featureNames[j])} must be an array of ${rows} numbers, but is ${describe(column)}.`,
    );
  });
  const values: unknown[] = [];
  return {
    leading: [rows],
    columns: arrays.length,
    featureNames,
    records: [record],
    arrays,
    row(index, start, end) {
      for (let j = start; j < end; j++) values[j] = arrays[j][index];
      return values;
    },
  };
}

export function missingColumn(row: number, name: string): PCAError {
  return new PCAError('INVALID_SHAPE', `The record at row ${row} lacks the column ${describe(name)}.`);
}
