// Reading regions of plain data, fast.
import { SHORTEST_BULK_COPY } from '../dense/runs.js';
import { PCAError } from '../errors.js';
import type { PlainRows } from './common-forms.js';
import { fieldConversion, samplesIn } from './conversions.js';
import { sizeOf } from './features.js';
import {
  badValue,
  epsilonOf,
  firstOf,
  type Floats,
  type HostTable,
  isVector,
  mending,
  wholeOf,
} from './table.js';
import type { NumericArray } from './types.js';

/** With `allowsHoles`, `null` and `undefined` are read as NaN. */
export function hostTable(plain: PlainRows, firstRow = 0, allowsHoles = false): HostTable {
  const { leading, columns, featureNames, arrays, list, data } = plain;
  const rows = sizeOf(leading);
  const lengths = arrays.map(({ length }) => length);
  const requireUnchanged = () => {
    const i = arrays.findIndex(({ length }, j) => length !== lengths[j]);
    if (i < 0) return;
    throw new PCAError(
      'INVALID_INPUT',
      `An array's length changed from ${lengths[i]} to ${arrays[i].length} while it was being read. Await the call first, or pass a copy.`,
    );
  };
  const read: HostTable['read'] = data
    ? flatTable(data, [rows, columns]).read
    : (region, out, shift) => {
        const { column, columns: width } = region;
        for (let i = 0; i < region.rows; i++) {
          // Short rows are read markedly faster without the call.
          const given = list?.[region.row + i];
          const row =
            Array.isArray(given) && given.length === columns
              ? given
              : plain.row(region.row + i, column, column + width);
          if (!Array.isArray(row)) copyTyped(row as NumericArray, column, width, out, i * width, shift);
          else {
            const j = copyNumbers(row, column, width, out, i * width, shift, allowsHoles);
            if (j < 0) continue;
            throw badValue(
              row[j],
              region.row + i,
              j,
              { featureNames, firstRow },
              adviceFor(row[j], j, plain),
            );
          }
        }
      };
  return {
    kind: 'host',
    firstRow,
    rows,
    columns,
    featureNames,
    data,
    epsilon: storedEpsilon(plain),
    container: plain,
    requireUnchanged,
    read(region, out, shift) {
      requireUnchanged();
      read(region, out, shift);
    },
  };
}

/** The finest of the columns' spacings, so that no column's real variation is taken for rounding. */
function storedEpsilon({ arrays }: PlainRows): number {
  return arrays.reduce((finest, array) => {
    let innermost: unknown = array;
    while (Array.isArray(innermost) && isVector(firstOf(innermost))) innermost = firstOf(innermost);
    return Math.min(finest, epsilonOf(innermost));
  }, 1);
}

function adviceFor(
  value: unknown,
  column: number,
  { featureNames, leading, arrays, records }: PlainRows,
): string {
  if (value == null) return mending(value);
  if (!featureNames) return typeof value === 'bigint' ? 'Convert each with Number(value).' : mending(value);
  const name = featureNames[column];
  const isOfRows = arrays[0] === records && leading.length > 0;
  if (isVector(value)) return samplesIn(name, isOfRows);
  // A record of containers that are not arrays is first taken for one row.
  const conversion = fieldConversion(
    value,
    name,
    isOfRows ? 'rows' : leading.length > 0 ? 'entry' : 'column',
  );
  return conversion ?? 'Convert it, or leave the field out by naming the others with the option columns.';
}

/** Rows that lie end to end. */
export function flatTable(data: NumericArray, [rows, columns]: readonly number[], firstRow = 0): HostTable {
  return {
    kind: 'host',
    firstRow,
    rows,
    columns,
    data,
    epsilon: epsilonOf(data),
    read(region, out, shift) {
      const start = region.row * columns + region.column;
      if (!shift && region.columns === columns)
        return out.set(data.subarray(start, start + region.rows * columns));
      for (let i = 0; i < region.rows; i++)
        copyTyped(data, start + i * columns, region.columns, out, i * region.columns, shift);
    },
  };
}

/** The rows as they are now, whatever becomes of the user's arrays. */
export function copyOfTable(table: HostTable): HostTable {
  const { rows, columns, firstRow, featureNames, epsilon, container } = table;
  // Not its own `slice`, which for a Buffer does not copy.
  const data = table.data ? Uint8Array.prototype.slice.call(table.data) : new Float64Array(rows * columns);
  if (!table.data) table.read(wholeOf(table), data as Float64Array);
  return { ...flatTable(data, [rows, columns], firstRow), featureNames, epsilon, container };
}

/**
 * Gives the place of the first value that it cannot read, or −1. Apart from `copyTyped`, so that V8 compiles each for its
 * own kind of array.
 */
function copyNumbers(
  row: unknown[],
  start: number,
  count: number,
  out: Floats,
  at: number,
  shift: Float64Array | undefined,
  allowsHoles: boolean,
): number {
  let j = 0;
  // Four at a time share the checks that V8 makes of both arrays, which more than doubles the speed.
  for (; j + 4 <= count; j += 4) {
    const from = (start + j) | 0,
      to = (at + j) | 0;
    const a = row[from],
      b = row[(from + 1) | 0],
      c = row[(from + 2) | 0],
      d = row[(from + 3) | 0];
    if (typeof a !== 'number' || typeof b !== 'number' || typeof c !== 'number' || typeof d !== 'number')
      break;
    out[to] = shift ? a - shift[j] : a;
    out[(to + 1) | 0] = shift ? b - shift[(j + 1) | 0] : b;
    out[(to + 2) | 0] = shift ? c - shift[(j + 2) | 0] : c;
    out[(to + 3) | 0] = shift ? d - shift[(j + 3) | 0] : d;
  }
  for (; j < count; j++) {
    const value = row[start + j];
    if (typeof value === 'number') out[at + j] = shift ? value - shift[j] : value;
    else if (allowsHoles && value == null) out[at + j] = NaN;
    else return start + j;
  }
  return -1;
}

function copyTyped(
  row: NumericArray,
  start: number,
  count: number,
  out: Floats,
  at: number,
  shift?: Float64Array,
): void {
  if (!shift && count >= SHORTEST_BULK_COPY)
    return out.set(count === row.length ? row : row.subarray(start, start + count), at);
  for (let j = 0; j < count; j++) out[at + j] = shift ? row[start + j] - shift[j] : row[start + j];
}
