// `missing: 'drop'`: a fit learns from the rows that lack no cell.
import { nonNegative, readVector } from '../data/options.js';
import { type Samples, samplesOf } from '../data/samples.js';
import { float32Storage, type Table } from '../data/table.js';
import type { Vector } from '../data/types.js';
import { onHost } from '../engine/choose-engine.js';
import { PCAError } from '../errors.js';
import type { Task } from '../task.js';
import { copyOfRows, countHoles, rowsWhere, weightsOf } from './holes.js';

export interface WeightedRows {
  readonly table: Table;
  readonly weights?: Float64Array;
}

/** The rows that lack no cell, with their weights. If that is all of them, the table itself. */
export async function completeRows(given: WeightedRows, task: Task): Promise<WeightedRows> {
  if (given.table.kind === 'tensor' && given.table.tensor.dtype === 'int32') return given;
  const table = await onHost(given.table, task);
  const kept = rowsWhere(await task.run(countHoles(table)), (count) => count === 0);
  if (kept.length === table.rows) return given;
  const storage = new (float32Storage(table) ? Float32Array : Float64Array)(kept.length * table.columns);
  return { table: await task.run(copyOfRows(table, kept, storage)), weights: weightsOf(kept, given.weights) };
}

export async function completeSamples(all: Table, given: Vector | undefined, task: Task): Promise<Samples> {
  const checked = given && readVector('weights', given, all.rows, nonNegative);
  const { table, weights } = await completeRows({ table: all, weights: checked }, task);
  requireCompleteRows(table.rows, all.rows);
  return samplesOf(table, weights);
}

export function requireCompleteRows(kept: number, rows: number): void {
  if (kept >= 2 || kept === rows) return;
  throw new PCAError(
    'INVALID_SHAPE',
    `missing: 'drop' leaves ${kept} of the ${rows} rows, but a fit needs 2. ` +
      "Leave out the emptiest columns, or pass PCA.fit a matrix with missing: 'estimate'.",
  );
}
