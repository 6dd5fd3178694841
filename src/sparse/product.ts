import { LANES } from '../dense/kernels/layout.js';
import { borrowWorkspace, returnWorkspace, type Workspace } from '../dense/kernels/workspace.js';
import type { Matrix } from '../dense/matrix.js';
import { combineRows } from '../dense/vector-products.js';
import type { Work } from '../dense/work.js';
import { type CenteredSparse, centeredRange } from './centered.js';
import { heldSize, hold } from './held.js';
import { runEnd } from './matrix.js';

/** The numbers in a block of results, and the entries that go into one. */
const BLOCK_SIZE = 2 ** 16;

/** Is given a block of rows and the number of its first. The block lasts only until this work is done. */
export type BlockUser = (block: Matrix, first: number) => Work<void> | void;

/** Products of centred sparse rows with one matrix, which stays in a workspace. It serves one call at a time. */
export class SparseProduct {
  private readonly workspace: Workspace;
  private readonly mostRows: number;
  /** The matrix comes first in the heap, with one more row for the mean. Then come a block's scores, and its entries. */
  private readonly scores: number;
  private readonly entries: number;
  private mean?: Float64Array;

  /** A block may have `fewestRows` rows however long they are. */
  constructor(
    private readonly factor: Matrix,
    private readonly fewestRows = 1,
  ) {
    const { rows, columns: width, data } = factor;
    this.mostRows = Math.max(fewestRows, Math.ceil(BLOCK_SIZE / width));
    // The kernel may read and write to the end of a strip.
    this.scores = data.length + width + LANES;
    this.entries = this.scores + this.mostRows * width + LANES;
    this.workspace = borrowWorkspace(this.entries + heldSize(BLOCK_SIZE + fewestRows * rows, this.mostRows));
    this.workspace.heap.set(data);
  }

  *eachBlock(a: CenteredSparse, use: BlockUser): Work<void> {
    const { factor, scores } = this;
    const { heap, kernels } = this.workspace;
    const { columns } = factor;
    if (this.mean !== a.byColumn) {
      const offsets = combineRows((this.mean = a.byColumn), factor).map((value) => -value);
      heap.set(offsets, factor.data.length);
    }
    for (let row = 0, end; row < a.rows; row = end) {
      end = Math.min(row + this.mostRows, runEnd(a.starts, row, BLOCK_SIZE, this.fewestRows));
      const rows = end - row;
      kernels.sparseScores(
        scores,
        0,
        columns,
        columns,
        yield* hold(centeredRange(a, row, end), heap, this.entries),
        0,
        rows,
      );
      yield* use({ rows, columns, data: heap.subarray(scores, scores + rows * columns) }, row) ?? [];
      yield;
    }
  }

  release(): void {
    returnWorkspace(this.workspace);
  }
}

/** For a matrix that multiplies only once. */
export function* eachProductBlock(
  a: CenteredSparse,
  factor: Matrix,
  use: BlockUser,
  fewestRows?: number,
): Work<void> {
  const product = new SparseProduct(factor, fewestRows);
  yield* product.eachBlock(a, use);
  product.release();
}
