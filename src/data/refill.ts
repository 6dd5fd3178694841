// Other numbers in the very form of some plain data.
import { type Matrix, toRows } from '../dense/matrix.js';
import { toArray, vectorOf } from '../dense/vector.js';
import type { Keyed, PlainRows } from './common-forms.js';
import { shaped } from './results.js';
import { firstOf, isNumericArray, isVector, storageName } from './table.js';
import type { NumericArray } from './types.js';

/** A copy of `input`, which was read as `plain`, that holds `values`. Records keep their other fields. */
export function refilled(input: unknown, plain: PlainRows, values: Matrix): unknown {
  const { data, columns } = values;
  const { featureNames: names, records, arrays, leading } = plain;
  const [first] = arrays;
  if (plain.Storage) {
    const { shape, dims } = input as Keyed;
    const Storage = isNumericArray(first) ? typeOf(first) : Float64Array;
    return shaped(new Storage(data), [...((shape ?? dims) as number[])], plain);
  }
  let taken = 0;
  const take = (count: number) => data.subarray(taken, (taken += count));
  if (typeof (input as Keyed).to2DArray === 'function') return toRows(values);
  if (!names) return like(leading.length > 0 ? first : input, take);
  const withFields = (record: unknown, field: (column: number) => unknown) => ({
    ...(record as Keyed),
    ...Object.fromEntries(names.map((name, j) => [name, field(j)])),
  });
  if (first !== records)
    return withFields(input, (j) => like(arrays[j], (rows) => vectorOf(rows, (i) => data[i * columns + j])));
  const rows = records.map((record, i) => withFields(record, (j) => data[i * columns + j]));
  return leading.length > 0 ? rows : rows[0];
}

/** By name, since a Buffer's own constructor is deprecated. */
function typeOf(array: NumericArray): Float64ArrayConstructor {
  return Reflect.get(globalThis, storageName(array)!) as Float64ArrayConstructor;
}

/** Arrays nested as the template's are, and of the same types. */
function like(template: unknown, take: (count: number) => Float64Array): unknown {
  if (isNumericArray(template)) return new (typeOf(template))(take(template.length));
  const parts = template as readonly unknown[];
  return isVector(firstOf(parts)) ? parts.map((part) => like(part, take)) : toArray(take(parts.length));
}
