// One step of EM for probabilistic PCA on the observed cells (Ilin and Raiko, 2010), with parameter expansion.
import { blockOf, flip } from '../dense/block.js';
import { columnSums } from '../dense/columns.js';
import { type Matrix, rowRange, zeros } from '../dense/matrix.js';
import { addProduct, multiply } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import { PackedCholesky, packedSize, writeOuter } from '../dense/packed-cholesky.js';
import { addMultiple, dot } from '../dense/runs.js';
import { length } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import type { Evaluation } from './ascent.js';
import { Pattern, takeMask } from './pattern.js';
import { columnTriangles, type LatentModel, Posterior } from './posterior.js';

/** The rows whose moments are held at a time, so that the columns find them in cache. */
const BLOCK_ROWS = 128;

/** Measured: how many roundoffs of its largest terms a step's sums may be off by. */
const ROUNDOFFS = 30;

interface Block {
  /** With 0 for a missing cell. */
  readonly values: Matrix;
  readonly mask: Uint8Array;
  readonly byRow: Pattern;
  readonly byColumn: Pattern;
  readonly shares: Float64Array;
}

/** Means over the rows. */
interface Expectations {
  /** For each column, E[z̃·z̃ᵀ] and x·E[z̃] over the rows that have it, where z̃ = [z 1]. */
  readonly moments: Matrix;
  readonly products: Matrix;
  /** E[z̃·z̃ᵀ] over all rows. */
  readonly latent: Float64Array;
  /** The squared residuals in units of σ², and the degrees of freedom that z leaves them. */
  misfit: number;
  freedom: number;
  /** The rest of −2 log-likelihood. */
  penalty: number;
  growth: number;
}

/** The likelihood as a function of one vector: the entries of [W μ], and then log σ. */
export class Likelihood {
  private constructor(
    private readonly blocks: readonly Block[],
    private readonly center: boolean,
    private readonly leastNoise: number,
    private readonly terms: Matrix,
    private readonly moments: Matrix,
  ) {}

  /** Takes over `data`, in which NaN marks a missing cell. `shares` are the rows' weights, and sum to 1. */
  static *of(
    data: Matrix,
    shares: Float64Array,
    { weights }: LatentModel,
    center: boolean,
    leastNoise: number,
  ): Work<Likelihood> {
    const blocks = [];
    for (let row = 0; row < data.rows; row += BLOCK_ROWS) {
      const values = rowRange(data, row, Math.min(row + BLOCK_ROWS, data.rows));
      const mask = takeMask(values);
      const [byRow, byColumn] = [new Pattern(mask, values, 'rows'), new Pattern(mask, values, 'columns')];
      blocks.push({ values, mask, byRow, byColumn, shares: shares.subarray(row, row + values.rows) });
      yield;
    }
    return new Likelihood(blocks, center, leastNoise, columnTriangles(weights), columnTriangles(weights));
  }

  pointOf({ weights: { data }, noise }: LatentModel): Float64Array {
    const point = new Float64Array(data.length + 1);
    point.set(data);
    point[data.length] = Math.log(Math.max(noise, this.leastNoise)) / 2;
    return point;
  }

  modelAt(point: Float64Array): LatentModel {
    const { rows } = this.terms;
    const size = point.length - 1;
    return {
      weights: { rows, columns: size / rows, data: point.subarray(0, size) },
      noise: Math.max(Math.exp(2 * point[size]), this.leastNoise),
    };
  }

