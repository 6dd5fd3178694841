// Tells which form plain data has. What is not known is refused, with the line that converts it.
import { describe, PCAError } from '../errors.js';
import {
  axesOf,
  checkedRow,
  commonForm,
  hasLayout,
  holdsNumbers,
  isShaped,
  type Keyed,
  type PlainRows,
} from './common-forms.js';
import { fieldsOfAll, recordReader } from './absent-fields.js';
import { fieldConversion, isArrayLike, isElsewhere, refusalOf, samplesIn } from './conversions.js';
import { type Features, isShape, leadingShape, sizeOf } from './features.js';
import {
  firstOf,
  isNumericArray,
  isPlainObject,
  isRecord,
  isVector,
  type Labels,
  storageName,
} from './table.js';
import type { MlMatrix, NumericArray } from './plain-types.js';

export interface FormReading extends Features, Labels {
  /** Whether `null`, `undefined` and a field that a record lacks are missing cells, and not errors. */
  readonly allowsHoles?: boolean;
}

/** Records are read by `featureNames`, or by their own keys if there are none. */
export function plainRows(input: unknown, reading: FormReading): PlainRows {
  const names = reading.allowsHoles && !reading.featureNames && fieldsOfAll(input);
  const plain = formOf(input, names ? { ...reading, featureNames: names } : reading);
  if (plain.arrays[0] === plain.records) plain.row = recordReader(plain, reading);
  return plain;
}

function formOf(input: unknown, reading: FormReading): PlainRows {
  const { featureNames, sampleShape = [] } = reading;
  if (isVector(input)) {
    const first = firstOf(input);
    if (isVector(first)) {
      if (isVector(firstOf(first)) || sampleShape.length > 1) return nestedRows(input, reading);
    } else if (typeof first === 'object' && first && !isRecordRow(first, reading)) throw refusal(first, true);
  } else if (!isRecord(input)) throw refusal(input);
  else if (typeof input.to2DArray === 'function') return formOf(rowsOfMlMatrix(input), reading);
  else if (isElsewhere(input)) throw refusal(input);
  else if (isShaped(input, reading)) {
    if (holdsHalves(input))
      return stridedRows(input, Float32Array.from(input.data as Uint16Array, fromHalf), reading);
    if (!holdsNumbers(input)) throw refusal(input);
    if (hasLayout(input) || input.stride) return stridedRows(input, input.data as NumericArray, reading);
  } else if (!hasFields(input, featureNames)) throw refusal(input);
  else requireOneKind(input, featureNames);
  return commonForm(input, reading)!;
}

function refusal(value: unknown, isRow = false): PCAError {
  return new PCAError('INVALID_INPUT', refusalOf(value, isRow));
}

/** Only its views need copying. */
function rowsOfMlMatrix(matrix: Keyed): unknown {
  const { data, rows } = matrix;
  const holdsRows = Array.isArray(data) && data.length === rows && isVector(data[0]);
  return holdsRows ? data : (matrix as unknown as MlMatrix).to2DArray();
}

/** Where there is no `Float16Array`, libraries give the bits of 16-bit floats. */
function holdsHalves({ data, type, dtype = type }: Keyed): boolean {
  return isVector(data) && storageName(data) === 'Uint16Array' && /^(float16|f16|<?f2)$/i.test(`${dtype}`);
}

/** A sign, 5 bits of exponent and 10 of fraction. */
function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return (sign * (exponent ? (1024 + fraction) * (1 << exponent) : 2 * fraction)) / 2 ** 25;
}

function isRecordRow(row: object, reading: Features): boolean {
  return (
    isRecord(row) && !isElsewhere(row) && !isShaped(row, reading) && hasFields(row, reading.featureNames)
  );
}

/** An instance of a class counts only if it looks like a record, since a container's own fields are not its data. */
function hasFields(value: Keyed, names?: readonly string[]): boolean {
  if (ArrayBuffer.isView(value) || typeof value.mapAsync === 'function') return false;
  if (names) return isPlainObject(value) || (names[0] in value && !isRecord(value[names[0]]));
  if (isArrayLike(value)) return false;
  const fields = Object.values(value);
  return (
    fields.length > 0 && (isPlainObject(value) || !fields.some((field) => isRecord(field) || isVector(field)))
  );
}

/** A lone record is one sample or whole columns, so either all of its fields are arrays or none is. */
function requireOneKind(record: Keyed, names: readonly string[] = Object.keys(record)): void {
  // Reading a sample names any other field, so the common case is spared this search.
  if (typeof record[names[0]] === 'number') return;
  const array = names.find((name) => isVector(record[name]));
  if (array === undefined) return;
  const other = names.find((name) => name in record && !isVector(record[name]));
  if (other === undefined) return;
  const advice =
    fieldConversion(record[other], other, 'column') ??
    `${samplesIn(array)} If the arrays are columns, name them with the option columns.`;
  throw new PCAError(
    'INVALID_INPUT',
    `The field ${describe(array)} is an array, but ${describe(other)} is ${describe(record[other])}. ${advice}`,
  );
}

