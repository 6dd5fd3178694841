// Other numbers in the very form of some plain data.
import { type Matrix, toRows } from '../dense/matrix.js';
import type { Keyed, PlainRows } from './common-forms.js';
import { shaped } from './results.js';
import { isNumericArray, isVector, storageName } from './table.js';

/** A copy of `input`, which was read as `plain`, that holds `values`. Records keep their other fields. */
export function refilled(input: unknown, plain: PlainRows, values: Matrix): unknown {
  const { data, columns } = values;
  const { featureNames: names, records, arrays, leading } = plain;
  const [first] = arrays;
  if (plain.Storage) {
    const { shape, dims } = input as Keyed;
    // By name, since a Buffer's own constructor is deprecated.
    const Storage = isNumericArray(first)
      ? (Reflect.get(globalThis, storageName(first)!) as unknown)
      : Float64Array;
    return shaped(new (Storage as Float64ArrayConstructor)(data), [...((shape ?? dims) as number[])], plain);
  }
  const from = (start: number, step: number) => {
    let at = start - step;
    return () => data[(at += step)];
  };
  if (typeof (input as Keyed).to2DArray === 'function') return toRows(values);
  if (!names) return like(leading.length > 0 ? first : input, from(0, 1));
  const withFields = (record: unknown, field: (column: number) => unknown) => ({
    ...(record as Keyed),
    ...Object.fromEntries(names.map((name, j) => [name, field(j)])),
  });
  if (first !== records) return withFields(input, (j) => like(arrays[j], from(j, columns)));
  const rows = records.map((record, i) => withFields(record, (j) => data[i * columns + j]));
  return leading.length > 0 ? rows : rows[0];
}

/** Arrays nested as the template's are, and of the same types. */
function like(template: unknown, next: () => number): unknown {
  if (isNumericArray(template)) return template.map(next);
  const parts = template as readonly unknown[];
  const copy = new Array<unknown>(parts.length);
  for (let j = 0; j < parts.length; j++) copy[j] = isVector(parts[j]) ? like(parts[j], next) : next();
  return copy;
}
