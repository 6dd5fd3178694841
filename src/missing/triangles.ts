import type { HeldSparse } from '../dense/kernels/kernels.js';
import { LANES, PRODUCT_ROOM } from '../dense/kernels/layout.js';
import { borrowWorkspace, returnWorkspace, type Workspace } from '../dense/kernels/workspace.js';
import { packedSize, Sweep } from '../dense/sweep.js';
import { MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import type { Sparse } from '../sparse/matrix.js';
import { type BlockShape, mostListed } from './pattern.js';

/** The terms are summed in bands of about this many numbers, which stay in the first-level cache. */
const BAND_SIZE = 2 ** 11;

/** Packed matrices of side k + 1 in a workspace, where the kernels add them up. A place is a heap index. */
export class Triangles {
  readonly heap: Float64Array;
  /** The distance between neighbours. */
  readonly size: number;
  private readonly workspace: Workspace;
  /** Room for the entries of a block's pattern, or of its transpose. */
  private readonly held: HeldSparse;
  /** The number −1 lies before the first place. */
  private next = PRODUCT_ROOM + LANES;

  /** Room for `count` of them and for two sweeps, for blocks of so many rows and columns. */
  constructor(
    private readonly side: number,
    count: number,
    { rows, columns }: BlockShape,
  ) {
    this.size = LANES * Math.ceil(packedSize(side) / LANES);
    const room = count * this.size + 2 * Sweep.room(side);
    requireAtMost(room, MAX_MODEL_SIZE, 'The size of the sums for missing values', 'Keep fewer components.');
    const [values, entries] = [this.next + room, mostListed(rows, columns)];
    this.held = { values, indices: values + entries, starts: values + 2 * entries };
    this.workspace = borrowWorkspace(this.held.starts + Math.max(rows, columns) + 1);
    this.heap = this.workspace.heap.fill(0, this.next, values);
    this.heap[PRODUCT_ROOM] = -1;
  }

  /** The first of `count` places. */
  take(count: number): number {
    return (this.next += count * this.size) - count * this.size;
  }

  sweep(side: number): Sweep {
    const offset = this.next;
    this.next += Sweep.room(this.side);
    return new Sweep(side, this.workspace, offset);
  }

  clear(place: number, count = 1): void {
    this.heap.fill(0, place, place + count * this.size);
  }

  /** Adds `count` neighbours to as many others. */
  add(target: number, term: number, count = 1): void {
    this.workspace.kernels.subtractMultiples(PRODUCT_ROOM, term, target, 0, 1, count * this.size);
  }

  /** Writes one sum for each row of `weights`, whose columns stand for the triangles from `terms` on. */
  combine(target: number, weights: Sparse, terms: number): void {
    const { heap, held, size } = this;
    heap.set(weights.values, held.values);
    new Int32Array(heap.buffer, 8 * held.indices).set(weights.indices);
    new Int32Array(heap.buffer, 8 * held.starts).set(weights.starts);
    const band = LANES * Math.ceil(BAND_SIZE / LANES / weights.columns);
    for (let at = 0; at < size; at += band)
      this.workspace.kernels.sparseScores(
        target + at,
        terms + at,
        Math.min(band, size - at),
        size,
        held,
        0,
        weights.rows,
      );
  }

  release(): void {
    returnWorkspace(this.workspace);
  }
}
