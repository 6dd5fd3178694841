import { type Block, blockOf, copyBlock, flip } from '../dense/block.js';
import { addMatrix, columnSquares } from '../dense/columns.js';
import { PRODUCT_ROOM } from '../dense/kernels/layout.js';
import { borrowWorkspace, returnWorkspace, type Workspace } from '../dense/kernels/workspace.js';
import { type Matrix, rowRange, zeros } from '../dense/matrix.js';
import { addProduct } from '../dense/multiply.js';
import type { Random } from '../dense/random.js';
import { scale } from '../dense/runs.js';
import { vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';

/** A vector that projection leaves with less of its length has had its rounding magnified, and is projected again. */
const LEAST_REMAINDER = 1 / 64;

/** The columns that are rotated at a time, which is all the room that a restart needs. */
const BAND = 1536;

/** Orthonormal rows that grow a block at a time. They stay in a workspace, so no step copies them. */
export class LanczosBasis {
  /** The rows whose images have been taken. The next block follows them. */
  count = 0;
  /** By how much the rows may fail to be orthogonal. */
  allowedLoss = 0;
  private readonly workspace: Workspace;
  private readonly rows: Matrix;
  /** What the last images have outside the rows, as columns, which is the layout that products update fastest. */
  private readonly residuals: Matrix;
  /** A sum of the rows with random signs. One product with it shows how far a vector leans towards them all. */
  private readonly probe: Matrix;
  /** Whether the block before the next one still leans towards earlier rows, and so would pass that on. */
  private isTainted = false;
  /** The first row that the next block's images overlap by more than rounding. */
  private firstCoupled = 0;

  constructor(
    capacity: number,
    private readonly width: number,
    private readonly size: number,
    private readonly random: Random,
  ) {
    this.workspace = borrowWorkspace(PRODUCT_ROOM + (capacity + 2 * width + 2) * size + 32);
    this.rows = this.workspace.hold(capacity + width, size);
    this.residuals = this.workspace.hold(size, width);
    this.probe = this.workspace.hold(1, size);
    this.probe.data.fill(0);
  }

  /** A view of the block whose images are wanted next. */
  get next(): Matrix {
    return rowRange(this.rows, this.count, this.count + this.width);
  }

  /** Makes the next block a random one. */
  *seed(): Work<void> {
    this.next.data.set(vectorOf(this.width * this.size, this.random));
    this.orthonormalizeNext(new Float64Array(this.width));
    yield* this.settleNext();
  }

  /**
   * Takes the next block's images, and makes what is new in them the block after it. Gives a column of `inside` for each
   * image, its inner products with the rows so far, and a row of `outside`, those with the new block.
   */
  *extend(images: Matrix): Work<{ inside: Matrix; outside: Matrix }> {
    const { width } = this;
    const residuals = blockOf(this.residuals);
    this.addToProbe(this.count, width);
    this.count += width;
    const next = flip(this.block(this.count, width));
    const inside = zeros(this.count, width);
    copyBlock(residuals, flip(blockOf(images)));
    yield* this.project(residuals, this.firstCoupled, inside);
    this.firstCoupled = this.count - width;
    const lengths = columnSquares(this.residuals).map(Math.sqrt);
    // In exact arithmetic that would do. Rounding grows from step to step, until two passes over all rows remove it (Simon).
    const overlaps = zeros(1, width);
    yield* addProduct(blockOf(overlaps), blockOf(this.probe), residuals);
    const leans = lengths.some((length, i) => !(Math.abs(overlaps.data[i]) < this.allowedLoss * length));
    if (leans || this.isTainted) yield* this.project(residuals, 0, inside);
    this.isTainted = leans && !this.isTainted;
    copyBlock(next, residuals);
    if (!this.orthonormalizeNext(lengths)) yield* this.settleNext();
    const outside = zeros(width, width);
    yield* addProduct(blockOf(outside), flip(residuals), next);
    return { inside, outside };
  }

  /** Replaces the rows by these combinations of them. The next block stays the same. */
  *restart(rotation: Matrix): Work<void> {
    const { rows, size, count } = this;
    const band = zeros(rotation.rows, BAND);
    for (let column = 0; column < size; column += BAND) {
      const columns = Math.min(BAND, size - column);
      const rotated = blockOf(band, 0, 0, band.rows, columns);
      band.data.fill(0);
      yield* addProduct(rotated, blockOf(rotation), blockOf(rows, 0, column, count, columns));
      copyBlock(blockOf(rows, 0, column, band.rows, columns), rotated);
    }
    rows.data.copyWithin(rotation.rows * size, count * size, (count + this.width) * size);
    [this.count, this.firstCoupled] = [rotation.rows, 0];
    this.probe.data.fill(0);
    this.addToProbe(0, this.count);
  }

  /** A copy of the rows. */
  vectors(): Matrix {
    return { rows: this.count, columns: this.size, data: this.rows.data.slice(0, this.count * this.size) };
  }

  close(): void {
    returnWorkspace(this.workspace);
  }

  private block(first: number, count: number): Block {
    return blockOf(this.rows, first, 0, count);
  }

  private addToProbe(first: number, count: number): void {
    const { heap, kernels } = this.workspace;
    for (let row = first; row < first + count; row++) {
      heap[0] = Math.sign(this.random());
      kernels.subtractMultiples(0, this.block(row, 1).offset, blockOf(this.probe).offset, 0, 1, this.size);
    }
  }

  /** Makes a next block of unit vectors orthonormal, and orthogonal to the rows. */
  private *settleNext(): Work<void> {
    const { count, width } = this;
    do yield* this.project(flip(this.block(count, width)), 0, zeros(count, width));
    while (!this.orthonormalizeNext(new Float64Array(width).fill(1)));
  }

  /** Takes the rows from `first` on out of the target's columns, and adds their weights to `inside`. */
  private *project(target: Block, first: number, inside: Matrix): Work<void> {
    const earlier = this.block(first, this.count - first);
    const weights = zeros(earlier.rows, this.width);
    yield* addProduct(blockOf(weights), earlier, target);
    yield* addProduct(target, flip(earlier), blockOf(weights), -1);
    addMatrix(rowRange(inside, first, this.count), weights);
  }

  /**
   * Gram–Schmidt within the next block. Unlike Cholesky QR it keeps a small remainder, which the residuals depend on.
   * False if a row kept too little of its length in `lengths`.
   */
  private orthonormalizeNext(lengths: Float64Array): boolean {
    const { heap, kernels } = this.workspace;
    const { size, count, width } = this;
    let isSafe = true;
    for (let i = 0; i < width; i++) {
      const { offset } = this.block(count + i, 1);
      let length = this.lengthOf(count + i);
      if (!(length > LEAST_REMAINDER * lengths[i])) isSafe = false;
      if (!(length > 0)) {
        heap.set(vectorOf(size, this.random), offset);
        length = this.lengthOf(count + i);
      }
      scale(heap, offset, size, 1 / length);
      kernels.dots(0, offset, offset + size, size, width - i - 1, size);
      kernels.subtractMultiples(0, offset, offset + size, size, width - i - 1, size);
    }
    return isSafe;
  }

  private lengthOf(row: number): number {
    const { heap, kernels } = this.workspace;
    const { offset } = this.block(row, 1);
    kernels.dots(0, offset, offset, 0, 1, this.size);
    return Math.sqrt(heap[0]);
  }
}
