// The points from which kernels measure their rows.
import { type Matrix, rowOf } from '../dense/matrix.js';
import { shouldYield } from '../dense/pace.js';
import { sum, vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';

/** A median of so many rows, evenly spaced, is near enough. */
const MEDIAN_ROWS = 127;

/** The mean of `map`'s images of the rows. It is summed about the first, so equal rows give exactly themselves. */
export function* meanOf(rows: Matrix, map = (row: Float64Array) => row): Work<Float64Array> {
  const first = map(rowOf(rows, 0));
  const sums = new Float64Array(rows.columns);
  for (let i = 1; i < rows.rows; i++) {
    addDifference(sums, map(rowOf(rows, i)), first);
    if (shouldYield(rows.columns)) yield;
  }
  return sums.map((total, j) => first[j] + total / rows.rows);
}

function addDifference(sums: Float64Array, row: Float64Array, first: Float64Array): void {
  for (let j = 0; j < sums.length; j++) sums[j] += row[j] - first[j];
}

/** Each column's median, which outliers cannot drag away from the other rows. */
export function* medianOf({ rows, columns, data }: Matrix): Work<Float64Array> {
  const count = Math.min(rows, MEDIAN_ROWS);
  const medians = new Float64Array(columns);
  for (let j = 0; j < columns; j++) {
    medians[j] = vectorOf(count, (i) => data[Math.floor((i * rows) / count) * columns + j]).sort()[
      count >> 1
    ];
    if (shouldYield(16 * count)) yield;
  }
  return medians;
}

/** Subtracts from each row its own mean, in place. */
export function centerEachRow(matrix: Matrix): Matrix {
  for (let i = 0; i < matrix.rows; i++) {
    const row = rowOf(matrix, i);
    const mean = sum(row) / row.length;
    for (let j = 0; j < row.length; j++) row[j] -= mean;
  }
  return matrix;
}
