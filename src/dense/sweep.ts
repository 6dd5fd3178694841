// Many small symmetric systems, one after another. A packed matrix is its lower triangle, row by row.
import type { Workspace } from './kernels/workspace.js';

/** The count of numbers in a triangle, and so also where row `side` of a larger one starts. */
export function packedSize(side: number): number {
  return (side * (side + 1)) >> 1;
}

/** A pivot below this share of its diagonal entry would keep fewer than seven digits. */
const SMALLEST_PIVOT = 1e-9;

/**
 * Solves and inverts A + ridge·I, for a positive semi-definite A, by the sweep operator (Goodnight, 1979). Each of its steps
 * is one call of a kernel, which at these sizes is several times faster than Cholesky's method in plain loops.
 */
export class Sweep {
  /** What was added to the diagonal: more than was asked for, if A is singular to working precision. */
  ridge = 0;
  /** The largest ratio of a diagonal entry to its pivot. Rounding is magnified by about this much. */
  growth = 1;
  logDeterminant = 0;
  /** The right-hand side times the solution. */
  explained = 0;
  /** Minus the inverse, with the solution as one more column. Two rows of scratch follow. */
  readonly table: Float64Array;
  readonly step: number;

  /** How many entries it takes of a workspace. */
  static room(side: number): number {
    return (side + 2) ** 2;
  }

  constructor(
    readonly side: number,
    private readonly workspace: Workspace,
    private readonly offset: number,
  ) {
    // Even, so that every row is whole vectors.
    this.step = (side + 2) & ~1;
    this.table = workspace.heap.subarray(offset, offset + Sweep.room(side)).fill(0);
  }

  /** Overwrites the right-hand side, which is x from `at` on, with the solution. A is packed from `start` on. */
  solve(a: Float64Array, start: number, ridge: number, x: Float64Array, at: number): void {
    const { side, step, table, offset } = this;
    const { kernels } = this.workspace;
    for (let i = 0, from = start; i < side; i++) {
      for (let j = 0, row = i * step, column = i; j <= i; j++, column += step)
        table[row + j] = table[column] = a[from++];
      table[i * step + i] += ridge;
      table[i * step + side] = x[at + i];
    }
    const pivots = side * step;
    const factors = pivots + step;
    let growth = 1;
    let logarithm = 0;
    let product = 1;
    for (let c = 0, row = 0; c < side; c++, row += step) {
      const diagonal = a[start + packedSize(c + 1) - 1];
      const pivot = table[row + c];
      if (pivot < SMALLEST_PIVOT * diagonal)
        return this.solve(a, start, 2 * Math.max(ridge, SMALLEST_PIVOT * diagonal), x, at);
      if (diagonal > growth * pivot) growth = diagonal / pivot;
      product *= pivot;
      if (product < 1e-100 || product > 1e100) {
        logarithm += Math.log(product);
        product = 1;
      }
      const reciprocal = 1 / pivot;
      for (let j = 0, column = c; j < side; j++, column += step) {
        const entry = (table[pivots + j] = table[row + j]);
        table[factors + j] = table[row + j] = table[column] = entry * reciprocal;
      }
      table[row + side] = (table[pivots + side] = table[row + side]) * reciprocal;
      table[row + c] = -reciprocal;
      // Row and column c are finished, and zeros keep the kernel from changing them.
      table[pivots + c] = table[factors + c] = 0;
      kernels.subtractMultiples(offset + factors, offset + pivots, offset, step, side, step);
    }
    let explained = 0;
    for (let i = 0; i < side; i++) {
      const value = table[i * step + side];
      explained += x[at + i] * value;
      x[at + i] = value;
    }
    this.explained = explained;
    this.ridge = ridge;
    this.growth = growth;
    this.logDeterminant = logarithm + Math.log(product);
  }
}
