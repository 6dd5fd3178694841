// Reads two components' scores out of whatever kind of result a transform gives.

import { isPca } from '../analysis/checks.js';
import type { Data } from '../data/types.js';
import { vectorOf } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import { type Model, requireComponents } from './model.js';
import { numbersOf } from '../analysis/readback.js';

export type Pair = readonly [x: number, y: number];

export interface Points {
  /** A number for each row of the data. */
  readonly x: Float64Array;
  readonly y: Float64Array;
  /** The rows whose numbers are finite. */
  readonly rows: readonly number[];
}

export function scoresOf(model: Model, data: Data, components: Pair): Points {
  if (model.nComponents < 2)
    throw new PCAError(
      'INVALID_MODEL',
      'This plot needs 2 components, but the model has 1. Fit it with more.',
    );
  requireComponents(model, components);
  // Later components only cost time, unless they help to fill missing cells.
  const canTruncate = isPca(model) && model.missing !== 'estimate';
  const lean = canTruncate ? model.truncate(Math.max(...components) + 1) : model;
  try {
    const values = numbersOf((lean as { transform(data: Data): unknown }).transform(data));
    const k = lean.nComponents;
    const [x, y] = components.map((index) => vectorOf(values.length / k, (row) => values[row * k + index]));
    return { x, y, rows: finiteRows(x, y) };
  } finally {
    if (lean !== model) lean.dispose();
  }
}

/** Leaves out the rows of NaN that `missing: 'drop'` gives. */
export function finiteRows(x: ArrayLike<number>, y: ArrayLike<number>): number[] {
  const rows = [];
  for (let row = 0; row < x.length; row++)
    if (Number.isFinite(x[row]) && Number.isFinite(y[row])) rows.push(row);
  if (rows.length === 0) throw new PCAError('INVALID_SHAPE', 'The data has no complete row to plot.');
  return rows;
}
