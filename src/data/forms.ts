// The one place that tells which form plain data has. What it does not know, it refuses.
import { describe, PCAError } from '../errors.js';
import { type Features, leadingShape, sizeOf } from './features.js';
import { isNumericArray, isPlainObject, isRecord, isVector, type Labels, storageName } from './table.js';
import type { NumericArray } from './types.js';

type Fields = Readonly<Record<string, unknown>>;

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
  /** The arrays whose lengths gave the shape. */
  readonly arrays: readonly ArrayLike<unknown>[];
  /** All the rows, if they lie end to end in a typed array. */
  readonly data?: NumericArray;
  /** A row whose entries from `start` up to `end` can be read until the next call. They may not be numbers. */
  row(index: number, start: number, end: number): ArrayLike<unknown>;
}

/** The message for a value that is not read. */
export type Refusal = (value: unknown, isRow?: boolean) => string;

/** Records are read by `featureNames`, or by their own keys if there are none. */
export function plainRows(input: unknown, reading: Features & Labels, refusal: Refusal): PlainRows {
  const { featureNames: names, firstRow = 0 } = reading;
  const unreadable: (...found: Parameters<Refusal>) => PCAError = (value, isRow) =>
    new PCAError('INVALID_INPUT', refusal(value, isRow));

  if (isVector(input)) {
    const first = input[0];
    if (isVector(first) || typeof first !== 'object' || !first) return nestedRows(input, reading);
    if (!hasFields(first, names)) throw unreadable(first, true);
    return recordRows(input as unknown[], [input.length], names, firstRow);
  }
  if (!isRecord(input)) throw unreadable(input);
  if (!names?.every((name) => name in input)) {
    // An ml-matrix. Only its views need copying.
    if (input.klass === 'Matrix') {
      const { data, to2DArray } = input as { data?: unknown[]; to2DArray(): number[][] };
      return nestedRows(isVector(data?.[0]) ? data : to2DArray.call(input), reading);
    }
    // The `data` of an onnxruntime tensor throws unless it is on the CPU.
    if (input.dims && input.location && !/^cpu/.test(input.location as string)) throw unreadable(input);
    if ((input.shape ?? input.dims) && typeof input.data === 'object') {
      if (!holdsNumbers(input)) throw unreadable(input);
      return stridedRows(input, reading);
    }
  }
  const keys = names ?? Object.keys(input);
  if (keys.length === 0 || !hasFields(input, names)) throw unreadable(input);
  return keys.some((key) => isVector(input[key])) && !keys.some((key) => typeof input[key] === 'number')
    ? columnRows(input, keys)
    : recordRows([input], [], keys, firstRow);
}

/** An instance of a class counts only if it looks like a record, since a container's own fields are not its data. */
function hasFields(value: object, names?: readonly string[]): boolean {
  if (isPlainObject(value)) return true;
  if (!isRecord(value) || ArrayBuffer.isView(value)) return false;
  const values = names ? [value[names[0]]] : Object.values(value);
  return (
    values.length > 0 &&
    values.every((entry) => (names ? entry !== undefined : !isRecord(entry) && !isVector(entry)))
  );
}

/** Not sparse indices, and not the bits of 16-bit floats or of packed 4-bit integers. */
function holdsNumbers({ data, indptr, type, dtype = type }: Fields): boolean {
  const isPacked =
    isNumericArray(data) && !/^F/.test(storageName(data)) && /f(loat)?16|f2|int4/i.test(`${dtype}`);
  return isVector(data) && !indptr && !isPacked;
}

/** A sample, or an array of them. Samples are nested arrays if they have a shape. */
function nestedRows(list: ArrayLike<unknown>, { sampleShape, firstRow = 0 }: Features & Labels): PlainRows {
  const shape = list.length > 0 ? [] : [0, 0];
  for (let part: unknown = list; list.length > 0 && isVector(part); part = part[0]) shape.push(part.length);
  const leading = leadingShape(shape, sampleShape);
  if (leading.length > 1) {
    throw new PCAError(
      'INVALID_SHAPE',
      `Got arrays nested as [${shape.join(', ')}]. Fit with sampleShape, or join them with rows.flat().`,
    );
  }
  const sizes = shape.slice(leading.length);
  const flatten = (part: unknown, axis: number, index: number): ArrayLike<unknown> => {
    if (!isVector(part) || part.length !== sizes[axis]) throw badRow(part, firstRow + index, sizes[axis]);
    if (axis === sizes.length - 1) return part;
    const values = [];
    for (const entry of part) {
      const inner = flatten(entry, axis + 1, index);
      for (let j = 0; j < inner.length; j++) values.push(inner[j]);
    }
    return values;
  };
  return {
    leading,
    columns: sizeOf(sizes),
    arrays: [list],
    row: (index) => flatten(leading.length > 0 ? list[index] : list, 0, index),
  };
}

