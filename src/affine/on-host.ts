// Stages applied to plain data, a block of rows at a time.
import { applyFrame } from '../data/frame.js';
import { type HostTable, requireFinite } from '../data/table.js';
import type { Matrix } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { finish } from '../dense/work.js';
import type { Stage } from './stage.js';

const BLOCK_SIZE = 2 ** 18;
const FEWEST_BLOCK_ROWS = 64;

/** Calls `use` with each block of checked rows, which it may overwrite. */
export function forEachBlock(
  table: HostTable,
  widest: number,
  use: (block: Matrix, row: number) => void,
): void {
  const { columns } = table;
  const step = Math.min(table.rows, Math.max(FEWEST_BLOCK_ROWS, Math.floor(BLOCK_SIZE / widest)));
  const buffer = new Float64Array(step * columns);
  for (let row = 0; row < table.rows; row += step) {
    const rows = Math.min(step, table.rows - row);
    const region = { row, column: 0, rows, columns };
    const data = rows === step ? buffer : buffer.subarray(0, rows * columns);
    table.read(region, data);
    requireFinite(data, region, table);
    use({ rows, columns, data }, row);
  }
}

/** Overwrites the block. */
export function applyStages(block: Matrix, stages: readonly Stage[]): Matrix {
  let x = block;
  for (const { shift, factors, diagonal, offset } of stages) {
    applyFrame(x.data, { shift });
    let y = x;
    for (const factor of factors) y = finish(multiply(y, factor));
    if (diagonal) applyFrame(x.data, { factor: diagonal });
    if (diagonal && y !== x) addRepeated(y.data, x.data);
    if (offset) addRepeated(y.data, offset);
    x = y;
  }
  return x;
}

/** Adds `terms` to each run of that length, in place. */
export function addRepeated(target: Float64Array, terms: Float64Array): Float64Array {
  for (let at = 0; at < target.length; at += terms.length) {
    for (let j = 0; j < terms.length; j++) target[at + j] += terms[j];
  }
  return target;
}
