import { randomMatrix } from '../dense/random.js';
import { largestMagnitude } from '../dense/vector.js';
import { downloadAll, type Engine, type Operand } from '../engine/engine.js';
import { filter, growthRate } from './chebyshev.js';
import { hasRoughQr, QR_STEPS, safeInverseFactor } from './orthonormalize.js';
import { acrossEngines, type Engines, moved } from './placement.js';
import {
  type Convergence,
  edgeOf,
  type EigenProblem,
  type IterationResult,
  type IterationSettings,
  progressOf,
  rayleighRitz,
  resultOf,
  type Ritz,
  startingBlock,
} from './ritz.js';

/** Cycles have a cost of their own, but a longer filter than this overshoots more than it saves. */
const MAX_DEGREE = 24;

/** Early Ritz values are too low, and a filter of high degree would magnify what lies above them out of bounds. */
const DEGREE_GROWTH = 3;

/** The products after each QR step of the warm-up. Measured: they save a cycle, and more would make float32's vectors dependent. */
const WARM_UP_POWERS = [1, 2, 2];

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
  engines: Engines,
  problem: EigenProblem,
  settings: IterationSettings,
): Promise<IterationResult> {
  const { products: engine, block } = engines;
  const { size, count, apply } = problem;
  const { random } = settings;
  const width = blockWidth(count, size);

  return engine.scope(async () => {
    let basis = engine.upload(startingBlock(problem, width, random));
    if (!problem.start) basis = await apply(basis);
    // A cycle costs a readback, so an engine that needs none for a QR step first improves the block alone.
    const isWarmedUp = !problem.start && engine !== block && hasRoughQr(engine, width);
    for (const power of isWarmedUp ? WARM_UP_POWERS : []) {
      basis = engine.roughlyOrthonormal!(basis);
      for (let step = 0; step < power; step++) basis = await apply(basis);
    }
    let products = 0;
    // The warm-up does about as much as a first filter.
    let degree = isWarmedUp ? DEGREE_GROWTH : 1;
    let stalls = 0;
    // The last cycle's worst excess and the degree that it called for, unless the block has just gained random vectors.
    let last: { worst: number; needed: number } | undefined;
    for (let iterations = 1; ; iterations++) {
      engine.task.begin('solve', 0.3);
      const ritz = await engine.scope(() => ritzWithin(engines, problem, basis, settings));
      engine.release(basis);
      products += (degree * basis.rows) / width;

      const { enough, aimed } = progressOf(engine, problem, settings, ritz);
      const { cutoff, degreeFor } = chooseFilter(problem, ritz);
      const worst = largestMagnitude(aimed.excess);
      const isStalled =
        !!last && degree >= Math.min(STALL.degree, last.needed / 2) && worst > last.worst / STALL.gain;
      if (isStalled && isAtRounding(engine, ritz, enough, ++stalls))
        return resultOf(block, ritz, { ...enough, converged: true }, iterations);
      // The aim is worth as many products again as were spent so far.
      const wanted = degreeFor(aimed) <= products + degreeFor(enough) ? aimed : enough;
      // Random vectors hold so little of any one eigenvector that their residuals can pass for noise.
      const isUntried = iterations === 1 && basis.rows < size && (problem.start?.rows ?? count) < count;
      const needed = Math.max(degreeFor(wanted), isUntried ? STALL.degree : 0);
      const isHopeless = products + (last ? degreeFor(enough) : 0) > problem.budget;
      if (needed === 0 || isHopeless || iterations >= settings.maxIterations)
        return resultOf(block, ritz, enough, iterations);

      // No filter of modest degree can split a cluster that is wider than the block.
      const isTooNarrow = isStalled && degree >= STALL.degree && basis.rows < size;
      // When products dominate, a cycle is cheap, and looking again halfway may save some of them.
      const planned = Math.ceil((DEGREE_MARGIN * needed) / Math.max(1, Math.min(2, problem.applyCost)));
      degree = Math.min(planned, degree > 1 || last ? DEGREE_GROWTH * degree + 1 : DEGREE_GROWTH, MAX_DEGREE);
      basis = await filter(engines, problem, ritz, cutoff, degree);
      block.release(ritz.vectors, ritz.images, ritz.residuals);
      last = { worst, needed };
      if (isTooNarrow) {
        const more = randomMatrix(Math.min(basis.rows, size - basis.rows), size, random);
        basis = engine.join([basis, await apply(engine.upload(more))], 'rows');
        [degree, last] = [1, undefined];
      }
    }
  });
}

/** Rayleigh–Ritz in the span of any vectors. Where the engine can nearly orthonormalize them itself, that takes one readback. */
async function ritzWithin(
  engines: Engines,
  { apply }: EigenProblem,
  basis: Operand,
  { orthogonalizer, random }: IterationSettings,
): Promise<Ritz> {
  const { products, block } = engines;
  let vectors: Operand;
  if (products !== block && hasRoughQr(products, basis.rows)) {
    const rough = products.roughlyOrthonormal!(basis);
    const [rows, images] = await downloadAll(products, [rough, await apply(rough)]);
    const inverse = await block.task.run(safeInverseFactor(rows));
    if (inverse) return rayleighRitz(engines, rows, images, rows.rows, inverse);
    vectors = rows;
  } else vectors = await moved(basis, products, block);
  vectors = await QR_STEPS[orthogonalizer](block, vectors, random);
  return rayleighRitz(engines, vectors, await acrossEngines(engines, apply)(vectors), vectors.rows);
}

/** Where the filter is to cut off, and the degree that it would then need to bring every residual to half its limit. */
function chooseFilter(problem: EigenProblem, ritz: Ritz) {
  const { values } = ritz;
  // A negative value shows how far rounding reaches. Within that, the filter would magnify noise until it overflowed.
  const blur = -2 * values.at(-1)!;
  const lowest = Math.max(values[problem.count - 1], problem.noise(values[0]), 2 * blur);
  const edge = Math.min(edgeOf(ritz), (values.at(-1)! + lowest) / 2);
  const cutoff = Math.max(Math.min(edge, CUTOFF.most * lowest), CUTOFF.least * lowest, blur);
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
