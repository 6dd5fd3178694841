import { randomMatrix } from '../dense/random.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Engine } from '../engine/engine.js';
import { filter, growthRate } from './chebyshev.js';
import { QR_STEPS } from './orthonormalize.js';
import {
  type Convergence,
  convergenceOf,
  edgeOf,
  type EigenProblem,
  type IterationResult,
  type IterationSettings,
  rayleighRitz,
  resultOf,
  type Ritz,
  startingBlock,
} from './ritz.js';

/** Cycles have a cost of their own, but a longer filter than this overshoots more than it saves. */
const MAX_DEGREE = 24;

/** Early Ritz values are too low, and a filter of high degree would magnify what lies above them out of bounds. */
const DEGREE_GROWTH = 3;

/** A filter that falls just short costs another cycle, so its degree is raised by this. */
const DEGREE_MARGIN = 1.1;

/** A cycle has stalled if a filter of this degree, or most of the one that was needed, gains less than this factor. */
const STALL = { degree: 7, gain: 3 };

/** The filter's cutoff, as a share of the last wanted value, must separate something but keep its growth in range. */
const CUTOFF = { least: 1e-4, most: 0.98 };

/** Measured: a vector with the variance λ usually has its residual computed to within this many roundoffs of √λ. */
const PRODUCT_ROUNDOFFS = 8;

/** Measured: so many spare vectors widen the gap enough to pay for themselves. Products run best on multiples of 8. */
export function blockWidth(count: number, size: number): number {
  return Math.min(size, 8 * Math.ceil((count + Math.max(10, 3 * Math.sqrt(count), count / 4)) / 8));
}

/**
 * QR (subspace) iteration for the leading eigenpairs: orthonormalize the block, solve the small problem within it
 * (Rayleigh–Ritz), and filter the block, until every wanted vector's residual is small.
 */
export function iterate(
  engine: Engine,
  problem: EigenProblem,
  settings: IterationSettings,
): Promise<IterationResult> {
  const { size, count, apply } = problem;
  const { tolerance, aim = tolerance, random } = settings;
  const qr = QR_STEPS[settings.orthogonalizer];
  const width = blockWidth(count, size);

  return engine.scope(async () => {
    let basis = engine.upload(startingBlock(problem, width, random));
    if (!problem.start) basis = await apply(basis);
    let products = 0;
    let degree = 1;
    let stalls = 0;
    // The last cycle's worst excess and the degree that it called for, unless the block has just gained random vectors.
    let last: { worst: number; needed: number } | undefined;
    for (let iterations = 1; ; iterations++) {
      engine.task.begin('solve', 0.3);
      const ritz = await engine.scope(async () => {
        const block = await qr(engine, basis, random);
        return rayleighRitz(engine, block, await apply(block), block.rows);
      });
      engine.release(basis, ritz.images);
      products += (degree * basis.rows) / width;

      const enough = convergenceOf(engine, problem, tolerance, ritz);
      const aimed = convergenceOf(engine, problem, aim, ritz);
      const { cutoff, degreeFor } = chooseFilter(problem, ritz);
      const worst = largestMagnitude(aimed.excess);
      const isStalled =
        !!last && degree >= Math.min(STALL.degree, last.needed / 2) && worst > last.worst / STALL.gain;
      if (isStalled && isAtRounding(engine, ritz, enough, ++stalls))
        return resultOf(engine, ritz, { ...enough, converged: true }, iterations);
      // The aim is worth as many products again as were spent so far.
      const wanted = degreeFor(aimed) <= products + degreeFor(enough) ? aimed : enough;
      // Random vectors hold so little of any one eigenvector that their residuals can pass for noise.
      const isUntried = iterations === 1 && basis.rows < size && (problem.start?.rows ?? count) < count;
      const needed = Math.max(degreeFor(wanted), isUntried ? STALL.degree : 0);
      const isHopeless = products + (last ? degreeFor(enough) : 0) > problem.budget;
      if (needed === 0 || isHopeless || iterations >= settings.maxIterations)
        return resultOf(engine, ritz, enough, iterations);

      // No filter of modest degree can split a cluster that is wider than the block.
      const isTooNarrow = isStalled && degree >= STALL.degree && basis.rows < size;
      // When products dominate, a cycle is cheap, and looking again halfway may save some of them.
      const planned = Math.ceil((DEGREE_MARGIN * needed) / Math.max(1, Math.min(2, problem.applyCost)));
      degree = Math.min(planned, last ? DEGREE_GROWTH * degree + 1 : DEGREE_GROWTH, MAX_DEGREE);
      basis = await filter(engine, apply, ritz, cutoff, degree);
      engine.release(ritz.vectors, ritz.residuals);
      last = { worst, needed };
      if (isTooNarrow) {
        const more = randomMatrix(Math.min(basis.rows, size - basis.rows), size, random);
        basis = engine.join([basis, await apply(engine.upload(more))], 'rows');
        [degree, last] = [1, undefined];
      }
    }
  });
}

/** Where the filter is to cut off, and the degree that it would then need to bring every residual to half its limit. */
function chooseFilter(problem: EigenProblem, ritz: Ritz) {
  const { values } = ritz;
  const lowest = Math.max(values[problem.count - 1], problem.noise(values[0]));
  const edge = Math.min(edgeOf(ritz), (values.at(-1)! + lowest) / 2);
  const cutoff = Math.max(Math.min(edge, CUTOFF.most * lowest), CUTOFF.least * lowest);
  const degreeFor = ({ excess }: Convergence) =>
    excess.reduce((most, ratio, i) => {
      const rate = growthRate(Math.max(values[i], lowest), cutoff);
      return ratio > 1 ? Math.max(most, 1, Math.acosh(2 * ratio) / rate) : most;
    }, 0);
  return { cutoff, degreeFor };
}

/**
 * Whether every residual that is still too large could be only the rounding of its own product. Each stall makes the
 * worst case, a sum of equal terms, more likely.
 */
function isAtRounding(
  { profile }: Engine,
  { values, residualNorms }: Ritz,
  { excess }: Convergence,
  stalls: number,
): boolean {
  const error = Math.min(PRODUCT_ROUNDOFFS ** stalls * profile.roundoff, profile.sumError);
  return excess.every(
    (ratio, i) => ratio <= 1 || residualNorms[i] <= error * (Math.sqrt(Math.abs(values[i])) + error),
  );
}