  *evaluate(point: Float64Array): Work<Evaluation> {
    const model = this.modelAt(point);
    const { weights, noise } = model;
    const posterior = new Posterior(model, this.terms);
    const expected = yield* this.expect(model, posterior);
    const { misfit, freedom, penalty, growth, latent } = expected;

    const { slopes, fitted } = yield* this.regress(model, expected);
    yield* correctWithinSpan(slopes, weights, latent, posterior.complete, this.center);
    // MacKay's update has the same fixed point as EM's, and gets there sooner when the noise is small.
    const next = { weights: expanded(fitted, latent, this.center), noise: (noise * misfit) / freedom || 0 };
    const step = this.pointOf(next).map((value, i) => value - point[i]);
    const gradient = new Float64Array(point.length);
    gradient.set(slopes.data);
    gradient[slopes.data.length] = next.noise > this.leastNoise ? misfit - freedom : step.at(-1)! * freedom;
    return {
      point,
      value: -(misfit + penalty) / 2,
      gradient,
      step,
      rounding:
        ROUNDOFFS * Number.EPSILON * (growth + length(weights.data) / Math.sqrt(noise) + weights.rows),
      isNearlyQuadratic: Math.abs(step.at(-1)!) < 0.1,
    };
  }

  /** The E-step. */
  private *expect(model: LatentModel, posterior: Posterior): Work<Expectations> {
    const { weights } = model;
    const { moments } = this;
    const { rows: d, columns: side } = weights;
    const width = moments.columns;
    const latent = new Float64Array(width);
    const products = zeros(d, side);
    const sums = { moments, products, latent, misfit: 0, freedom: 0, penalty: 0, growth: 0 };
    const height = this.blocks[0].values.rows;
    const [rowMoments, fits] = [zeros(height, width), zeros(height, d)];
    moments.data.fill(0);
    for (const block of this.blocks) {
      const { values, mask, byColumn } = block;
      const scores = yield* multiply(values, weights);
      const gains = yield* inferRows(block, model, posterior, scores.data, rowMoments.data, sums);

      const total = columnSums(rowRange(rowMoments, 0, values.rows));
      for (let j = 0; j < d; j++) {
        byColumn.addObserved(j, moments.data, j * width, rowMoments.data, total);
        if (shouldYield(width * values.rows)) yield;
      }
      fits.data.fill(0);
      yield* addProduct(blockOf(fits, 0, 0, values.rows), blockOf(scores), flip(blockOf(weights)));
      for (let i = 0; i < values.rows; i++) {
        sums.misfit += (gains[i] / model.noise) * squaredMisfit(values.data, fits.data, mask, i * d, d);
        for (let at = i * side; at < (i + 1) * side; at++) scores.data[at] *= gains[i];
      }
      yield* addProduct(blockOf(products), flip(blockOf(values)), blockOf(scores));
    }
    return sums;
  }

  /** The M-step: each column's regression on z̃. It is solved for the change, so what the rows leave open stays as it is. */
  private *regress(
    { weights, noise }: LatentModel,
    { moments, products }: Expectations,
  ): Work<{ slopes: Matrix; fitted: Matrix }> {
    const { rows: d, columns: side } = weights;
    const factor = new PackedCholesky(this.center ? side : side - 1);
    const [slopes, fitted] = [zeros(d, side), zeros(d, side)];
    const [w, change] = [weights.data, fitted.data];
    for (let j = 0, row = 0; j < d; j++, row += side) {
      for (let a = 0, at = j * moments.columns; a < factor.side; at += ++a) {
        change[row + a] += products.data[row + a] - dot(moments.data, at, w, row, a + 1);
        addMultiple(change, row, moments.data, at, a, -w[row + a]);
      }
      addMultiple(slopes.data, row, change, row, side, 1 / noise);
      factor.factor(moments.data, j * moments.columns, Number.MIN_VALUE);
      factor.solve(change, row);
      addMultiple(change, row, w, row, side, 1);
      if (shouldYield(side * moments.columns)) yield;
    }
    return { slopes, fitted };
  }
}

