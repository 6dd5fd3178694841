import { PRODUCT_ROOM } from '../dense/kernels/layout.js';
import { borrowWorkspace, returnWorkspace, type Workspace } from '../dense/kernels/workspace.js';
import { packedSize, Sweep } from '../dense/sweep.js';
import { MAX_MODEL_SIZE, requireAtMost } from '../limits.js';

/** Packed matrices of side k + 1 in a workspace, where one call of a kernel adds one to another. A place is a heap index. */
export class Triangles {
  readonly heap: Float64Array;
  /** The distance between neighbours. */
  readonly size: number;
  private readonly workspace: Workspace;
  /** The numbers 1 and −1 lie before the first place. */
  private next = PRODUCT_ROOM + 2;

  /** Room for `count` of them, and for two sweeps. */
  constructor(
    private readonly side: number,
    count: number,
  ) {
    this.size = (packedSize(side) + 1) & ~1;
    const room = count * this.size + 2 * Sweep.room(side + 1);
    requireAtMost(room, MAX_MODEL_SIZE, 'The size of the sums for missing values', 'Keep fewer components.');
    this.workspace = borrowWorkspace(this.next + room);
    this.heap = this.workspace.heap.fill(0, this.next, this.next + room);
    this.heap.set([1, -1], PRODUCT_ROOM);
  }

  /** The first of `count` places. */
  take(count: number): number {
    return (this.next += count * this.size) - count * this.size;
  }

  sweep(side: number): Sweep {
    const offset = this.next;
    this.next += Sweep.room(this.side + 1) & ~1;
    return new Sweep(side, this.workspace, offset);
  }

  clear(place: number, count = 1): void {
    this.heap.fill(0, place, place + count * this.size);
  }

  add(target: number, term: number, subtracts = false): void {
    this.workspace.kernels.subtractMultiples(PRODUCT_ROOM + +!subtracts, term, target, 0, 1, this.size);
  }

  release(): void {
    returnWorkspace(this.workspace);
  }
}
