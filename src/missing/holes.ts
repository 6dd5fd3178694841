// Finding the missing cells of a table, and leaving rows out.
import { readFloat64 } from '../data/frame.js';
import { flatTable } from '../data/host-table.js';
import { badValue, BAND_SIZE, type HostTable, type Region, rowBands, wholeOf } from '../data/table.js';
import { type Matrix, rowRange, zeros } from '../dense/matrix.js';
import { shouldYield } from '../dense/pace.js';
import { sumOfSquares } from '../dense/runs.js';
import { vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';

/** Reads a band into the start of `into`, with NaN for a missing cell, and gives the count of those in each row. */
export function readHoles(table: HostTable, band: Region, into: Matrix): Int32Array {
  const { data, columns } = readFloat64(table, band, {}, rowRange(into, 0, band.rows));
  const counts = new Int32Array(band.rows);
  for (let i = 0; i < band.rows; i++) {
    if (Number.isFinite(sumOfSquares(data, i * columns, columns))) continue;
    let count = 0;
    for (let j = 0, at = i * columns; j < columns; j++, at++) {
      if (Math.abs(data[at]) === Infinity)
        throw badValue(data[at], band.row + i, j, table, 'Infinity does not count as missing.');
      count += +Number.isNaN(data[at]);
    }
    counts[i] = count;
  }
  return counts;
}

/** The count of missing cells in each row. */
export function* countHoles(table: HostTable): Work<Int32Array> {
  const counts = new Int32Array(table.rows);
  let buffer: Matrix | undefined;
  for (const band of rowBands(table)) {
    counts.set(readHoles(table, band, (buffer ??= zeros(band.rows, band.columns))), band.row);
    if (shouldYield(4 * band.rows * band.columns)) yield;
  }
  return counts;
}

export function rowsWhere(counts: Int32Array, test: (count: number, row: number) => boolean): number[] {
  const rows = [];
  for (let i = 0; i < counts.length; i++) if (test(counts[i], i)) rows.push(i);
  return rows;
}

/** A copy of the rows that `kept` names, in rising order. */
export function* copyOfRows<Storage extends Float32Array | Float64Array>(
  table: HostTable,
  kept: readonly number[],
  data: Storage,
): Work<HostTable & { data: Storage }> {
  const { columns, epsilon, featureNames } = table;
  for (let i = 0, rows; i < kept.length; i += rows) {
    rows = 1;
    while (kept[i + rows] === kept[i] + rows && rows * columns < BAND_SIZE) rows++;
    table.read({ ...wholeOf(table), row: kept[i], rows }, data.subarray(i * columns));
    if (shouldYield(4 * rows * columns)) yield;
  }
  return { ...flatTable(data, [kept.length, columns]), data, epsilon, featureNames };
}

export function weightsOf(kept: readonly number[], weights?: Float64Array): Float64Array | undefined {
  return weights && vectorOf(kept.length, (i) => weights[kept[i]]);
}
