// Stages applied to plain data, a block of rows at a time.
import { readFinite } from '../data/frame.js';
import { overflow, type Results } from '../data/results.js';
import type { HostTable } from '../data/table.js';
import { blockOf } from '../dense/block.js';
import { addMatrix, addToRows, copyOut, shiftAndScale, squaresOf } from '../dense/columns.js';
import { withBlocks, type Workspace } from '../dense/kernels/workspace.js';
import { type Matrix, zeros } from '../dense/matrix.js';
import { addProduct } from '../dense/multiply.js';
import { finish, type Work } from '../dense/work.js';
import type { Stage } from './stage.js';

/** The numbers in a block and in all that is made from it. They stay in the second-level cache. */
const BLOCK_SIZE = 2 ** 15;

/** Each block packs the factors again. Over this many rows that is a small share of the work. */
const EFFICIENT_ROWS = 128;

/** Wide rows make do with fewer, so that their blocks fit in a standard workspace. */
const LARGE_BLOCK_SIZE = 2 ** 19;
const FEWEST_ROWS = 16;

/** Calls `use` with the image of each block of checked rows. An image lasts only for that call. */
export function* mapOnHost(
  table: HostTable,
  stages: readonly Stage[],
  use: (image: Matrix, row: number) => void,
): Work<void> {
  const { columns } = table;
  let width = columns;
  for (const { factors } of stages) for (const factor of factors) width += factor.columns;
  const size = Math.max(BLOCK_SIZE, Math.min(LARGE_BLOCK_SIZE, EFFICIENT_ROWS * width));
  const step = Math.min(table.rows, Math.max(FEWEST_ROWS, 4 * Math.floor(size / width / 4)));
  for (let row = 0; row < table.rows; row += step) {
    withBlocks(step * width, (workspace) => {
      const rows = Math.min(step, table.rows - row);
      const block = readFinite(table, { row, column: 0, rows, columns }, workspace?.hold(rows, columns));
      use(applyStages(block, stages, workspace), row);
    });
    yield;
  }
}

/** Overwrites the block. */
export function applyStages(block: Matrix, stages: readonly Stage[], workspace?: Workspace): Matrix {
  let x = block;
  for (const { shift, factors, diagonal, offset } of stages) {
    shiftAndScale(x, shift, factors.length === 0 ? diagonal : undefined);
    let y = x;
    for (const factor of factors) y = times(y, factor, workspace);
    if (diagonal && y !== x) {
      shiftAndScale(x, undefined, diagonal);
      addMatrix(y, x);
    }
    if (offset) addToRows(y, offset);
    x = y;
  }
  return x;
}

function times(x: Matrix, factor: Matrix, workspace?: Workspace): Matrix {
  const y = workspace?.hold(x.rows, factor.columns) ?? zeros(x.rows, factor.columns);
  if (workspace) y.data.fill(0);
  finish(addProduct(blockOf(y), blockOf(x), blockOf(factor)));
  return y;
}

/** Stores the results of the rows from `row` on, or throws if one overflows their number type. */
export function writeChecked(block: Matrix, row: number, { largest, data, write }: Results): void {
  if (!(Math.sqrt(squaresOf(block)) <= largest)) {
    const bad = block.data.findIndex((value) => !(Math.abs(value) <= largest));
    if (bad >= 0) throw overflow(row + Math.floor(bad / block.columns));
  }
  if (data) copyOut(data, row * block.columns, block);
  else write(block.data, row);
}
