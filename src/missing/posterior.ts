// Probabilistic PCA (Tipping and Bishop): a row is W·z + μ + noise, with z standard normal. Given the observed cells o,
// z has the mean M⁻¹·Wₒᵀ·(xₒ − μₒ) and the covariance σ²·M⁻¹, where M = WₒᵀWₒ + σ²I.
import { type Matrix, scaled, stacked, transpose, zeros } from '../dense/matrix.js';
import { addMultiple } from '../dense/runs.js';
import { packedSize, type Sweep } from '../dense/sweep.js';
import { listsHoles, type Pattern } from './pattern.js';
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
  /** How many triangles it takes beside one for each column. */
  static readonly EXTRA_TRIANGLES = 2;
  /** For {@link writeTerms} to fill. */
  readonly terms: Float64Array;
  /** Holds M⁻¹ for the last row that was inferred. */
  readonly sweep: Sweep;
  private readonly first: number;
  private readonly total: number;
  private readonly observed: number;

  constructor(
    private readonly triangles: Triangles,
    { rows: d, columns: side }: Matrix,
  ) {
    this.first = triangles.take(d);
    this.total = triangles.take(1);
    this.observed = triangles.take(1);
    this.terms = triangles.heap.subarray(this.first, this.observed);
    this.sweep = triangles.sweep(side - 1);
  }

  /**
   * Turns a row of `scores` from xₒᵀ·[W μ]ₒ into [z 1], where z is the posterior mean. Gives the row's squared residual,
   * plus σ²·|z|², less |xₒ|².
   */
  infer(scores: Float64Array, row: number, pattern: Pattern, noise: number): number {
    const { observed, sweep } = this;
    const { heap } = this.triangles;
    const k = sweep.side;
    const at = row * (k + 1);
    this.sumObserved(row, pattern, noise);
    addMultiple(scores, at, heap, observed + packedSize(k), k, -1);
    sweep.solve(heap, observed, noise, scores, at);
    const centering = heap[observed + packedSize(k) + k] - 2 * scores[at + k];
    scores[at + k] = 1;
    return centering - sweep.explained;
  }

  /** Overwrites the k numbers from `at` on with M⁻¹ times them, for a complete row's M. */
  solveComplete(x: Float64Array, at: number, noise: number): void {
    this.sweep.solve(this.triangles.heap, this.total, noise, x, at);
  }

  private sumObserved(row: number, pattern: Pattern, noise: number): void {
    const { triangles, first, total, observed } = this;
    const { cells, starts, mask, columns } = pattern;
    const { size } = triangles;
    const subtracts = listsHoles(pattern, row);
    if (subtracts) triangles.heap.copyWithin(observed, total, observed);
    else triangles.clear(observed);
    for (let at = starts[row]; at < starts[row + 1]; at++)
      triangles.add(observed, first + cells[at] * size, subtracts);
    if (!subtracts || !this.hasCancelled(noise)) return;
    triangles.clear(observed);
    for (let j = 0; j < columns; j++) if (mask[row * columns + j]) triangles.add(observed, first + j * size);
  }

  /** Whether the missing cells held nearly all of some component, as one very large column does. */
  private hasCancelled(noise: number): boolean {
    const { heap } = this.triangles;
    for (let c = 1; c <= this.sweep.side; c++) {
      const at = packedSize(c) - 1;
      if (heap[this.observed + at] + noise < LEAST_REMAINDER * heap[this.total + at]) return true;
    }
    return false;
  }
}
