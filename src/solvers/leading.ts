// An attempt at the leading components by iteration.
import { type Eigenpairs, gramError, scoreNoise } from '../accuracy/rounding.js';
import { rowRange } from '../dense/matrix.js';
import { seededRandom } from '../dense/random.js';
import { type Brief, type IterationAttempt, type Outcome, resolvedVectors, review } from './attempt.js';
import { iterateWithMemory } from './krylov.js';
import { iterateByLanczos } from './lanczos.js';
import { enginesFor } from './placement.js';
import { iterate } from './qr-iteration.js';
import type { EigenProblem } from './ritz.js';

/** A vector's residual, relative to its variance. The promise allows 1e-3, and float32 must leave room for its rounding. */
const PROMISED_RESIDUAL = { float32: 3e-4, float64: 7e-4 };

/** Where it is cheap, this gives the variances nearly all their digits, and lets a sketch vouch for them. */
const CHEAP_RESIDUAL = 1e-6;

const EXACT_RESIDUAL = 1e-10;

/** Measured: a product with G errs by up to this many roundoffs of the largest value. */
export const GRAM_ROUNDOFFS = 16;

const METHODS = { filter: iterate, krylov: iterateWithMemory, lanczos: iterateByLanczos };

export async function solveByIteration(
  before: Pick<Outcome, 'source' | 'start' | 'iterations'>,
  { count, operator, placement, method = 'filter', budget, applyCost }: IterationAttempt,
  brief: Brief,
): Promise<Outcome> {
  const isCentered = operator === 'centered';
  const source = isCentered ? await before.source.centered!(true) : before.source;
  const { engine, size, offsetShare, sketch } = source;
  const { profile } = engine;
  const engines = enginesFor(engine, placement);
  const gram =
    operator !== 'gram' ? undefined : await (placement === 'host' ? source.hostGram() : source.gram());
  const problem: EigenProblem = {
    size,
    count,
    apply: gram ? (vectors) => engines.products.multiply(vectors, gram) : source.apply,
    gram,
    noise: (largest) =>
      isCentered ? scoreNoise(profile, 1) : GRAM_ROUNDOFFS * profile.roundoff * (largest + offsetShare),
    leastNoise: gram && ((largest) => GRAM_ROUNDOFFS * profile.roundoff * largest),
    floor: (largest) => brief.aim(largest).floor,
    applyCost,
    budget,
    // The sketch's images are a first product that has been paid for.
    start: before.start ?? (method === 'krylov' ? sketch?.images : undefined),
  };
  const tolerance =
    brief.tolerance ?? (brief.isExact ? EXACT_RESIDUAL : PROMISED_RESIDUAL[profile.precision]);
  const goesOn =
    brief.tolerance === undefined &&
    (profile.precision === 'float64' || (!!gram && !!sketch && !engines.products.profile.isGpu));
  const aim = goesOn ? Math.min(tolerance, CHEAP_RESIDUAL) : tolerance;
  const random = seededRandom(brief.seed + before.iterations);
  const result = await METHODS[method](engines, problem, {
    ...brief,
    tolerance,
    aim,
    random,
  });

  const { values, vectors, truncation } = result;
  // Products with the centred rows converge on each variance to its own size.
  const rounding = isCentered ? 0 : gramError(source, values[0]);
  const pairs: Eigenpairs = {
    values: values.subarray(0, count),
    vectors: rowRange(vectors, 0, Math.min(count, vectors.rows)),
    rounding: new Float64Array(count + 1).fill(rounding),
    truncation,
  };
  return {
    solver: 'qr',
    source,
    pairs,
    start: resolvedVectors(result, rounding + problem.noise(values[0])),
    iterations: before.iterations + result.iterations,
    ...(result.converged ? await review(source, pairs, brief, isCentered) : { status: 'slow' }),
  };
}
