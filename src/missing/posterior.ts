// Probabilistic PCA (Tipping and Bishop): a row is W·z + μ + noise, with z standard normal. Given the observed cells o,
// z has the mean M⁻¹·Wₒᵀ·(xₒ − μₒ) and the covariance σ²·M⁻¹, where M = WₒᵀWₒ + σ²I.
import { LANES } from '../dense/kernels/layout.js';
import { type Matrix, scaled, stacked, transpose, zeros } from '../dense/matrix.js';
import { addMultiple } from '../dense/runs.js';
import { packedSize, type Sweep } from '../dense/sweep.js';
import { type BlockShape, listsHoles, type Pattern } from './pattern.js';
import type { Triangles } from './triangles.js';

export interface LatentModel {
  /** d × (k + 1): W, and then μ. */
  readonly weights: Matrix;
  /** σ², above 0. */
  readonly noise: number;
}

/** [W 0], where each column of W is a component at the given length. */
export function weightsFor(components: Matrix, lengths: Float64Array): Matrix {
  return transpose(stacked(scaled(components, lengths), zeros(1, components.columns)));
}

/** A sum that is left with less than this share of its total has lost too many digits to the subtraction. */
const LEAST_REMAINDER = 1e-3;

/** Each column's term of [W μ]ᵀ·[W μ], `size` apart, and then their total. */
export function writeTerms({ rows, columns: side, data }: Matrix, terms: Float64Array, size: number): void {
  terms.fill(0, rows * size, (rows + 1) * size);
  for (let j = 0, row = 0; j < rows; j++, row += side) {
    for (let a = 0, at = j * size; a < side; a++)
      for (let b = 0; b <= a; b++) terms[at++] = data[row + a] * data[row + b];
    addMultiple(terms, rows * size, terms, j * size, size, 1);
  }
}

export class Posterior {
  /** For {@link writeTerms} to fill. */
  readonly terms: Float64Array;
  /** Holds M⁻¹ for the rows that were inferred last. */
  readonly sweep: Sweep;
  /** For each of those rows: its squared residual, plus σ²·|z|², less |xₒ|². */
  readonly excess = new Float64Array(LANES);
  /** One triangle for each row of a block. Once a row has been inferred, its own is free for other use. */
  readonly byRow: number;
  private readonly first: number;
  private readonly total: number;

  /** How many triangles it takes for blocks of this shape. */
  static count({ rows, columns }: BlockShape): number {
    return columns + 1 + rows;
  }

  constructor(
    private readonly triangles: Triangles,
    side: number,
    { rows, columns }: BlockShape,
  ) {
    this.first = triangles.take(columns);
    this.total = triangles.take(1);
    this.byRow = triangles.take(rows);
    this.terms = triangles.heap.subarray(this.first, this.byRow);
    this.sweep = triangles.sweep(side - 1);
  }

  /** Sums each row's terms over the cells that it has. */
  begin(pattern: Pattern, noise: number): void {
    const { triangles, first, byRow } = this;
    const { mask, columns, sums } = pattern;
    const { size } = triangles;
    triangles.combine(byRow, sums, first);
    for (let row = 0, place = byRow; row < sums.rows; row++, place += size) {
      if (!listsHoles(pattern, row) || !this.hasCancelled(place, noise)) continue;
      triangles.clear(place);
      for (let j = 0; j < columns; j++) if (mask[row * columns + j]) triangles.add(place, first + j * size);
    }
  }

  /** Turns the next rows of `scores`, one for each lane, from xₒᵀ·[W μ]ₒ into [z 1], where z is the posterior mean. Gives their count. */
  infer({ rows, columns: side, data }: Matrix, row: number, noise: number): number {
    const { sweep, excess } = this;
    const { heap, size } = this.triangles;
    const k = side - 1;
    const count = Math.min(LANES, rows - row);
    const start = this.byRow + row * size;
    for (let lane = 0, at = row * side; lane < count; lane++, at += side) {
      const withMean = start + lane * size + packedSize(k);
      addMultiple(data, at, heap, withMean, k, -1);
      excess[lane] = heap[withMean + k] - 2 * data[at + k];
      data[at + k] = 1;
    }
    sweep.solve({ data: heap, start, step: size }, { data, start: row * side, step: side }, count, noise);
    for (let lane = 0; lane < count; lane++) excess[lane] -= sweep.explained(lane);
    return count;
  }

  /** Overwrites the first k numbers of each row with M⁻¹ times them, for a complete row's M. */
  solveComplete(x: Matrix, noise: number): void {
    const matrix = { data: this.triangles.heap, start: this.total, step: 0 };
    this.sweep.solveAll(matrix, x, noise);
  }

  /** Whether the missing cells held nearly all of some component, as one very large column does. */
  private hasCancelled(place: number, noise: number): boolean {
    const { heap } = this.triangles;
    for (let c = 1, at = 0; c <= this.sweep.side; at += ++c)
      if (heap[place + at] + noise < LEAST_REMAINDER * heap[this.total + at]) return true;
    return false;
  }
}
