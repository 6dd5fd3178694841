import * as rule from '../data/options.js';
import { DATA_RULES, type DataOptions } from '../data/reading.js';
import type { Table } from '../data/table.js';
import type { Vector } from '../data/types.js';
import type { Precision } from '../engine/choose-engine.js';
import { MISSING, type Missing, MISSING_BY_ROW, type MissingByRow } from '../missing/method.js';
import type { Solver } from '../solvers/attempt.js';
import type { Orthogonalizer } from '../solvers/orthonormalize.js';
import type { TaskOptions } from '../task.js';

/** Options of everything that can run on a backend. */
export interface ComputeOptions extends TaskOptions {
  /**
   * `'float32'`: tensor ops on the active backend. `'float64'`: the CPU fallback. `'auto'`, the default: the
   * fastest way that keeps the accuracy promise.
   */
  precision?: Precision;
}

/** Options of every fit. */
export interface FitOptions<Method extends Missing = MissingByRow> extends ComputeOptions, DataOptions {
  /** Whether to subtract each column's mean. Default `true`. */
  center?: boolean;
  /** Variances and standard deviations divide by `n - ddof`. Default 1. */
  ddof?: number;
  /** One non-negative weight for each row. A weight of 2 equals the row given twice. */
  weights?: Vector;
  /**
   * What NaN, `null` and `undefined` mean. `'error'`, the default, refuses them, and `'drop'` leaves their rows out.
   * `PCA.fit` of a matrix also takes `'mean'`, which fills a cell with its column's mean, and `'estimate'`, which fits
   * probabilistic PCA to the observed cells. The model keeps the choice.
   */
  missing?: Method;
}

/** Options of {@link PCA.fit}. */
export interface PCAOptions extends FitOptions<Missing> {
  /**
   * A count; or a share strictly between 0 and 1, for the fewest components whose cumulative ratio exceeds it;
   * or `'mle'`, for Minka's estimate. Default `min(n, d)`.
   */
  nComponents?: number | 'mle';
  /** `true` divides each column by its standard deviation; a vector gives the divisors. Default `false`. */
  scale?: boolean | Vector;
  /** Whether scores get unit variance. A null direction scores 0. Default `false`. */
  whiten?: boolean;
  /** Default `'auto'`, which chooses by shape, number of components and backend. */
  solver?: Solver | 'auto';
  /** The QR step of the `'qr'` solver. `'householder'` uses `tf.linalg.qr`, for small sizes. Default `'cholesky'`. */
  orthogonalizer?: Orthogonalizer;
  /** The iteration's largest residual, relative to the variance. When set, it replaces the accuracy promise. */
  tolerance?: number;
  /** The most cycles of the iteration. Default 100, or 1,000 steps of EM for `missing: 'estimate'`. */
  maxIterations?: number;
  /** The seed of the iteration's random start. Default 0. */
  seed?: number;
}

export const COMPUTE_RULES: rule.Rules<ComputeOptions> = {
  precision: rule.oneOf('auto', 'float32', 'float64'),
  signal: {
    expected: 'an AbortSignal',
    accepts: (value) => typeof (value as Partial<AbortSignal> | null)?.aborted === 'boolean',
  },
  onProgress: { expected: 'a function', accepts: (value) => typeof value === 'function' },
};

export const FIT_RULES: rule.Rules<FitOptions> = {
  center: rule.boolean,
  ddof: rule.nonNegative,
  weights: rule.vector,
  missing: MISSING_BY_ROW,
  ...DATA_RULES,
  ...COMPUTE_RULES,
};

export const PCA_RULES: rule.Rules<PCAOptions> = {
  nComponents: rule.either(rule.positiveInteger, rule.fraction, rule.oneOf('mle')),
  scale: rule.either(rule.boolean, rule.vector),
  whiten: rule.boolean,
  solver: rule.oneOf('auto', 'eig', 'svd', 'qr'),
  orthogonalizer: rule.oneOf('cholesky', 'householder'),
  tolerance: rule.fraction,
  maxIterations: rule.positiveInteger,
  seed: rule.number('a whole number', Number.isInteger),
  ...FIT_RULES,
  missing: MISSING,
};

/** For work with so few operations on each number, or so strict an expectation, that plain data is best left in float64. */
export function precisionFor({ precision = 'auto' }: ComputeOptions, table: Table): Precision {
  return precision === 'auto' && table.kind !== 'tensor' ? 'float64' : precision;
}
