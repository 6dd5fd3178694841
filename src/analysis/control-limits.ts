// The limits of multivariate process control (Nomikos and MacGregor, 1995).
import jStat from 'jstat';
import { FLOAT32_ANGLE } from '../accuracy/promise.js';
import * as rule from '../data/options.js';
import { isTensor } from '../data/table.js';
import type { MatrixData } from '../data/types.js';
import { length } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import type { PCA } from '../models/pca.js';
import { perRow, requirePca } from './checks.js';

/** Options of {@link controlLimits}. */
export interface ControlLimitOptions {
  /** The share of normal rows that should stay within each limit. Default 0.95. */
  confidence?: number;
}

export interface ControlLimits {
  /** The limit of `hotellingT2`. */
  readonly t2: number;
  /** The limit of `reconstructionError`. */
  readonly q: number;
}

export const DEFAULT_CONFIDENCE = 0.95;

/** Float64 reconstructs a row that lies among the components to within this share of its length. */
const FLOAT64_ROUNDING = 1e-12;

/** The values of T² and Q above which a new row is unusual. `x` holds rows that are known to be normal. */
export function controlLimits(pca: PCA, x: MatrixData, options: ControlLimitOptions = {}): ControlLimits {
  requirePca(pca);
  rule.checkOptions(options, { confidence: rule.fraction });
  const errors = pca.reconstructionError(x);
  const isRounded = isTensor(errors);
  return limitsFrom(pca, perRow(errors), options.confidence, isRounded);
}

/** {@link controlLimits} from the rows' reconstruction errors. `isRounded` tells that they were computed on tensors. */
export function limitsFrom(
  pca: PCA,
  errors: ArrayLike<number>,
  confidence = DEFAULT_CONFIDENCE,
  isRounded = false,
): ControlLimits {
  // A row that `missing: 'drop'` leaves out has no error.
  const usable = Float64Array.from(errors).filter((error) => pca.missing !== 'drop' || !Number.isNaN(error));
  if (usable.length < 2) {
    throw new PCAError('INVALID_SHAPE', `Control limits need 2 complete rows, but got ${usable.length}.`);
  }
  const bad = usable.findIndex((error) => !Number.isFinite(error));
  if (bad >= 0) {
    throw new PCAError(
      'NON_FINITE',
      `Row ${Array.from(errors).findIndex((error) => Object.is(error, usable[bad]))} holds NaN, Infinity or a value too large for float32.`,
    );
  }
  const k = pca.nComponents - pca.parameters.nullComponents.length;
  if (k === 0) throw new PCAError('SINGULAR', 'The model has no variance, so it has no control limits.');

  // Where the components leave nothing, the errors are only rounding, which must not raise an alarm.
  const rounding = isRounded || pca.isFloat32 ? FLOAT32_ANGLE : FLOAT64_ROUNDING;
  const longestSquared =
    pca.explainedVariance[0] * jStat.chisquare.inv(Math.max(confidence, DEFAULT_CONFIDENCE), k);
  return {
    t2: hotellingLimit(pca, k, pca.nSamples ?? usable.length, confidence),
    q: Math.max(boxLimit(usable, confidence), rounding ** 2 * longestSquared),
  };
}

/** With the default `center` and `ddof`, this is k(n² − 1) / (n(n − k)) · F(k, n − k). */
function hotellingLimit({ parameters: { center, ddof } }: PCA, k: number, n: number, confidence: number) {
  const freedom = n - k + (center ? 0 : 1);
  if (freedom <= 0) {
    throw new PCAError(
      'INVALID_SHAPE',
      `The limit of T² needs more rows than components, but there are ${n} and ${k}. Keep fewer components.`,
    );
  }
  // A new row's distance from the fitted mean includes that mean's own error.
  const inflation = center ? 1 + 1 / n : 1;
  return ((inflation * k * (n - ddof)) / freedom) * jStat.centralF.inv(confidence, k, freedom);
}

/** The quantile of g·χ²(h), where g and h give it the errors' mean and variance (Box, 1954). */
function boxLimit(errors: Float64Array, confidence: number): number {
  const mean = errors.reduce((total, error) => total + error / errors.length, 0);
  const deviation = length(errors.map((error) => error - mean)) / Math.sqrt(errors.length - 1);
  if (deviation <= Number.EPSILON * mean) return mean;
  const freedom = 2 * (mean / deviation) ** 2;
  return (mean / freedom) * jStat.chisquare.inv(confidence, freedom);
}
