// The E-step of probabilistic PCA on the observed cells: what the rows say of z, summed as the M-step needs it.
import type { Frame } from '../data/frame.js';
import { blockOf, flip } from '../dense/block.js';
import { shiftAndScale, squaresOf } from '../dense/columns.js';
import { LANES } from '../dense/kernels/layout.js';
import { type Matrix, rowRange, zeros } from '../dense/matrix.js';
import { addProduct, multiply } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import { addMultiple, dot, scale } from '../dense/runs.js';
import type { Sweep } from '../dense/sweep.js';
import { vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { type Sparse, transposed } from '../sparse/matrix.js';
import { BLOCK_ROWS, type Pattern, takePattern } from './pattern.js';
import { type LatentModel, Posterior, writeTerms } from './posterior.js';
import { Triangles } from './triangles.js';

/** Where the variance is more than this many times the noise, a subtraction would leave too few digits of the residuals. */
const LARGEST_SUBTRACTED = 1e4;

export interface Block {
  /** With 0 for a missing cell. */
  readonly values: Matrix;
  readonly pattern: Pattern;
  /** The transpose of the pattern's sums. */
  readonly columnSums: Sparse;
  /** Each row's squared length. */
  readonly squares: Float64Array;
  /** The rows' weights, which sum to 1 over all blocks. */
  readonly shares: Float64Array;
}

/** Takes over `data`, in which NaN marks a missing cell, and moves it into the frame. */
export function* blocksOf(data: Matrix, { shift, factor }: Frame, shares: Float64Array): Work<Block[]> {
  const blocks = [];
  for (let row = 0; row < data.rows; row += BLOCK_ROWS) {
    const values = rowRange(data, row, Math.min(row + BLOCK_ROWS, data.rows));
    shiftAndScale(values, shift, factor);
    const pattern = takePattern(values);
    const squares = vectorOf(values.rows, (i) => squaresOf(values, i * data.columns, data.columns));
    const columnSums = yield* transposed(pattern.sums);
    blocks.push({ values, pattern, columnSums, squares, shares: shares.subarray(row, row + values.rows) });
    yield;
  }
  return blocks;
}

/** Means over the rows, where z̃ = [z 1]. They last until the next step. */
export interface Expectations {
  /** For each column, the packed E[z̃·z̃ᵀ] and x·E[z̃], over the rows that have it. */
  readonly moments: Matrix;
  readonly products: Matrix;
  /** The packed E[z̃·z̃ᵀ] over all rows. */
  readonly latent: Float64Array;
  /** The squared residuals in units of σ², and the degrees of freedom that z leaves them. */
  misfit: number;
  freedom: number;
  /** The rest of −2 log-likelihood. */
  penalty: number;
  /** By how much the step magnified rounding. */
  growth: number;
}

export class EStep {
  readonly triangles: Triangles;
  readonly posterior: Posterior;
  /** After the columns' own sums comes that of the rows which list their holes, and then that of all rows. */
  private readonly byColumn: number;
  /** One block's part of all those but the last. */
  private readonly part: number;

  constructor(
    private readonly blocks: readonly Block[],
    weights: Matrix,
  ) {
    const { rows: d, columns: side } = weights;
    const shape = blocks[0].values;
    this.triangles = new Triangles(side, Posterior.count(shape) + 2 * d + 3, shape);
    this.posterior = new Posterior(this.triangles, side, shape);
    this.part = this.triangles.take(d + 1);
    this.byColumn = this.triangles.take(d + 2);
  }

  *run(model: LatentModel): Work<Expectations> {
    const { weights, noise } = model;
    const { rows: d, columns: side } = weights;
    const { triangles, posterior, byColumn } = this;
    const { heap, size } = triangles;
    const shared = byColumn + d * size;
    writeTerms(weights, posterior.terms, size);
    triangles.clear(byColumn, d + 2);
    const sums = {
      moments: { rows: d, columns: size, data: heap.subarray(byColumn, shared) },
      products: zeros(d, side),
      latent: heap.subarray(shared + size, shared + 2 * size),
      misfit: 0,
      freedom: 0,
      penalty: 0,
      growth: 0,
    };
    const gains = new Float64Array(BLOCK_ROWS);
    const signal = squaresOf(weights) / noise;
    const isQuiet = signal > LARGEST_SUBTRACTED;
    let measured = 0;
    for (const block of this.blocks) {
      const { values, pattern } = block;
      const scores = yield* multiply(values, weights);
      posterior.begin(pattern, noise);
      for (let row = 0; row < values.rows; row += LANES) {
        const count = posterior.infer(scores, row, noise);
        for (let i = row; i < row + count; i++) gains[i] = this.addRow(block, i, scores.data, noise, sums);
        if (shouldYield(LANES * size * (d / 4 + side))) yield;
      }
      if (isQuiet) measured += yield* measureMisfit(block, scores, weights, gains);
      for (let i = 0; i < values.rows; i++) scale(scores.data, i * side, side, gains[i]);
      triangles.combine(this.part, block.columnSums, posterior.byRow);
      triangles.add(byColumn, this.part, d + 1);
      yield* addProduct(blockOf(sums.products), flip(blockOf(values)), blockOf(scores));
    }
    for (let j = 0; j < d; j++) triangles.add(byColumn + j * size, shared);
    if (isQuiet) sums.misfit = measured / noise;
    else sums.growth += signal;
    return sums;
  }

  /** Writes the weighted moments of a row that has just been inferred, and gives its weight in the columns' regressions. */
  private addRow(
    { pattern, shares, squares }: Block,
    i: number,
    scores: Float64Array,
    noise: number,
    sums: Expectations,
  ): number {
    const { posterior, triangles } = this;
    const { sweep } = posterior;
    const k = sweep.side;
    const share = shares[i];
    const count = pattern.counts[i];
    const at = i * (k + 1);
    const place = posterior.byRow + i * triangles.size;
    const lane = i % LANES;
    const ridge = sweep.ridge[lane];
    // A row whose M had to be given more noise counts for that much less.
    const gain = share * (noise / ridge);
    const trace = writeMoments(triangles.heap, place, scores, at, sweep, lane, gain);
    if (gain === share) triangles.add(this.byColumn + (pattern.columns + 1) * triangles.size, place);
    else addMultiple(sums.latent, 0, triangles.heap, place, triangles.size, ridge / noise);

    const logDeterminant = (count - k) * Math.log(ridge) + sweep.logDeterminant[lane];
    sums.freedom += share * (count - k + trace);
    const prior = dot(scores, at, scores, at, k);
    sums.misfit += share * ((squares[i] + posterior.excess[lane]) / ridge - prior);
    sums.penalty += share * (prior + logDeterminant);
    sums.growth += share * sweep.growth[lane];
    return gain;
  }
}

/** Packs gain·E[z̃·z̃ᵀ], for the z̃ from `from` on, and gives the trace of z's covariance. */
function writeMoments(
  target: Float64Array,
  at: number,
  scores: Float64Array,
  from: number,
  { side, table, ridge }: Sweep,
  lane: number,
  gain: number,
): number {
  const spread = gain * ridge[lane];
  let trace = 0;
  for (let a = 0, entry = lane; a < side; a++) {
    const score = gain * scores[from + a];
    for (let b = 0; b <= a; b++, entry += LANES)
      target[at++] = score * scores[from + b] - spread * table[entry];
    trace -= table[entry - LANES];
  }
  for (let b = 0; b <= side; b++) target[at++] = gain * scores[from + b];
  return trace * ridge[lane];
}

/** The rows' weighted squared residuals, from the residuals themselves. */
function* measureMisfit(
  { values, pattern }: Block,
  scores: Matrix,
  weights: Matrix,
  gains: Float64Array,
): Work<number> {
  const { rows, columns, data } = yield* multiply(scores, weights, { transposeB: true });
  let total = 0;
  for (let i = 0, at = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++, at++)
      total += gains[i] * pattern.mask[at] * (values.data[at] - data[at]) ** 2;
  }
  return total;
}