/** One sample or an array of them, as arrays nested to the depth of `sampleShape`. */
function nestedRows(list: ArrayLike<unknown>, { sampleShape, firstRow = 0 }: Features & Labels): PlainRows {
  const shape = [];
  for (let part: unknown = list; isVector(part); part = firstOf(part)) shape.push(part.length);
  const leading = leadingShape(shape, sampleShape);
  if (leading.length > 1) {
    throw new PCAError(
      'INVALID_SHAPE',
      `Got arrays nested as [${shape.join(', ')}]. If a sample has several axes, fit with that sampleShape. Otherwise pass rows.flat().`,
    );
  }
  const sizes = shape.slice(leading.length);
  const values: unknown[] = [];
  const gather = (part: unknown, axis: number, at: number, index: number): number => {
    const entries = checkedRow(part, sizes[axis], firstRow + index);
    for (let j = 0; j < entries.length; j++) {
      if (axis < sizes.length - 1) at = gather(entries[j], axis + 1, at, index);
      else values[at++] = entries[j];
    }
    return at;
  };
  return {
    leading,
    columns: sizeOf(sizes),
    arrays: [list],
    row(index) {
      const sample = leading.length > 0 ? list[index] : list;
      if (sizes.length === 1) return checkedRow(sample, sizes[0], firstRow + index);
      gather(sample, 0, 0, index);
      return values;
    },
  };
}

/** `{ data, shape }` as its strides, offset and order lay it out. Strides count entries, as in ndarray and stdlib. */
function stridedRows(input: Keyed, data: NumericArray, reading: Features): PlainRows {
  const shape = input.shape ?? input.dims;
  if (!isShape(shape))
    throw new PCAError('INVALID_SHAPE', `shape must be an array of sizes, but is ${describe(shape)}.`);
  const packed = shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
  const given: unknown =
    typeof input.stride === 'function' ? input.stride() : (input.stride ?? input.strides);
  const strides = (given ??
    (isColumnMajor(input) ? shape.map((_, axis) => sizeOf(shape.slice(0, axis))) : packed)) as number[];
  const offset = (input.offset ?? 0) as number;
  const reach = (end: typeof Math.min) =>
    shape.reduce((at, size, axis) => at + end(0, (size - 1) * strides[axis]), offset);
  const isWhole = given || offset || sizeOf(shape) === data.length;
  const isWithin = sizeOf(shape) === 0 || (reach(Math.min) >= 0 && reach(Math.max) < data.length);
  if (
    !isVector(strides) ||
    strides.length !== shape.length ||
    ![...strides, offset].every(Number.isInteger) ||
    !isWhole ||
    !isWithin
  ) {
    throw new PCAError(
      'INVALID_SHAPE',
      `The shape [${shape}], with the strides [${strides}] and the offset ${describe(offset)}, does not fit data of length ${data.length}. ` +
        'Strides count entries, not bytes.',
    );
  }

  /** Where an entry of some axes lies, given its place in row-major order. */
  const place = (index: number, from: number, to: number) => {
    let at = 0;
    for (let axis = to - 1; axis >= from; index = Math.floor(index / shape[axis--]))
      at += (index % shape[axis]) * strides[axis];
    return at;
  };
  const axes = axesOf({ data, dims: input.dims }, shape, reading);
  const rank = axes.leading.length;
  const isPacked =
    isNumericArray(data) && packed.every((stride, axis) => shape[axis] === 1 || stride === strides[axis]);
  const values: unknown[] = [];
  const places: number[] = [];
  return {
    data: isPacked ? data.subarray(offset, offset + sizeOf(shape)) : undefined,
    row(index, start, end) {
      while (places.length < end) places.push(place(places.length, rank, shape.length));
      const first = offset + (rank === 1 ? index * strides[0] : place(index, 0, rank));
      for (let j = start; j < end; j++) values[j] = data[first + places[j]];
      return values;
    },
    ...axes,
  };
}

function isColumnMajor({ fortranOrder, fortran_order, order = 'C' }: Keyed): boolean {
  if (fortranOrder || fortran_order || /^(f|fortran|col.*)$/i.test(`${order}`)) return true;
  if (!order || /^(c|row.*)$/i.test(`${order}`)) return false;
  throw new PCAError('INVALID_SHAPE', `order must be 'C' or 'F', but is ${describe(order)}.`);
}
