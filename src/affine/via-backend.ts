// Large plain data, sent through a fast CPU backend a block of rows at a time.
import * as tf from '@tensorflow/tfjs-core';
import { float32Storage, type Floats, type HostTable } from '../data/table.js';
import type { Matrix } from '../dense/matrix.js';
import { largestMagnitude } from '../dense/vector.js';
import { hasFastCpuBackend, valuesOf } from '../engine/device.js';
import { PCAError } from '../errors.js';
import { addRepeated } from './on-host.js';
import type { Stage } from './stage.js';

const BLOCK_SIZE = 2 ** 19;

/** Smaller products, and thinner ones, cost less than moving their rows to a backend. */
const FEWEST_PRODUCTS = 1e7;
const THINNEST_FACTOR = 8;

export function isBackendFaster(stages: readonly Stage[], rows: number): boolean {
  const isWorthMoving = (factor: Matrix) =>
    Math.min(rows, factor.rows, factor.columns) >= THINNEST_FACTOR &&
    rows * factor.data.length >= FEWEST_PRODUCTS;
  return stages.some(({ factors }) => factors.some(isWorthMoving)) && hasFastCpuBackend();
}

/** Stages cut in three. The ends stay in float64 on the host, so that a large mean costs no digits. */
export interface Division {
  readonly shift?: Float64Array;
  readonly middle: readonly Stage[];
  readonly offset?: Float64Array;
}

/** Float32 storage has no digits to lose, and goes to the backend as it is. */
export function divide(stages: readonly Stage[], table: HostTable): Division {
  if (float32Storage(table)) return { middle: stages };
  const last = stages.length - 1;
  const middle = stages.map((stage, i) => ({
    ...stage,
    shift: i === 0 ? undefined : stage.shift,
    offset: i === last ? undefined : stage.offset,
  }));
  return { shift: stages[0].shift, middle, offset: stages[last].offset };
}

/** `map` applies the middle stages. False if anything is amiss, which float64 can then mend or report. */
export function mapViaBackend(
  table: HostTable,
  { shift, middle, offset }: Division,
  map: (rows: tf.Tensor) => tf.Tensor,
  write: (values: Floats, row: number) => void,
): boolean {
  if (!middle.every(isWellScaled)) return false;
  const { columns } = table;
  const step = Math.max(
    64,
    Math.floor(BLOCK_SIZE / Math.max(columns, ...middle.map((stage) => stage.outputs))),
  );
  const storage = float32Storage(table);
  const buffer = new Float32Array(storage ? 0 : Math.min(step, table.rows) * columns);
  for (let row = 0; row < table.rows; row += step) {
    const rows = Math.min(step, table.rows - row);
    const block =
      storage?.subarray(row * columns, (row + rows) * columns) ?? buffer.subarray(0, rows * columns);
    if (!storage) table.read({ row, column: 0, rows, columns }, block, shift);
    let values;
    try {
      values = valuesOf(() => map(tf.tensor2d(block, [rows, columns])));
    } catch (error) {
      if (error instanceof PCAError) return false;
      throw error;
    }
    const largest = largestMagnitude(values);
    if (!(largest > 1e-12 && largest < 1e30)) return false;
    write(offset ? addRepeated(new Float64Array(values), offset) : values, row);
  }
  return true;
}

/** Whether no column, going in or coming out, is on a scale at which float32 loses digits. */
function isWellScaled({ factors, diagonal }: Stage): boolean {
  const gains = factors.flatMap(largestInLines).concat(diagonal?.map(Math.abs) ?? []);
  return gains.every((vector) => vector.every((gain) => gain === 0 || (gain > 1e-30 && gain < 1e12)));
}

function largestInLines({ rows, columns, data }: Matrix): Float64Array[] {
  const [byRow, byColumn] = [new Float64Array(rows), new Float64Array(columns)];
  for (let i = 0, at = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++, at++) {
      const magnitude = Math.abs(data[at]);
      if (magnitude > byRow[i]) byRow[i] = magnitude;
      if (magnitude > byColumn[j]) byColumn[j] = magnitude;
    }
  }
  return [byRow, byColumn];
}
