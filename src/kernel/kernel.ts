// A kernel, as a function of the inner products of centred rows. Centring a kernel matrix removes any term that depends
// on one row alone, so each kernel leaves out those that would cancel and take digits with them.
import type * as tf from '@tensorflow/tfjs-core';
import { type Matrix, rowOf, rowRange, selectRows, zeros } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import { length, sum } from '../dense/vector.js';
import type { Work } from '../dense/work.js';

/** A row x has the coordinates (x − center)·gain. */
export interface Placing {
  readonly center: Float64Array;
  readonly gain: number;
  /** Whether x is brought to unit length first. */
  readonly normalizes?: boolean;
}

export interface Points {
  /** As they were given. */
  readonly rows: Matrix;
  readonly coordinates: Matrix;
  /** Each point's squared length. */
  readonly squares: Float64Array;
}

/** How far rounding can move the entries, in units of the relative error of a sum. */
export interface RoundingBounds {
  /** For each row, the sum of its entries' errors. */
  readonly rows: Float64Array;
  /** The most that any eigenvalue can move. */
  readonly norm: number;
}

/** Each row's sum of entries, alone and with the kernel's `boundWeights`. */
export interface RowSums {
  readonly plain: Float64Array;
  readonly weighted: Float64Array;
}

export interface Kernel extends Placing {
  /** The training rows. */
  readonly points: Points;
  /** What an entry of 1 stands for. Entries are scaled to stay within float32's range. */
  readonly unit: number;
  /** A bound on the rank of the centred matrix. */
  readonly maxRank: number;
  /** Whether no data can give it a negative eigenvalue. */
  readonly isDefinite: boolean;
  /** Overwrites the inner products of two sets of points with their entries. Without it, those are the entries. */
  toEntries?(products: Matrix, left: Points, right: Points): void;
  readonly onTensors: TensorKernel;
  /** One for each training row, where the bounds need weighted sums. */
  readonly boundWeights?: Float64Array;
  roundingBounds(sums: RowSums): RoundingBounds;
  /** Whether sums that err by `sumError` could change an entry so much that those bounds miss it. */
  mayLoseEntries?(sumError: number): boolean;
  /** Whether its entries can be so much larger than what centring leaves of them that float64 needs those bounds too. */
  readonly mayCancel?: boolean;
}

/** The same entries from tensors of coordinates. Call these inside `tf.tidy`. */
export interface TensorKernel {
  left(coordinates: tf.Tensor2D): tf.Tensor2D[];
  right(coordinates: tf.Tensor2D): tf.Tensor2D[];
  /** With `isDiagonal`, both sides are the same points. */
  entries(left: tf.Tensor2D[], right: tf.Tensor2D[], isDiagonal?: boolean): tf.Tensor2D;
}

/** Overwrites `coordinates`, if they are given. */
export function* pointsOf(
  rows: Matrix,
  { center, gain, normalizes }: Placing,
  coordinates = zeros(rows.rows, rows.columns),
): Work<Points> {
  const { columns } = rows;
  const squares = new Float64Array(rows.rows);
  for (let i = 0; i < rows.rows; i++) {
    const row = rowOf(rows, i);
    squares[i] = place(normalizes ? direction(row) : row, center, gain, rowOf(coordinates, i));
    if (shouldYield(columns)) yield;
  }
  return { rows, coordinates, squares };
}

/** Gives the squared length. */
function place(row: Float64Array, center: Float64Array, gain: number, out: Float64Array): number {
  let square = 0;
  for (let j = 0; j < row.length; j++) {
    const coordinate = (row[j] - center[j]) * gain;
    out[j] = coordinate;
    square += coordinate * coordinate;
  }
  return square;
}

/** Read from the rows as given, since coordinates and their squares can underflow to 0. */
export function rowsDiffer({ columns, data }: Matrix): boolean {
  for (let at = columns; at < data.length; at++) if (data[at] !== data[at - columns]) return true;
  return false;
}

/** The row at unit length. A row of zeros stays as it is, as in scikit-learn. */
export function direction(row: Float64Array): Float64Array {
  const size = length(row) || 1;
  const unit = new Float64Array(row.length);
  for (let j = 0; j < row.length; j++) unit[j] = row[j] / size;
  return unit;
}

export function pointRange({ rows, coordinates, squares }: Points, start: number, end: number): Points {
  return {
    rows: rowRange(rows, start, end),
    coordinates: rowRange(coordinates, start, end),
    squares: squares.subarray(start, end),
  };
}

export function selectPoints({ rows, coordinates, squares }: Points, indices: readonly number[]): Points {
  return {
    rows: selectRows(rows, indices),
    coordinates: selectRows(coordinates, indices),
    squares: Float64Array.from(indices, (i) => squares[i]),
  };
}

/** The entries that are made between two chances to pause. */
const ENTRIES_PER_STEP = 2 ** 17;

/** The entries between two sets of points, in float64. */
export function* entriesOf(kernel: Kernel, left: Points, right: Points): Work<Matrix> {
  const entries = yield* multiply(left.coordinates, right.coordinates, { transposeB: true });
  const step = Math.ceil(ENTRIES_PER_STEP / entries.columns);
  for (let start = 0; kernel.toEntries && start < entries.rows; start += step) {
    const end = Math.min(start + step, entries.rows);
    kernel.toEntries(rowRange(entries, start, end), pointRange(left, start, end), right);
    yield;
  }
  return entries;
}

/** For entries that each err by at most the geometric mean of their rows' `sizes`. */
export function boundsFromSizes(sizes: Float64Array): RoundingBounds {
  const roots = sizes.map(Math.sqrt);
  const total = sum(roots);
  return { rows: roots.map((root) => root * total), norm: sum(sizes) };
}