function badRow(row: unknown, index: number, columns: number): PCAError {
  const problem = isVector(row)
    ? `has ${row.length} values, so they differ from row ${index}, column ${Math.min(row.length, columns)}`
    : `is ${describe(row)}`;
  return new PCAError(
    'INVALID_SHAPE',
    `Every row must be an array of ${columns} numbers, like row 0, but row ${index} ${problem}.`,
  );
}

/** `{ data, shape }` or `{ data, dims }`, laid out as its strides, offset and order say. */
function stridedRows(input: Fields, { sampleShape }: Features): PlainRows {
  const data = input.data as NumericArray;
  const shape = (input.shape ?? input.dims) as number[];
  const given = (input.stride ?? input.strides) as number[] | undefined;
  const offset = (input.offset ?? 0) as number;
  const misfit = (name: string, value: unknown) =>
    new PCAError(
      'INVALID_SHAPE',
      `${name} does not fit data of length ${data.length}: it is ${isVector(value) ? `[${value.join(', ')}]` : describe(value)}.`,
    );
  const isShape =
    isVector(shape) && shape.length > 0 && shape.every((size) => Number.isInteger(size) && size >= 0);
  if (!isShape || (!given && !offset && sizeOf(shape) !== data.length)) throw misfit('shape', shape);

  const isFortran = input.fortranOrder || input.fortran_order || /^(F|col)/i.test(`${input.order}`);
  const packed = Array.from(shape, (_, axis) => sizeOf(shape.slice(axis + 1)));
  const strides = given ?? (isFortran ? packed.map((_, axis) => sizeOf(shape.slice(0, axis))) : packed);
  /** Where each entry of some axes lies, in row-major order. */
  const place = (index: number, from: number, to: number) => {
    let at = 0;
    for (let axis = to - 1; axis >= from; index = Math.floor(index / shape[axis--]))
      at += (index % shape[axis]) * strides[axis];
    return at;
  };
  const reach = (end: typeof Math.min) =>
    packed.reduce((at, _, axis) => at + end(0, (shape[axis] - 1) * strides[axis]), offset);
  if (
    strides.length !== shape.length ||
    ![...strides, offset].every(Number.isInteger) ||
    (sizeOf(shape) > 0 && (reach(Math.min) < 0 || reach(Math.max) >= data.length))
  )
    throw given ? misfit(`strides, with the offset ${offset},`, given) : misfit('offset', offset);

  const leading = leadingShape(Array.from(shape), sampleShape);
  const columns = sizeOf(shape.slice(leading.length));
  const isTyped = isNumericArray(data);
  const isPacked = isTyped && packed.every((stride, axis) => shape[axis] === 1 || stride === strides[axis]);
  const values: unknown[] = [];
  let places: number[] | undefined;
  return {
    leading,
    columns,
    Storage: !isTyped || storageName(data) === 'Float64Array' ? Float64Array : Float32Array,
    hasDims: !!input.dims,
    arrays: [data],
    data: isPacked ? data.subarray(offset, offset + sizeOf(shape)) : undefined,
    row(index, start, end) {
      const first = offset + place(index, 0, leading.length);
      places ??= Array.from({ length: columns }, (_, j) => place(j, leading.length, shape.length));
      for (let j = start; j < end; j++) values[j] = data[first + places[j]];
      return values;
    },
  };
}

function recordRows(
  records: readonly unknown[],
  leading: number[],
  names: readonly string[] | undefined,
  firstRow: number,
): PlainRows {
  const featureNames = names ?? Object.keys(records[0] as Fields);
  const values: unknown[] = [];
  return {
    leading,
    columns: featureNames.length,
    featureNames,
    records,
    arrays: [records],
    row(index, start, end) {
      const record = records[index];
      if (!isRecord(record))
        throw new PCAError(
          'INVALID_INPUT',
          `Row 0 is a record, but row ${firstRow + index} is ${describe(record)}.`,
        );
      for (let j = start; j < end; j++) {
        if ((values[j] = record[featureNames[j]]) === undefined && !(featureNames[j] in record))
          throw missingColumn(firstRow + index, featureNames[j]);
      }
      return values;
    },
  };
}

function columnRows(record: Fields, featureNames: readonly string[]): PlainRows {
  const arrays = featureNames.map((name) => record[name] as ArrayLike<unknown>);
  const rows = arrays.find(isVector)!.length;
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
