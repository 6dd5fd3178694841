// Centred sparse rows inside a workspace, where the kernels reach them.
import type { HeldSparse } from '../dense/kernels/kernels.js';
import type { Work } from '../dense/work.js';
import type { CenteredSparse } from './centered.js';
import { eachRow } from './matrix.js';

/** How much of a heap so many entries in so many rows take. */
export function heldSize(entries: number, rows: number): number {
  return Math.ceil(1.5 * (entries + rows) + rows / 2) + 2;
}

/**
 * Copies the rows into the heap from `position` on, with `byRow` as one more column. A vector whose last entry is minus
 * its product with `byColumn` then gets centred scores.
 */
export function* hold(a: CenteredSparse, heap: Float64Array, position: number): Work<HeldSparse> {
  const { rows, starts, indices, values } = a;
  const entries = starts[rows] - starts[0] + rows;
  const held = { values: position, indices: position + entries, starts: position + Math.ceil(1.5 * entries) };
  const heldIndices = new Int32Array(heap.buffer, 8 * held.indices, entries);
  const heldStarts = new Int32Array(heap.buffer, 8 * held.starts, rows + 1);
  heldStarts[0] = 0;
  yield* eachRow(a, (i) => {
    let to = heldStarts[i];
    for (let at = starts[i], end = starts[i + 1]; at < end; at++, to++) {
      heldIndices[to] = indices[at];
      heap[position + to] = values[at];
    }
    heldIndices[to] = a.columns;
    heap[position + to] = a.byRow[i];
    heldStarts[i + 1] = to + 1;
  });
  return held;
}
