import { largestMagnitude, sum } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import { nonNegative, readVector } from './options.js';
import type { Table } from './table.js';
import type { Vector } from './types.js';

/** The rows that a fit learns from. They can be read any number of times. */
export interface Samples {
  readonly rows: number;
  readonly columns: number;
  readonly epsilon: number;
  readonly featureNames?: readonly string[];
  /** The sum of the weights: the n of n − ddof. */
  readonly count: number;
  /** The square roots of the weights, scaled so that the weights average 1. */
  readonly rootWeights?: Float64Array;
  /** All the rows, when they are in memory together. */
  readonly table?: Table;
  /** Otherwise, the first few. */
  readonly first?: Table;
  /** The rows in order, one table at a time. */
  batches(): Iterable<Table> | AsyncIterable<Table>;
}

export function samplesOf(table: Table, weights?: Vector): Samples {
  const { rows, columns, epsilon, featureNames } = table;
  return weighted(
    { rows, columns, epsilon, featureNames, count: rows, table, batches: () => [table] },
    weights,
  );
}

export function weighted<S extends Pick<Samples, 'rows' | 'count' | 'rootWeights'>>(
  samples: S,
  weights?: Vector,
): S {
  if (!weights) return samples;
  const { rows } = samples;
  const checked = readVector('weights', weights, rows, nonNegative);
  const count = sum(checked);
  if (!Number.isFinite(count)) {
    throw new PCAError(
      'OUT_OF_RANGE',
      `The sum of weights as large as ${largestMagnitude(checked)} overflows.`,
    );
  }
  return { ...samples, count, rootWeights: checked.map((weight) => Math.sqrt((weight / count) * rows)) };
}

/**
 * The share of ddof by which the count must exceed it. Weights that are meant to sum to ddof miss it by their rounding,
 * which nears this in a long float32 sum, and the variances would be divided by that rounding.
 */
const DDOF_MARGIN = 1e-4;

/** Refuses samples from which no variance can be estimated. */
export function requireEnough(
  { rows, columns, count }: Pick<Samples, 'rows' | 'columns' | 'count'>,
  ddof: number,
) {
  if (rows < 2 || columns < 1) {
    throw new PCAError(
      'INVALID_SHAPE',
      `A fit needs a shape of at least [2, 1], that is 2 rows and 1 column, but got [${rows}, ${columns}].`,
    );
  }
  if (count - ddof <= DDOF_MARGIN * ddof) {
    const advice = count > 0 ? 'Pass ddof: 0.' : 'Give some row a weight above 0.';
    const margin = count > ddof ? ` by more than ${100 * DDOF_MARGIN}%, since less may be only rounding` : '';
    throw new PCAError(
      'INVALID_OPTION',
      `The rows count for ${count} in all, which must exceed ddof (${ddof})${margin}. ${advice}`,
    );
  }
}
