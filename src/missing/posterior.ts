// Probabilistic PCA (Tipping and Bishop): a row is W·z + μ + noise, with z standard normal. Given the observed cells o,
// z has the mean M⁻¹·Wₒᵀ·(xₒ − μₒ) and the covariance σ²·M⁻¹, where M = WₒᵀWₒ + σ²I.
import { columnSums } from '../dense/columns.js';
import { type Matrix, scaled, stacked, transpose, zeros } from '../dense/matrix.js';
import { PackedCholesky, packedSize, writeOuter } from '../dense/packed-cholesky.js';
import { addMultiple } from '../dense/runs.js';
import { MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import type { Pattern } from './pattern.js';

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

/** Room for a triangle of side k + 1 for each of d columns. */
export function columnTriangles({ rows, columns }: Matrix): Matrix {
  const what = `The size of the sums for missing values in ${rows} columns`;
  requireAtMost(rows * packedSize(columns), MAX_MODEL_SIZE, what, 'Keep fewer components.');
  return zeros(rows, packedSize(columns));
}

export class Posterior {
  /** The factor of M for a complete row. */
  readonly complete: PackedCholesky;
  private readonly partial: PackedCholesky;
  /** Each column's term of [W μ]ᵀ·[W μ], and their total. */
  private readonly terms: Float64Array;
  private readonly total: Float64Array;
  private readonly observed: Float64Array;

  constructor(
    private readonly model: LatentModel,
    terms = columnTriangles(model.weights),
  ) {
    const { rows: d, columns: side, data } = model.weights;
    for (let j = 0; j < d; j++) writeOuter(terms.data, j * terms.columns, data, j * side, side, 1);
    this.terms = terms.data;
    this.total = columnSums(terms);
    this.observed = new Float64Array(terms.columns);
    this.partial = new PackedCholesky(side - 1);
    this.complete = new PackedCholesky(side - 1);
    this.complete.factor(this.total, 0, model.noise);
  }

  /**
   * Turns a row of `scores` from xₒᵀ·[W μ]ₒ into [z 1], where z is the posterior mean. Gives the factor of that row's M,
   * which lasts until the next call.
   */
  infer(scores: Float64Array, row: number, mask: Uint8Array, pattern: Pattern): PackedCholesky {
    const { rows: d, columns: side } = this.model.weights;
    const k = side - 1;
    const isComplete = pattern.counts[row] === d;
    const products = isComplete ? this.total : this.sumObserved(row, mask, pattern);
    const factor = isComplete ? this.complete : this.partial;
    if (!isComplete) factor.factor(products, 0, this.model.noise);
    addMultiple(scores, row * side, products, packedSize(k), k, -1);
    factor.solve(scores, row * side);
    scores[row * side + k] = 1;
    return factor;
  }

  private sumObserved(row: number, mask: Uint8Array, pattern: Pattern): Float64Array {
    const { observed, terms, total } = this;
    pattern.addObserved(row, observed.fill(0), 0, terms, total);
    if (!pattern.listsHoles(row) || !this.hasCancelled()) return observed;
    const { rows: d } = this.model.weights;
    observed.fill(0);
    for (let j = 0; j < d; j++)
      if (mask[row * d + j]) addMultiple(observed, 0, terms, j * total.length, total.length, 1);
    return observed;
  }

  /** Whether the missing cells held nearly all of some component, as one very large column does. */
  private hasCancelled(): boolean {
    for (let c = 1; c < this.model.weights.columns; c++) {
      const at = packedSize(c) - 1;
      if (this.observed[at] + this.model.noise < LEAST_REMAINDER * this.total[at]) return true;
    }
    return false;
  }
}
