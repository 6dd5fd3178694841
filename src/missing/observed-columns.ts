// Each column's mean and spread over the cells that it has.
import type { Labels } from '../data/table.js';
import type { Matrix } from '../dense/matrix.js';
import { shouldYield } from '../dense/pace.js';
import { normalizingFactor } from '../dense/runs.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { describe, PCAError } from '../errors.js';
import type { Spreads } from '../sources/spreads.js';

export interface ObservedColumns extends Spreads {
  /** The sum of the weights of each column's cells. */
  readonly counts: Float64Array;
}

/** NaN marks a missing cell. A column that has none but those is refused. */
export function* observedColumns(x: Matrix, labels: Labels, weights?: Float64Array): Work<ObservedColumns> {
  const { columns } = x;
  const [counts, reach, sums, squares] = Array.from({ length: 4 }, () => new Float64Array(columns));
  // Sums are of distances from a cell of the column, so a large mean costs no digits and a constant stays exact.
  const origin = new Float64Array(columns);
  const gain = weights ? normalizingFactor(largestMagnitude(weights)) : 1;
  yield* eachRow(x, weights, (data, at, weight) => {
    for (let j = 0; j < columns; j++, at++) {
      if (Number.isNaN(data[at])) continue;
      if (counts[j] === 0) origin[j] = data[at];
      const distance = data[at] - origin[j];
      counts[j] += weight;
      sums[j] += gain * weight * distance;
      if (Math.abs(distance) > reach[j]) reach[j] = Math.abs(distance);
    }
  });
  const empty = counts.indexOf(0);
  if (empty >= 0) throw emptyColumn(empty, labels, !!weights);
  const mean = origin.map((value, j) => value + sums[j] / (gain * counts[j]));
  if (!Number.isFinite(largestMagnitude(mean)))
    throw new PCAError('OUT_OF_RANGE', "A column's sum overflows float64. Rescale the data.");

  const factors = reach.map(normalizingFactor);
  yield* eachRow(x, weights, (data, at, weight) => {
    for (let j = 0; j < columns; j++, at++) {
      const distance = (data[at] - mean[j]) * factors[j];
      if (!Number.isNaN(distance)) squares[j] += gain * weight * distance * distance;
    }
  });
  const spread = squares.map((total, j) => Math.sqrt(total / (gain * counts[j])) / factors[j]);
  return { mean, spread, counts };
}

function* eachRow(
  { rows, columns, data }: Matrix,
  weights: Float64Array | undefined,
  visit: (data: Float64Array, start: number, weight: number) => void,
): Work<void> {
  for (let i = 0; i < rows; i++) {
    if (weights?.[i] !== 0) visit(data, i * columns, weights?.[i] ?? 1);
    if (shouldYield(4 * columns)) yield;
  }
}

function emptyColumn(column: number, { featureNames }: Labels, isWeighted: boolean): PCAError {
  const name = featureNames ? ` (${describe(featureNames[column])})` : '';
  return new PCAError(
    'INVALID_INPUT',
    `Column ${column}${name} is missing in every row${isWeighted ? ' that has weight' : ''}. Leave it out.`,
  );
}
