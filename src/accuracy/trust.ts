// The rule of trust. A result is accepted if worst-case rounding keeps it within the tolerance. Float32 is also accepted
// if its measured errors do, together with the one error that no float32 pass can measure: that of storing the data.
import { sum, vectorOf } from '../dense/vector.js';
import type { Source } from '../sources/source.js';
import { measureErrors, sketchedResiduals } from './check.js';
import { NEAR_TIE, PROMISE, TIED_ANGLE, type Tolerance } from './promise.js';
import { type Eigenpairs, gramError, scoreNoise, storageError } from './rounding.js';

/** A variance counts as seen only where it is this many times the rounding that could hide it. */
export const CLEARANCE = 4;

export interface Verdict {
  /** A `'coarse'` result may be mended by another pass in this precision, but not a `'hopeless'` one. */
  readonly status: 'trusted' | 'coarse' | 'hopeless';
  /** The first component that must be solved for again, if not all must. */
  readonly firstSuspect?: number;
  /** For each vector, the variance that cannot be told from 0. */
  readonly noise: Float64Array;
}

/** Judges the `count` leading pairs. With `ownTolerance`, the user has chosen how far the iteration goes. */
export async function assess(
  source: Source,
  pairs: Eigenpairs,
  count: number,
  tolerance: Tolerance,
  ownTolerance: boolean,
): Promise<Verdict> {
  const { profile } = source.engine;
  const { relative, floor } = tolerance;
  const isFloat32 = profile.precision === 'float32';
  const { values, vectors, rounding } = pairs;
  const checked = Math.min(count, source.maxRank);
  const magnitudes = source.magnitudes(vectors);
  // The variance along each vector that no solver could tell from 0.
  const entryNoise = source.entryNoise?.(values, vectors);
  const noise = magnitudes.map((size, i) =>
    entryNoise ? entryNoise[i] + scoreNoise(profile, 0) : scoreNoise(profile, size),
  );
  const truncation = (i: number) => (ownTolerance ? 0 : (pairs.truncation?.[i] ?? 0));
  const allowed = vectorOf(checked, (i) => relative * Math.max(values[i], 0) + floor);
  // What storing the data in float32 leaves of that.
  const room = isFloat32
    ? allowed.map((limit, i) => limit - storageError(source, magnitudes[i], values[i], values[0]))
    : allowed;
  if (isFloat32 && !room.every((limit) => limit > 0)) return { status: 'hopeless', noise };

  const trusted = (errors: (i: number) => number): Verdict => ({
    status: 'trusted',
    noise: noise.map((level, i) => level + errors(i)),
  });
  // A matrix has no rows to go back to, so nothing could improve on its whole solve.
  if (!isFloat32 && !source.centered && vectors.rows === source.size && !pairs.truncation)
    return trusted((i) => rounding[i]);

  // A component that rounding has hidden is in none of the vectors, so no check of those would find it.
  const visible = Math.max(values[checked - 1] / CLEARANCE, floor);
  const mayHide = (error: number, i: number) => i >= checked && error > Math.max(visible, noise[i] ?? 0);
  if (checked < source.maxRank && rounding.some(mayHide)) return { status: 'coarse', noise };
  if (vectors.rows < source.size && (await source.needsAll?.(values, count)))
    return { status: 'coarse', noise };

  if (!isFloat32) {
    const firstSuspect = room.findIndex((limit, i) => !(rounding[i] <= Math.max(limit, noise[i])));
    if (firstSuspect < 0) return trusted((i) => rounding[i] + truncation(i));
    // Below its rounding, a variance may be mostly its coupling to larger ones, so those are suspects too.
    return {
      status: 'coarse',
      noise,
      firstSuspect: values[checked - 1] > rounding[checked - 1] ? firstSuspect : 0,
    };
  }

  // Float32 has three ways to earn trust, the cheapest first: the worst case, the sketch, and one more pass.
  const worstCase = gramError(source, values[0]);
  if (room.every((limit, i) => truncation(i) + worstCase <= limit)) return trusted(() => 0);

  const residuals = source.sketch && (await sketchedResiduals(source, pairs, checked));
  if (residuals?.every((residual, i) => residual <= room[i] && values[i] > noise[i] + residual))
    return trusted(() => 0);

  const errors = new Float64Array(noise.length);
  let firstSuspect = checked;
  // Null components that are kept lean back by as much as the others lean towards them, so those get half their angle.
  const outsideAngle = count > checked && !source.scores ? TIED_ANGLE / 2 : PROMISE.float32.angle;
  for (const bundle of await measureErrors(
    source,
    pairs,
    magnitudes.subarray(0, checked),
    tolerance,
    outsideAngle,
  )) {
    const { start, end, excess, firstCoupled } = bundle;
    const isTurned = firstCoupled < end || (bundle.leansOutside && !ownTolerance);
    for (let i = start; i < end; i++) {
      errors[i] = allowed[i] - room[i] + truncation(i) + excess * allowed[i];
      // A value that is taken for noise becomes 0, and then errs by all of itself too.
      const total = errors[i] + (values[i] <= noise[i] + errors[i] ? Math.abs(values[i]) : 0);
      if (isTurned || !(total <= allowed[i])) firstSuspect = Math.min(firstSuspect, start, firstCoupled);
    }
  }
  return firstSuspect < checked ? { status: 'coarse', noise, firstSuspect } : trusted((i) => errors[i]);
}

/** Whether the rounding of G could change how many components exceed the share, by more than a near tie. */
export function isCountInDoubt(source: Source, values: Float64Array, count: number, share: number): boolean {
  const error = gramError(source, 1);
  const held = sum(values.subarray(0, count));
  return error > NEAR_TIE * (1 - share) && Math.min(held - share, share - held + values[count - 1]) < error;
}
