// Large plain data, sent through tfjs-node a block of rows at a time. A GPU cannot be read without waiting, and wasm is
// too little faster than float64 to be worth the lost digits.
import * as tf from '@tensorflow/tfjs-core';
import { float32Storage, type Floats, type HostTable } from '../data/table.js';
import { addToRows } from '../dense/columns.js';
import type { Matrix } from '../dense/matrix.js';
import type { Work } from '../dense/work.js';
import { hasNativeBackend } from '../engine/product-precision.js';
import { PCAError } from '../errors.js';
import type { Stage } from './stage.js';

const BLOCK_SIZE = 2 ** 20;

/** A result of up to this many numbers may be made in one piece, which for a moment takes its memory twice. */
const LARGEST_WHOLE_RESULT = 2 ** 24;

/** Making arrays of a block's results takes longer than its product, so the work may pause after this many. */
const WRITTEN_AT_ONCE = 2 ** 15;

/** Less work than this does not repay the upload of the factors. */
const FEWEST_PRODUCTS = 1e7;

/** With fewer products for each number that goes in or comes out, moving the numbers costs what the backend saves. */
const FEWEST_PRODUCTS_PER_NUMBER = 16;

export function isBackendFaster(stages: readonly Stage[], rows: number): boolean {
  const isWorthMoving = ({ rows: inputs, columns: outputs }: Matrix) => {
    const moved = rows * (inputs + outputs) + inputs * outputs;
    return rows * inputs * outputs >= Math.max(FEWEST_PRODUCTS, FEWEST_PRODUCTS_PER_NUMBER * moved);
  };
  return stages.some(({ factors }) => factors.some(isWorthMoving)) && hasNativeBackend();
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
export function* mapViaBackend(
  table: HostTable,
  { shift, middle, offset }: Division,
  map: (rows: tf.Tensor) => tf.Tensor,
  write: (values: Floats, row: number) => void,
): Work<boolean> {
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
    const values = mapWithinRange(() => map(tf.tensor2d(block, [rows, columns])));
    if (!values) return false;
    const outputs = values.length / rows;
    const run = Math.ceil(WRITTEN_AT_ONCE / outputs);
    for (let i = 0; i < rows; i += run) {
      yield;
      const part = values.subarray(i * outputs, (i + run) * outputs);
      write(offset ? plusOffset(part, offset) : part, row + i);
    }
  }
  return true;
}

/** Whether the rows grow into a result that is best read back whole. Most of their time goes to getting fresh memory. */
export function isBestMappedWhole(table: HostTable, outputs: number): boolean {
  return !!float32Storage(table) && outputs > table.columns && table.rows * outputs <= LARGEST_WHOLE_RESULT;
}

/** {@link mapViaBackend} for such rows. It gives the array that was read back, or nothing if anything is amiss. */
export function mapWhole(table: HostTable, map: (rows: tf.Tensor) => tf.Tensor): Float32Array | undefined {
  const values = mapWithinRange(() => map(tf.tensor2d(float32Storage(table)!, [table.rows, table.columns])));
  // In a test sandbox, the backend's array is of another realm.
  return values && new Float32Array(values.buffer, values.byteOffset, values.length);
}

/** Nothing if the map fails, or if the sum of its values shows that one is not finite, or that all may be tiny. */
function mapWithinRange(map: () => tf.Tensor): Float32Array | undefined {
  let values: Float32Array | undefined;
  try {
    tf.tidy(() => {
      const mapped = map();
      // The backend sums them many times faster than the host could look at each.
      const size = Math.abs(tf.sum(mapped).dataSync()[0]);
      if (size > 1e-12 && size < Infinity) values = mapped.dataSync<'float32'>();
    });
  } catch (error) {
    if (!(error instanceof PCAError)) throw error;
  }
  return values;
}

function plusOffset(values: Float32Array, offset: Float64Array): Float64Array {
  const sums = {
    rows: values.length / offset.length,
    columns: offset.length,
    data: new Float64Array(values),
  };
  addToRows(sums, offset);
  return sums.data;
}

/** Whether no column, going in or coming out, is on a scale at which float32 loses digits. */
export function isWellScaled({ factors, diagonal }: Stage): boolean {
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
