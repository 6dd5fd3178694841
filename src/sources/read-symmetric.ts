import { readFinite } from '../data/frame.js';
import { rowBands, type Table } from '../data/table.js';
import { type Matrix, rowOf, rowRange, zeros } from '../dense/matrix.js';
import { shouldYield } from '../dense/pace.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { onHost } from '../engine/choose-engine.js';
import { PCAError } from '../errors.js';
import { MAX_DENSE_SIDE, requireAtMost } from '../limits.js';
import type { Task } from '../task.js';

/** Lets by the rounding of a float32 product, or of six printed digits. */
const ASYMMETRY = 1e-5;

/** A checked copy, with each pair of mirrored entries averaged. A pair is judged by the scale of its own two rows. */
export async function readSymmetric(table: Table, task: Task): Promise<Matrix> {
  const { rows: size, columns } = table;
  if (size !== columns || size === 0) {
    throw new PCAError('INVALID_SHAPE', `Expected a square matrix, but its shape is [${size}, ${columns}].`);
  }
  requireAtMost(size, MAX_DENSE_SIDE, "The matrix's side", 'Use PCA.fit or linalg.svd on the data itself.');
  const matrix = await readInSteps(table, task);
  const { data } = matrix;
  const scales = await task.run(rowScales(matrix));
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < i; j++) {
      const lower = data[i * size + j];
      const upper = data[j * size + i];
      if (Math.abs(lower - upper) > ASYMMETRY * Math.max(scales[i] * scales[j], Math.abs(lower))) {
        throw new PCAError(
          'INVALID_INPUT',
          `The matrix must be symmetric, but holds ${lower} at row ${i}, column ${j} and ${upper} at its mirror.`,
        );
      }
      data[i * size + j] = data[j * size + i] = lower + (upper - lower) / 2;
    }
    if (i % 64 === 63) await task.pause();
  }
  return matrix;
}

/** A checked float64 copy, made with pauses. */
export async function readInSteps(table: Table, task: Task): Promise<Matrix> {
  const host = await onHost(table, task);
  const copy = zeros(host.rows, host.columns);
  for (const band of rowBands(host)) {
    if (band.row > 0) await task.pause();
    readFinite(host, band, rowRange(copy, band.row, band.row + band.rows));
  }
  return copy;
}

function* rowScales(matrix: Matrix): Work<Float64Array> {
  const size = matrix.rows;
  const [largest, scales] = [new Float64Array(size), new Float64Array(size)];
  for (let i = 0; i < size; i++) {
    largest[i] = largestMagnitude(rowOf(matrix, i));
    if (shouldYield(size)) yield;
  }
  for (let i = 0; i < size; i++) {
    scales[i] = rowScale(rowOf(matrix, i), i, largest);
    if (shouldYield(size)) yield;
  }
  return scales;
}

/** For a covariance, the column's standard deviation. Where the diagonal is small, as in a graph's matrix, the other entries tell. */
function rowScale(row: Float64Array, index: number, largestInRows: Float64Array): number {
  let square = Math.abs(row[index]);
  for (let j = 0; j < row.length; j++) {
    const share = (row[j] / largestInRows[j]) * row[j];
    if (share > square && share < Infinity) square = share;
  }
  return Math.sqrt(square);
}
