// The rule of trust. A result is accepted if worst-case rounding keeps it within the tolerance. Float32 is also accepted
// if its measured errors do, together with the one error that no float32 pass can measure: that of storing the data.
import { sum, vectorOf } from '../dense/vector.js';
import type { Source } from '../sources/source.js';
import { measureErrors, sketchedResiduals } from './check.js';
import { NEAR_TIE, type Tolerance, WHITENING_ERROR } from './promise.js';
import { type Eigenpairs, gramError, scoreNoise, storageError } from './rounding.js';

/** A variance counts as seen only where it is this many times the rounding that could hide it. */
export const CLEARANCE = 4;

/** Measured: rows that are made orthonormal in float32 lean towards one another by less than this. */
const SCORES_LEAN = 6e-6;

export interface Verdict {
  /** A `'coarse'` result may be mended by another pass in this precision, but not a `'hopeless'` one. */
  readonly status: 'trusted' | 'coarse' | 'hopeless';
  /** The first component that must be solved for again, if not all must. */
  readonly firstSuspect?: number;
  /** For each vector, the variance that cannot be told from 0. */
  readonly noise: Float64Array;
}

/** What is asked of the `count` leading pairs. With `hasOwnTolerance`, the user has chosen how far the iteration goes. */
export interface Claim extends Tolerance {
  readonly count: number;
  readonly hasOwnTolerance?: boolean;
}

/** What both precisions are judged by. */
interface Evidence {
  /** For each component that can be other than null, the error that its variance may have. */
  readonly allowed: Float64Array;
  /** For each vector: the magnitude of its scores, the variance that no solver could tell from 0, and the iteration's error. */
  readonly magnitudes: Float64Array;
  readonly noise: Float64Array;
  readonly truncation: Float64Array;
  /** Whether a component may be missing, which no check of the vectors at hand would show. */
  readonly isIncomplete: boolean;
}

export async function assess(source: Source, pairs: Eigenpairs, claim: Claim): Promise<Verdict> {
  const { profile } = source.engine;
  const { values, vectors, rounding } = pairs;
  const { count, relative, floor } = claim;
  const checked = Math.min(count, source.maxRank);
  const allowed = vectorOf(checked, (i) => relative * Math.max(values[i], 0) + floor);
  const magnitudes = source.magnitudes(vectors);
  const entryNoise = source.entryNoise?.(values, vectors);
  const noise = magnitudes.map((size, i) =>
    entryNoise ? entryNoise[i] + scoreNoise(profile, 0) : scoreNoise(profile, size),
  );
  const truncation = (!claim.hasOwnTolerance && pairs.truncation) || new Float64Array(vectors.rows);

  const visible = Math.max(values[checked - 1] / CLEARANCE, floor);
  const mayHide = (error: number, i: number) => i >= checked && error > Math.max(visible, noise[i] ?? 0);
  const isIncomplete =
    (checked < source.maxRank && rounding.some(mayHide)) ||
    (vectors.rows < source.size && !!(await source.needsAll?.(values, count)));

  const evidence = { allowed, magnitudes, noise, truncation, isIncomplete };
  return profile.precision === 'float64'
    ? assessFloat64(source, pairs, evidence)
    : assessFloat32(source, pairs, evidence, claim);
}

function assessFloat64(
  source: Source,
  pairs: Eigenpairs,
  { allowed, noise, truncation, isIncomplete }: Evidence,
): Verdict {
  const { values, vectors, rounding } = pairs;
  const firstSuspect = allowed.findIndex((limit, i) => !(rounding[i] <= Math.max(limit, noise[i])));
  // A matrix has no rows to go back to, so nothing could improve on its whole solve.
  const isFinal = !source.centered && vectors.rows === source.size && !pairs.truncation;
  if (isFinal || (!isIncomplete && firstSuspect < 0))
    return { status: 'trusted', noise: noise.map((level, i) => level + rounding[i] + truncation[i]) };
  // Below its rounding, a variance may be mostly its coupling to larger ones, so those are suspects too.
  const last = allowed.length - 1;
  return {
    status: 'coarse',
    noise,
    firstSuspect: isIncomplete || values[last] <= rounding[last] ? 0 : firstSuspect,
  };
}

/** Float32 has three ways to earn trust, the cheapest first: the worst case, the sketch, and one more pass. */
async function assessFloat32(
  source: Source,
  pairs: Eigenpairs,
  evidence: Evidence,
  claim: Claim,
): Promise<Verdict> {
  const { allowed, magnitudes, noise, truncation } = evidence;
  const { values } = pairs;
  const checked = allowed.length;
  const stored = allowed.map((_, i) => storageError(source, magnitudes[i], values[i], values[0]));
  if (!allowed.every((limit, i) => stored[i] < limit)) return { status: 'hopeless', noise };
  // Wide data's components are made after any check, and whitening magnifies their lean by the ratio of the spreads.
  const magnifiedLean = SCORES_LEAN * Math.sqrt(values[0] / values[checked - 1]);
  if (source.scores && claim.floor === 0 && magnifiedLean > WHITENING_ERROR)
    return { status: 'hopeless', noise };
  if (evidence.isIncomplete) return { status: 'coarse', noise };

  const worstCase = gramError(source, values[0]);
  if (allowed.every((limit, i) => stored[i] + truncation[i] + worstCase <= limit))
    return { status: 'trusted', noise };

  const residuals = source.sketch && (await sketchedResiduals(source, pairs, checked));
  const fits = (residual: number, i: number) =>
    stored[i] + residual <= allowed[i] && values[i] > noise[i] + residual;
  if (residuals?.every(fits)) return { status: 'trusted', noise };

  // Wide data's null components are made later, orthogonal to the rest.
  const nullCount = source.scores ? 0 : claim.count - checked;
  const bundles = await measureErrors(source, pairs, magnitudes.subarray(0, checked), claim, nullCount);
  const withErrors = noise.slice();
  let firstSuspect = checked;
  for (const { start, end, excess, firstCoupled, leansOutside } of bundles) {
    const isTurned = firstCoupled < end || (leansOutside && !claim.hasOwnTolerance);
    for (let i = start; i < end; i++) {
      const error = stored[i] + truncation[i] + excess * allowed[i];
      withErrors[i] += error;
      // A value that is taken for noise becomes 0, and then errs by all of itself too.
      const total = error + (values[i] <= withErrors[i] ? Math.abs(values[i]) : 0);
      if (isTurned || !(total <= allowed[i])) firstSuspect = Math.min(firstSuspect, start, firstCoupled);
    }
  }
  return firstSuspect < checked
    ? { status: 'coarse', noise, firstSuspect }
    : { status: 'trusted', noise: withErrors };
}

/** Whether the rounding of G could change how many components exceed the share, by more than a near tie. */
export function isCountInDoubt(source: Source, values: Float64Array, count: number, share: number): boolean {
  const error = gramError(source, 1);
  const held = sum(values.subarray(0, count));
  return error > NEAR_TIE * (1 - share) && Math.min(held - share, share - held + values[count - 1]) < error;
}
