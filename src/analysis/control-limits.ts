// The limits of multivariate process control (Nomikos and MacGregor, 1995).
import { FLOAT32_ANGLE } from '../accuracy/promise.js';
import * as rule from '../data/options.js';
import { isTensor } from '../data/table.js';
import type { MatrixData } from '../data/types.js';
import { length } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import type { PCA } from '../models/pca.js';
import { requirePca } from './checks.js';
import { chiSquareQuantile, fQuantile, sampleQuantile } from './quantiles.js';
import { numbersOf } from './readback.js';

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

const DEFAULT_CONFIDENCE = 0.95;

/** Float64 reconstructs a row that lies among the components to within this share of its length. */
const FLOAT64_ROUNDING = 1e-12;

/** The errors of normal rows give a χ² of at least one degree of freedom. Half of that is not chance, but outliers. */
const FEWEST_NORMAL_DEGREES = 0.5;

/**
 * The values of T² and Q above which a new row is unusual. `x` holds rows that are known to be normal. The rows that the
 * model was fitted to give too low a limit of Q, unless there are many of them.
 */
export function controlLimits(pca: PCA, x: MatrixData, options: ControlLimitOptions = {}): ControlLimits {
  requirePca(pca);
  rule.checkOptions(options, { confidence: rule.fraction });
  const errors = pca.reconstructionError(x);
  const isRounded = isTensor(errors);
  return limitsFrom(pca, numbersOf(errors), options.confidence, isRounded);
}

/** {@link controlLimits} from the rows' reconstruction errors. `isRounded` tells that they were computed on tensors. */
export function limitsFrom(
  pca: PCA,
  errors: ArrayLike<number>,
  confidence = DEFAULT_CONFIDENCE,
  isRounded = false,
): ControlLimits {
  const usable = usableErrors(errors, pca.missing === 'drop');
  const k = pca.nComponents - pca.parameters.nullComponents.length;
  if (k === 0) throw new PCAError('SINGULAR', 'The model has no variance, so it has no control limits.');
  return {
    t2: hotellingLimit(pca, k, pca.nSamples ?? usable.length, confidence),
    q: Math.max(boxLimit(usable, confidence), roundingLimit(pca, k, isRounded)),
  };
}

/** A row that `missing: 'drop'` leaves out has an error of NaN. So has a tensor's bad row, since tensors are not checked. */
function usableErrors(errors: ArrayLike<number>, drops: boolean): Float64Array {
  const usable = Float64Array.from(errors).filter((error, row) => {
    if (Number.isFinite(error)) return true;
    if (drops && Number.isNaN(error)) return false;
    throw new PCAError('NON_FINITE', `Row ${row} holds NaN, Infinity or a value too large for float32.`);
  });
  if (usable.length >= 2) return usable;
  throw new PCAError('INVALID_SHAPE', `Control limits need 2 complete rows, but got ${usable.length}.`);
}

/** Where the components leave nothing, a row's error is only rounding, which must not raise an alarm. Otherwise 0. */
function roundingLimit(pca: PCA, k: number, isRounded: boolean): number {
  if (k < pca.nFeatures && pca.parameters.residualVariance !== 0) return 0;
  const rounding = isRounded || pca.isFloat32 ? FLOAT32_ANGLE : FLOAT64_ROUNDING;
  // Rounding grows with a row's length, and few rows have a squared length above this.
  const longRow = pca.explainedVariance[0] * chiSquareQuantile(DEFAULT_CONFIDENCE, k);
  return rounding ** 2 * longRow;
}

/** With the default `center` and `ddof`, this is k(n² − 1) / (n(n − k)) · F(k, n − k). */
function hotellingLimit({ parameters: { center, ddof } }: PCA, k: number, n: number, confidence: number) {
  const freedom = n - k + (center ? 0 : 1);
  if (freedom <= 0) {
    throw new PCAError(
      'INVALID_SHAPE',
      `The limit of T² needs more rows than the ${k} components, but the model has ${n}. A weight counts as that many rows.`,
    );
  }
  // A new row's distance from the fitted mean includes that mean's own error.
  const inflation = center ? 1 + 1 / n : 1;
  return ((inflation * k * (n - ddof)) / freedom) * fQuantile(confidence, k, freedom);
}

/** The quantile of g·χ²(h), where g and h give it the errors' mean and variance (Box, 1954). */
function boxLimit(errors: Float64Array, confidence: number): number {
  const mean = errors.reduce((total, error) => total + error / errors.length, 0);
  const deviation = length(errors.map((error) => error - mean)) / Math.sqrt(errors.length - 1);
  if (deviation <= Number.EPSILON * mean) return mean;
  const freedom = 2 * (mean / deviation) ** 2;
  const limit = (mean / freedom) * chiSquareQuantile(confidence, freedom);
  // A gross outlier skews that χ² so far that its quantile falls below nearly every error.
  return freedom < FEWEST_NORMAL_DEGREES ? Math.max(limit, sampleQuantile(confidence, errors)) : limit;
}
