import type { HeldSparse } from '../dense/kernels/kernels.js';
import { LANES } from '../dense/kernels/layout.js';
import { borrowWorkspace, type Workspace } from '../dense/kernels/workspace.js';
import { type Matrix, zeros } from '../dense/matrix.js';
import { shouldYield } from '../dense/pace.js';
import type { Work } from '../dense/work.js';
import type { CenteredSparse } from './centered.js';
import { heldSize, hold } from './held.js';
import { columnLengths, runEnd } from './matrix.js';

/**
 * A column with more entries than a run has rows is summed one run at a time, which bounds the rounding. A run also has
 * this many entries for each such column, so that setting their sums aside is cheap.
 */
const RUN = { rows: 512, entriesPerColumn: 32 };

/** The rows and entries that go through both kernels at a time, and so stay in cache between them. */
const PIECE = { rows: 512, entries: 2 ** 13 };

/** The heap holds a piece's scores, a strip of vectors, their images, and the rows. */
const SCORES = 0;
const VECTORS = SCORES + LANES * PIECE.rows;

/** V ↦ V·AᵀA. Scores are centred before they are multiplied again, so this is as accurate as with centred dense rows. */
export class SparseOperator {
  private constructor(
    private readonly a: Pick<CenteredSparse, 'rows' | 'starts' | 'byColumn'>,
    private readonly held: HeldSparse,
    private readonly workspace: Workspace,
    private readonly stripSize: number,
    private readonly longColumns: Int32Array,
  ) {}

  static *of(a: CenteredSparse): Work<SparseOperator> {
    const stripSize = LANES * (a.columns + 1);
    const position = VECTORS + 2 * stripSize;
    const workspace = borrowWorkspace(position + heldSize(a.starts[a.rows], a.rows));
    const lengths = columnLengths(a);
    // The last is the column that `hold` adds.
    const longColumns = new Int32Array(a.columns + 1)
      .map((_, j) => j)
      .filter((j) => !(lengths[j] <= RUN.rows));
    return new SparseOperator(a, yield* hold(a, workspace.heap, position), workspace, stripSize, longColumns);
  }

  *apply(vectors: Matrix): Work<Matrix> {
    const images = zeros(vectors.rows, vectors.columns);
    for (let first = 0; first < vectors.rows; first += LANES) {
      const count = Math.min(LANES, vectors.rows - first);
      if (count < LANES) this.workspace.heap.fill(0, VECTORS, VECTORS + this.stripSize);
      for (let c = 0; c < count; c += 2) this.interleave(vectors, first, c, Math.min(c + 1, count - 1));
      yield* this.multiplyStrip();
      for (let c = 0; c < count; c += 2) this.separate(images, first, c, Math.min(c + 1, count - 1));
    }
    return images;
  }

  /** Puts two vectors in their lanes, each followed by minus its product with the mean. */
  private interleave({ columns: size, data }: Matrix, first: number, lane: number, other: number): void {
    const { heap } = this.workspace;
    const { byColumn } = this.a;
    let [sum, otherSum, to] = [0, 0, VECTORS];
    for (let j = 0, p = (first + lane) * size, q = (first + other) * size; j < size; j++, to += LANES) {
      sum += byColumn[j] * (heap[to + lane] = data[p + j]);
      otherSum += byColumn[j] * (heap[to + other] = data[q + j]);
    }
    heap[to + lane] = -sum;
    heap[to + other] = -otherSum;
  }

  private *multiplyStrip(): Work<void> {
    const { a, held, stripSize, longColumns } = this;
    const { heap, kernels } = this.workspace;
    const images = VECTORS + stripSize;
    const totals = new Float64Array(LANES * longColumns.length);
    heap.fill(0, images, images + stripSize);
    for (let row = 0; row < a.rows;) {
      const end = runEnd(a.starts, row, RUN.entriesPerColumn * longColumns.length, RUN.rows);
      for (let next; row < end; row = next) {
        next = Math.min(end, row + PIECE.rows, runEnd(a.starts, row, PIECE.entries, 1));
        kernels.sparseScores(SCORES, VECTORS, LANES, LANES, held, row, next);
        kernels.addSparseImages(images, SCORES, held, row, next);
        if (shouldYield(LANES * (a.starts[next] - a.starts[row] + next - row))) yield;
      }
      this.gather(totals, row === a.rows);
    }
  }

  /** Adds a run's sums of the long columns to their totals. Their images then start from 0, or at last get the totals. */
  private gather(totals: Float64Array, isLast: boolean): void {
    const { longColumns } = this;
    const { heap } = this.workspace;
    for (let i = 0, to = 0; i < longColumns.length; i++) {
      const first = VECTORS + this.stripSize + LANES * longColumns[i];
      for (let at = first; at < first + LANES; at++, to++) {
        totals[to] += heap[at];
        heap[at] = isLast ? totals[to] : 0;
      }
    }
  }

  /** Takes two images from their lanes, less the mean times the sum of their scores. */
  private separate({ columns: size, data }: Matrix, first: number, lane: number, other: number): void {
    const { heap } = this.workspace;
    const { byColumn } = this.a;
    let from = VECTORS + this.stripSize;
    const [sum, otherSum] = [heap[from + LANES * size + lane], heap[from + LANES * size + other]];
    for (let j = 0, p = (first + lane) * size, q = (first + other) * size; j < size; j++, from += LANES) {
      data[p + j] = heap[from + lane] - byColumn[j] * sum;
      data[q + j] = heap[from + other] - byColumn[j] * otherSum;
    }
  }
}
