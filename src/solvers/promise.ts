// The accuracy promise, and the judging of error estimates against it.
import type { Matrix } from '../dense/matrix.js';
import { sum } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import type { CenteredData } from './centered-data.js';
import type { Settings } from './decomposition.js';
import type { Goal } from './goal.js';
import { type Eigenpairs, scoreNoise, targetError } from './rounding.js';

/** A variance λ errs by at most `relative`·λ + `floor`·λ₁, and its vector by (`angle`·λ + `floor`·λ₁) / gap. */
export const PROMISE = {
  auto: { relative: 1e-4, floor: 1e-12, angle: 1e-3 },
  float32: { relative: 1e-4, floor: 1e-9, angle: 1e-3 },
  float64: { relative: 1e-9, floor: 1e-20, angle: 1e-3 },
} as const;

/** Float32 arithmetic can turn a unit vector by this much. */
export const FLOAT32_ANGLE = 2e-6;

/** Of that turn, up to this much goes towards any one other vector. */
const FLOAT32_LEAN = 3e-7;

/** Whitened scores have the identity as covariance to this. */
export const WHITENING_ERROR = 1e-3;

/** Sums of equal terms err several times as much as others, and a variance holds the square of that. */
const PILE_MARGIN = 16;

/**
 * The variances with those that are only the solver's noise set to zero. Throws if, by the error estimates,
 * float32 arithmetic has not kept the promise.
 */
export function certify(
  data: CenteredData,
  { values, vectors, errors }: Eigenpairs,
  maxRank: number,
  { precision, whiten, tolerance, solver }: Settings,
): Float64Array {
  const promise = PROMISE[precision];
  const floor = promise.floor * values[0];
  const isChecked = data.engine.profile.precision === 'float32';
  // The other components end with a rotation in float64.
  const isRounded = solver === 'qr' || data.side === 'rows';

  return scoreNoise(data, vectors).map((noise, i) => {
    if (i >= maxRank) return 0;
    const value = Math.max(values[i], 0);
    // A caller who sets the tolerance has chosen the iteration's error.
    const solverError = tolerance === undefined ? errors[i] : Math.min(errors[i], noise);
    const isNoise = value <= 4 * (noise + solverError);
    if (!isChecked) return isNoise ? 0 : value;
    if (isNoise && value + solverError <= floor) return 0;

    // Repeated rows repeat their rounding, so the noise of all the remaining directions can pile up in a few.
    const mayBePile = sum(values.subarray(i)) <= PILE_MARGIN * (data.size - i) * noise;
    if (mayBePile && value <= floor && !(precision === 'auto' && whiten)) return 0;

    // Noise adds its own variance, and correlates with the scores by chance.
    const added = mayBePile ? value : Math.min(noise, value);
    const error = solverError + added + 4 * Math.sqrt((value * noise) / data.length);
    const gap = Math.min(i > 0 ? values[i - 1] - value : Infinity, value - (values[i + 1] ?? 0) || 0);
    const allowedTurn = promise.angle * value + floor;
    const isKept =
      error <= promise.relative * value + floor &&
      // Wide data's components are scores, so the noise turns them directly.
      (data.side === 'columns' || Math.sqrt(noise / value) * gap <= allowedTurn);
    // The last component has no neighbour below, so its gap can dwarf it and ask for a tiny angle.
    // Where there is no float64 to turn to, only what rounding is likely to break is refused.
    const turn = precision === 'auto' ? FLOAT32_ANGLE : FLOAT32_ANGLE / 10;
    const isPinned = i === data.size - 1 && i > 0 && turn * (values[i - 1] - value) > allowedTurn;
    const leans = isRounded && !survivesRounding(value, values[0]);
    const isBlurred = precision === 'auto' && whiten && (leans || error > (WHITENING_ERROR / 2) * value);
    if (!isKept || isPinned || isBlurred) throw unresolved(data);
    return value;
  });
}

/** The wanted eigenvalues that another pass could make usefully more accurate. */
export function findSuspects(data: CenteredData, goal: Goal, pairs: Eigenpairs): number[] {
  const { values, vectors, errors } = pairs;
  const allowed = allowedErrors(data, values, vectors, errors);
  return Array.from({ length: wantedCount(goal, pairs) }, (_, i) => i).filter(
    (i) => !(errors[i] <= allowed[i]),
  );
}

export function wantedCount(goal: Goal, { values, vectors }: Eigenpairs): number {
  return Math.min(goal.countFrom(values) ?? values.length, goal.maxRank, vectors.rows);
}

/** Whether whitened scores stay uncorrelated with the first when their vector comes out of float32 products. */
export function survivesRounding(value: number, largest: number): boolean {
  return FLOAT32_LEAN * Math.sqrt(largest / value) <= WHITENING_ERROR;
}

export function allowedErrors(
  data: CenteredData,
  values: Float64Array,
  vectors: Matrix,
  errors: Float64Array,
) {
  const target = targetError(data.engine.profile);
  return scoreNoise(data, vectors).map((noise, i) => Math.max(noise, target * (values[i] - errors[i])));
}

export function unresolved({ engine: { profile } }: CenteredData): PCAError {
  return new PCAError(
    'PRECISION_LOSS',
    `The smallest components asked for cannot be resolved in ${profile.precision}. ` +
      "Ask for fewer, or use scale: true or precision: 'float64'.",
  );
}
