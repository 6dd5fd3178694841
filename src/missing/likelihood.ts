// The likelihood of probabilistic PCA on the observed cells, with its gradient and EM's step (Ilin and Raiko, 2010).
import { blockOf, flip } from '../dense/block.js';
import { cholesky } from '../dense/cholesky.js';
import { LANES } from '../dense/kernels/layout.js';
import { type Matrix, rowRange, zeros } from '../dense/matrix.js';
import { addProduct, multiply } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import { addMultiple, dot } from '../dense/runs.js';
import { packedSize, type Sweep } from '../dense/sweep.js';
import { length } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { along, type Evaluation } from './ascent.js';
import { type Block, EStep, type Expectations } from './e-step.js';
import type { LatentModel } from './posterior.js';

/** How many roundoffs of its largest terms a step's sums are allowed, which leaves them a wide margin. */
const ROUNDOFFS = 30;

/** While a step changes σ by more than this share, the curvature, which goes with 1/σ², is not yet settled. */
const SETTLED_NOISE = 0.1;

/** Keeps a regression on moments of 0 from dividing by them. */
const TINY_RIDGE = 1e-150;

/** A function of one vector: the entries of [W μ], and then log σ. Release it after use. */
export class Likelihood {
  private readonly eStep: EStep;
  private readonly regression: Sweep;

  /** `shape` is that of [W μ]. Without `center`, μ stays 0. */
  constructor(
    blocks: readonly Block[],
    private readonly shape: Matrix,
    private readonly center: boolean,
    private readonly leastNoise: number,
  ) {
    this.eStep = new EStep(blocks, shape);
    this.regression = this.eStep.triangles.sweep(center ? shape.columns : shape.columns - 1);
  }

  release(): void {
    this.eStep.triangles.release();
  }

  pointOf({ weights: { data }, noise }: LatentModel): Float64Array {
    const point = new Float64Array(data.length + 1);
    point.set(data);
    point[data.length] = Math.log(Math.max(noise, this.leastNoise)) / 2;
    return point;
  }

  modelAt(point: Float64Array): LatentModel {
    const last = point.length - 1;
    return {
      weights: { ...this.shape, data: point.subarray(0, last) },
      noise: Math.max(Math.exp(2 * point[last]), this.leastNoise),
    };
  }

  *evaluate(point: Float64Array): Work<Evaluation> {
    const model = this.modelAt(point);
    const { weights, noise } = model;
    const expected = yield* this.eStep.run(model);
    const { misfit, freedom, penalty, growth, latent } = expected;
    const gradient = new Float64Array(point.length);
    const last = point.length - 1;
    const slopes = { ...weights, data: gradient.subarray(0, last) };
    const fitted = yield* this.regress(model, expected, slopes.data);
    yield* this.correctWithinSpan(slopes, model, latent);

    // MacKay's update has the same fixed point as EM's, and gets there sooner when the noise is small.
    const next = { weights: yield* this.expand(fitted, latent), noise: (noise * misfit) / freedom || 0 };
    const step = along(this.pointOf(next), point, -1);
    gradient[last] = next.noise > this.leastNoise ? misfit - freedom : step[last] * freedom;
    return {
      point,
      value: -(misfit + penalty) / 2,
      gradient,
      step,
      rounding:
        ROUNDOFFS * Number.EPSILON * (growth + length(weights.data) / Math.sqrt(noise) + weights.rows),
      isNearlyQuadratic: Math.abs(step[last]) < SETTLED_NOISE,
    };
  }

  /**
   * The M-step: each column's regression on z̃. It is solved for the change, so what the rows leave open stays as it is. The
   * right-hand sides, over σ², are the gradient, and are added to `slopes`.
   */
  private *regress(
    { weights, noise }: LatentModel,
    { moments, products }: Expectations,
    slopes: Float64Array,
  ): Work<Matrix> {
    const { rows: d, columns: side, data: w } = weights;
    const fitted = zeros(d, side);
    const change = fitted.data;
    for (let j = 0, row = 0; j < d; j++, row += side) {
      for (let a = 0, at = j * moments.columns; a < this.regression.side; at += ++a) {
        change[row + a] += products.data[row + a] - dot(moments.data, at, w, row, a + 1);
        addMultiple(change, row, moments.data, at, a, -w[row + a]);
      }
      addMultiple(slopes, row, change, row, side, 1 / noise);
    }
    for (let j = 0; j < d; j += LANES) {
      const matrices = { data: moments.data, start: j * moments.columns, step: moments.columns };
      this.regression.solveAll(matrices, rowRange(fitted, j, Math.min(j + LANES, d)), TINY_RIDGE);
      if (shouldYield(LANES * side * moments.columns)) yield;
    }
    addMultiple(change, 0, w, 0, change.length, 1);
    return fitted;
  }

  /**
   * Parameter expansion (Liu, Rubin and Wu, 1998): z is given its fitted mean m and covariance L·Lᵀ, which are then moved
   * into μ + W·m and W·L. Without it, the variances creep when the noise is small.
   */
  private *expand(weights: Matrix, latent: Float64Array): Work<Matrix> {
    const side = weights.columns;
    const k = side - 1;
    const mean = this.center ? latent.subarray(packedSize(k)) : new Float64Array(k);
    const covariance = zeros(side, side);
    for (let a = 0; a < k; a++)
      for (let b = 0; b <= a; b++)
        covariance.data[a * side + b] = latent[packedSize(a) + b] - mean[a] * mean[b];
    covariance.data[k * side + k] = 1;
    const { lower } = yield* cholesky(covariance, 0);
    for (let a = 0; a < k; a++) lower.data[a * side + k] = mean[a];
    return yield* multiply(weights, lower);
  }

  /**
   * Within the span of W, the gradient G is a small difference of terms of size 1/σ². But Wᵀ·G equals E[z·z̃ᵀ] − [I 0],
   * which loses no digits, so G is moved within that span until it agrees.
   */
  private *correctWithinSpan(
    slopes: Matrix,
    { weights, noise }: LatentModel,
    latent: Float64Array,
  ): Work<void> {
    const { rows: d, columns: side } = weights;
    const k = side - 1;
    const gaps = yield* multiply(slopes, weights, { transposeA: true });
    for (let a = 0; a < this.regression.side; a++) {
      for (let c = 0; c < k; c++) {
        const exact = latent[packedSize(Math.max(a, c)) + Math.min(a, c)] - +(a === c);
        gaps.data[a * side + c] = exact - gaps.data[a * side + c];
      }
    }
    this.eStep.posterior.solveComplete(rowRange(gaps, 0, this.regression.side), noise);
    yield* addProduct(blockOf(slopes), blockOf(weights, 0, 0, d, k), flip(blockOf(gaps, 0, 0, side, k)));
  }
}
