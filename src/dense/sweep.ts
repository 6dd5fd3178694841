// Many small symmetric systems, eight at a time. A packed matrix is its lower triangle, row by row.
import { LANES } from './kernels/layout.js';
import type { Workspace } from './kernels/workspace.js';
import type { Matrix } from './matrix.js';

/** The count of numbers in a triangle, and so also where row `side` of a larger one starts. */
export function packedSize(side: number): number {
  return (side * (side + 1)) >> 1;
}

/** A pivot below this share of its diagonal entry would keep fewer than seven digits. */
const SMALLEST_PIVOT = 1e-9;

/** Runs of an array, of which the first begins at `start` and the others follow `step` apart. */
export interface Strided {
  readonly data: Float64Array;
  readonly start: number;
  readonly step: number;
}

/**
 * Solves and inverts A + ridge·I, for positive semi-definite matrices A, by the sweep operator (Goodnight, 1979). Each
 * system has a lane, and each step is one call of a kernel for all lanes.
 */
export class Sweep {
  /** For each lane, what was added to the diagonal: more than was asked for, if A is singular to working precision. */
  readonly ridge = new Float64Array(LANES);
  /** The largest ratio of a diagonal entry to its pivot. Rounding is magnified by about this much. */
  readonly growth = new Float64Array(LANES);
  readonly logDeterminant = new Float64Array(LANES);
  /** Minus the inverse, packed, with the solution as one more row. Entry e of a lane is at `LANES·e + lane`. */
  readonly table: Float64Array;
  /** The diagonal of A, and the pivots' product since its logarithm was last taken. */
  private readonly diagonal: Float64Array;
  private readonly product = new Float64Array(LANES);

  /** How many entries it takes of a workspace: the table, and the kernel's scratch. */
  static room(side: number): number {
    return LANES * (packedSize(side + 1) + side + 2);
  }

  constructor(
    readonly side: number,
    private readonly workspace: Workspace,
    private readonly offset: number,
  ) {
    this.table = workspace.heap.subarray(offset, offset + Sweep.room(side));
    this.diagonal = new Float64Array(LANES * side);
  }

  /** A lane's right-hand side times its solution. */
  explained(lane: number): number {
    return -this.table[LANES * (packedSize(this.side + 1) - 1) + lane];
  }

  /** Overwrites the right-hand sides `x` with the solutions, for `count` packed matrices `a`, at most one in each lane. */
  solve(a: Strided, x: Strided, count: number, ridge: number): void {
    const { side, table, offset } = this;
    const scratch = offset + LANES * packedSize(side + 1);
    this.ridge.fill(ridge);
    for (let c = 0; c < side;) {
      if (c === 0) this.load(a, x, count);
      if (this.takePivots(c)) this.workspace.kernels.sweep(offset, scratch, side + 1, c++);
      else c = 0;
    }
    for (let lane = 0; lane < count; lane++) {
      this.logDeterminant[lane] += Math.log(this.product[lane]);
      for (let i = 0, from = LANES * packedSize(side) + lane; i < side; i++, from += LANES)
        x.data[x.start + lane * x.step + i] = table[from];
    }
  }

  /** The same for any number of systems, whose right-hand sides begin the rows of `x`. */
  solveAll(a: Strided, { rows, columns: step, data }: Matrix, ridge: number): void {
    for (let row = 0; row < rows; row += LANES) {
      const matrices = { ...a, start: a.start + row * a.step };
      this.solve(matrices, { data, start: row * step, step }, Math.min(LANES, rows - row), ridge);
    }
  }

  /** Spare lanes repeat the last system. */
  private load(a: Strided, x: Strided, count: number): void {
    const { side, table, diagonal, ridge } = this;
    const { data } = a;
    const size = packedSize(side);
    for (let lane = 0; lane < LANES; lane++) {
      const system = Math.min(lane, count - 1);
      let to = lane;
      for (let from = a.start + system * a.step, end = from + size; from < end; from++, to += LANES)
        table[to] = data[from];
      for (let i = 0; i < side; i++, to += LANES) {
        table[to] = x.data[x.start + system * x.step + i];
        const at = LANES * (packedSize(i + 1) - 1) + lane;
        table[at] = (diagonal[LANES * i + lane] = table[at]) + ridge[lane];
      }
      table[to] = 0;
      this.growth[lane] = this.product[lane] = 1;
      this.logDeterminant[lane] = 0;
    }
  }

  /** False if a pivot is too small. Its lane then has a larger ridge, with which to start again. */
  private takePivots(c: number): boolean {
    const { table, ridge, growth, product } = this;
    let areSound = true;
    for (let lane = 0, at = LANES * (packedSize(c + 1) - 1); lane < LANES; lane++, at++) {
      const pivot = table[at];
      const diagonal = this.diagonal[LANES * c + lane];
      if (pivot < SMALLEST_PIVOT * diagonal) {
        ridge[lane] = 2 * Math.max(ridge[lane], SMALLEST_PIVOT * diagonal);
        areSound = false;
      }
      if (diagonal > growth[lane] * pivot) growth[lane] = diagonal / pivot;
      product[lane] *= pivot;
      if (product[lane] < 1e-100 || product[lane] > 1e100) {
        this.logDeterminant[lane] += Math.log(product[lane]);
        product[lane] = 1;
      }
    }
    return areSound;
  }
}
