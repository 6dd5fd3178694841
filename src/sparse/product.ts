import { SPARSE_STRIP } from '../dense/kernels/layout.js';
import { borrowWorkspace, returnWorkspace } from '../dense/kernels/workspace.js';
import type { Matrix } from '../dense/matrix.js';
import { combineRows } from '../dense/vector-products.js';
import type { Work } from '../dense/work.js';
import { type CenteredSparse, centeredRange } from './centered.js';
import { heldSize, hold } from './held.js';
import { runEnd } from './matrix.js';

/** The numbers in a block of results, and the entries that go into one. */
const BLOCK_SIZE = 2 ** 16;

/** Calls `use` with each block of rows of a·factor. A block lasts only until that work is done. */
export function* eachProductBlock(
  a: CenteredSparse,
  factor: Matrix,
  use: (block: Matrix, first: number) => Work<void> | void,
  fewestRows = 1,
): Work<void> {
  const { columns: width, data } = factor;
  const mostRows = Math.min(a.rows, Math.max(fewestRows, Math.ceil(BLOCK_SIZE / width)));
  const mostEntries = Math.min(a.starts[a.rows], BLOCK_SIZE + fewestRows * a.columns);
  // The kernel may read and write to the end of a strip.
  const scores = data.length + width + SPARSE_STRIP;
  const position = scores + mostRows * width + SPARSE_STRIP;
  const workspace = borrowWorkspace(position + heldSize(mostEntries, mostRows));
  const { heap, kernels } = workspace;
  heap.set(data);
  heap.set(
    combineRows(a.byColumn, factor).map((value) => -value),
    data.length,
  );
  for (let row = 0, end; row < a.rows; row = end) {
    end = Math.min(row + mostRows, runEnd(a.starts, row, BLOCK_SIZE, fewestRows));
    const rows = centeredRange(a, row, end);
    kernels.sparseScores(scores, 0, width, yield* hold(rows, heap, position), 0, rows.rows);
    const block = {
      rows: rows.rows,
      columns: width,
      data: heap.subarray(scores, scores + rows.rows * width),
    };
    const work = use(block, row);
    if (work) yield* work;
    yield;
  }
  returnWorkspace(workspace);
}
