// What a solver is asked for, and what it gives.
import type { Matrix } from '../dense/matrix.js';
import type { Precision } from '../engine/choose-engine.js';
import type { Orthogonalizer } from './orthonormalize.js';
import type { Solver } from './plan.js';

export interface Settings {
  /** A count of components, or a share of the variance below 1. */
  readonly wanted: number;
  readonly center: boolean;
  readonly scale: boolean | Float64Array;
  /** Whether small variances will be divided by, and so must be right to their own size. */
  readonly whiten: boolean;
  readonly ddof: number;
  readonly precision: Precision;
  readonly solver: Solver | 'auto';
  readonly orthogonalizer: Orthogonalizer;
  readonly tolerance?: number;
  readonly maxIterations: number;
  readonly seed: number;
}

/** What really ran. */
export interface FitInfo {
  /** The tfjs backend's name. The float64 fallback reports `'cpu'`. */
  readonly backend: string;
  readonly precision: 'float32' | 'float64';
  /** `'none'` for a model that was fitted elsewhere. */
  readonly solver: Solver | 'none';
  /** Cycles of the QR iteration; for the other solvers, passes over the data after the first. */
  readonly iterations: number;
}

export interface Decomposition {
  /** Orthonormal rows, of either sign. */
  readonly components: Matrix;
  readonly variances: Float64Array;
  /** The components whose spread is only rounding. */
  readonly nullComponents: readonly number[];
  readonly totalVariance: number;
  /** The variance outside the components. Subtracting them from the total could lose all its digits. */
  readonly residualVariance: number;
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
  readonly info: FitInfo;
}