/** Writes each row's z̃ and its weighted moments, and gives the rows' weights in the regressions. */
function* inferRows(
  { mask, byRow, shares }: Block,
  { weights: { columns: side }, noise }: LatentModel,
  posterior: Posterior,
  scores: Float64Array,
  moments: Float64Array,
  sums: Expectations,
): Work<Float64Array> {
  const k = side - 1;
  const width = packedSize(side);
  const gains = new Float64Array(shares.length);
  const covariance = new Float64Array(packedSize(k));
  let previous: PackedCholesky | undefined;
  let logDeterminant = 0;
  for (let i = 0; i < shares.length; i++) {
    const [share, count] = [shares[i], byRow.counts[i]];
    const factor = posterior.infer(scores, i, mask, byRow);
    if (factor !== previous || factor !== posterior.complete)
      logDeterminant = factor.writeShrinkage(covariance);
    previous = factor;
    // A row whose M had to be given more noise counts for that much less.
    const discount = noise / factor.ridge;
    gains[i] = share * discount;
    writeOuter(moments, i * width, scores, i * side, side, gains[i]);
    addMultiple(moments, i * width, covariance, 0, covariance.length, gains[i]);
    addMultiple(sums.latent, 0, moments, i * width, width, 1 / discount);

    let freedom = count - k;
    for (let c = 1; c <= k; c++) freedom += covariance[packedSize(c) - 1];
    const squares = dot(scores, i * side, scores, i * side, k);
    sums.freedom += share * freedom;
    sums.penalty += share * (squares + count * Math.log(factor.ridge) - logDeterminant);
    sums.growth += share * factor.growth;
    if (shouldYield(width * (count + side))) yield;
  }
  return gains;
}

function squaredMisfit(x: Float64Array, fit: Float64Array, mask: Uint8Array, start: number, count: number) {
  let squares = 0;
  for (let at = start; at < start + count; at++) {
    const residual = (x[at] - fit[at]) * mask[at];
    squares += residual * residual;
  }
  return squares;
}

/**
 * Parameter expansion (Liu, Rubin and Wu, 1998): z is given its fitted mean m and covariance L·Lᵀ, which are then moved
 * into μ + W·m and W·L. Without it, the variances creep when the noise is small. Overwrites the weights.
 */
function expanded(weights: Matrix, latent: Float64Array, center: boolean): Matrix {
  const { rows: d, columns: side, data } = weights;
  const k = side - 1;
  const mean = center ? latent.subarray(packedSize(k)) : new Float64Array(k);
  const covariance = latent.slice();
  for (let a = 0; a < k; a++) addMultiple(covariance, packedSize(a), mean, 0, a + 1, -mean[a]);
  const factor = new PackedCholesky(k);
  factor.factor(covariance, 0, Number.MIN_VALUE);
  for (let row = 0; row < d * side; row += side) {
    data[row + k] += dot(data, row, mean, 0, k);
    for (let a = 0; a < k; a++) {
      const weight = data[row + a];
      data[row + a] = 0;
      addMultiple(data, row, factor.lower, packedSize(a), a + 1, weight);
    }
  }
  return weights;
}

/**
 * Within the span of W, the gradient G is a small difference of terms of size 1/σ². But Wᵀ·G equals E[z·z̃ᵀ] − [I 0],
 * which loses no digits, so G is moved within that span until it agrees.
 */
function* correctWithinSpan(
  slopes: Matrix,
  weights: Matrix,
  latent: Float64Array,
  complete: PackedCholesky,
  center: boolean,
): Work<void> {
  const side = weights.columns;
  const k = side - 1;
  const gaps = yield* multiply(slopes, weights, { transposeA: true });
  for (let a = 0; a < (center ? side : k); a++) {
    for (let c = 0; c < k; c++) {
      const exact = latent[packedSize(Math.max(a, c)) + Math.min(a, c)] - +(a === c);
      gaps.data[a * side + c] = exact - gaps.data[a * side + c];
    }
    complete.solve(gaps.data, a * side);
  }
  yield* addProduct(
    blockOf(slopes),
    blockOf(weights, 0, 0, weights.rows, k),
    flip(blockOf(gaps, 0, 0, side, k)),
  );
}
