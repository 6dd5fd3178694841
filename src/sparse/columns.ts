// The mean and the spread of each column, from its stored entries alone.
import { normalizingFactor } from '../dense/runs.js';
import { vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { addCompensated, compensatedSum } from './compensated.js';
import { eachRow, type Sparse } from './matrix.js';

export interface SparseColumns {
  readonly mean: Float64Array;
  /** The measured mean less `mean`, which is rounded to float64. */
  readonly meanRest: Float64Array;
  /** Each column's root mean square distance from its mean. */
  readonly spread: Float64Array;
  /** The columns whose entries lie so near the mean that subtracting it only after a product would lose digits. */
  readonly cancelling: number[];
}

/** A mean of more spreads than this cancels. Derived: only a column that is 94% full, by weight, can have one. */
const LARGEST_MEAN = 4;

/** An entry is near a mean if subtracting that leaves less than this fraction of it, and so loses ten bits. */
const NEARNESS = 2 ** 10;

/** A column that cancels is measured again about its mean, and a constant one a third time, to come out exact. */
const MOST_PASSES = 3;

export function* measureSparse(
  matrix: Sparse,
  center: boolean,
  rootWeights?: Float64Array,
): Work<SparseColumns> {
  const { columns } = matrix;
  const units = yield* unitsOf(matrix, rootWeights);
  let shift: Float64Array = new Float64Array(columns);
  for (let pass = 1; ; pass++) {
    const { offset, squares } = yield* momentsAbout(matrix, shift, units, rootWeights);
    const [mean, meanRest, spread] = [0, 1, 2].map(() => new Float64Array(columns));
    const cancelling = [];
    let isSettled = true;
    for (let j = 0; j < columns; j++) {
      const drift = center ? offset[j] : 0;
      const deviation = Math.sqrt(Math.max(0, squares[j] - drift * drift));
      mean[j] = shift[j] + drift / units[j];
      meanRest[j] = shift[j] - mean[j] + drift / units[j];
      spread[j] = deviation / units[j];
      if (Math.abs(mean[j]) > LARGEST_MEAN * spread[j]) cancelling.push(j);
      if (Math.abs(drift) > LARGEST_MEAN * deviation) isSettled = false;
    }
    if (isSettled || pass === MOST_PASSES) return { mean, meanRest, spread, cancelling };
    shift = mean;
  }
}

/** For a mean that came from other rows: the columns that have most of their stored entries near it. */
export function* cancellingColumns(matrix: Sparse, mean: Float64Array): Work<number[]> {
  const { starts, indices, values } = matrix;
  // Each entry near the mean counts for its column, and each other against.
  const votes = new Int32Array(matrix.columns);
  yield* eachRow(matrix, (i) => {
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const j = indices[at];
      votes[j] += NEARNESS * Math.abs(values[at] - mean[j]) < Math.abs(mean[j]) ? 1 : -1;
    }
  });
  const cancelling = [];
  for (let j = 0; j < votes.length; j++) if (votes[j] > 0) cancelling.push(j);
  return cancelling;
}

/** Powers of two that keep each column's squares from overflowing or vanishing. */
function* unitsOf(matrix: Sparse, rootWeights?: Float64Array): Work<Float64Array> {
  const { starts, indices, values } = matrix;
  const largest = new Float64Array(matrix.columns);
  yield* eachRow(matrix, (i) => {
    if (rootWeights?.[i] === 0) return;
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const size = Math.abs(values[at]);
      if (size > largest[indices[at]]) largest[indices[at]] = size;
    }
  });
  return largest.map((size) => (size === 0 || (size > 1e-100 && size < 1e100) ? 1 : normalizingFactor(size)));
}

/** The mean and the mean square of each column of (x − shift)·units. */
function* momentsAbout(matrix: Sparse, shift: Float64Array, units: Float64Array, rootWeights?: Float64Array) {
  const { columns, starts, indices, values } = matrix;
  const origin = shift.map((value, j) => value * units[j]);
  // For each column, three compensated sums over its entries: of weights, distances and squares. Then all rows' weight.
  const totals = new Float64Array(6 * columns + 2);
  const all = 6 * columns;
  yield* eachRow(
    matrix,
    (i) => {
      const weight = rootWeights ? rootWeights[i] ** 2 : 1;
      if (weight === 0) return;
      addCompensated(totals, all, weight);
      for (let at = starts[i]; at < starts[i + 1]; at++) {
        const j = indices[at];
        const distance = values[at] * units[j] - origin[j];
        addCompensated(totals, 6 * j, weight);
        addCompensated(totals, 6 * j + 2, weight * distance);
        addCompensated(totals, 6 * j + 4, weight * distance * distance);
      }
    },
    8,
  );
  const count = compensatedSum(totals, all);
  // Part by part, so that it is exactly 0 for a full column.
  const absent = vectorOf(
    columns,
    (j) => totals[all] - totals[6 * j] + (totals[all + 1] - totals[6 * j + 1]),
  );
  return {
    offset: origin.map((value, j) => (compensatedSum(totals, 6 * j + 2) - absent[j] * value) / count),
    squares: origin.map((value, j) => (compensatedSum(totals, 6 * j + 4) + absent[j] * value ** 2) / count),
  };
}
