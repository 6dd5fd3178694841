// What the plan asks of a solver, and what comes of it.
import type { Demands, Tolerances } from '../accuracy/promise.js';
import type { Eigenpairs } from '../accuracy/rounding.js';
import { assess, CLEARANCE, isCountInDoubt, type Verdict } from '../accuracy/trust.js';
import { type Matrix, rowRange } from '../dense/matrix.js';
import type { Eigensystem } from '../dense/tridiagonal-qr.js';
import type { Source } from '../sources/source.js';
import { countFor, type Goal, nextCount } from './goal.js';
import type { Orthogonalizer } from './orthonormalize.js';
import type { Placement } from './placement.js';

/** `'eig'`: eigenvectors of the covariance or Gram matrix. `'svd'`: SVD of the centred data. `'qr'`: QR iteration. */
export type Solver = 'eig' | 'svd' | 'qr';

/** What an iteration multiplies by: the rows as they were measured, G once formed, or the exactly centred rows. */
export const OPERATORS = ['rows', 'gram', 'centered'] as const;

export interface IterationAttempt {
  readonly solver: 'qr';
  readonly count: number;
  readonly operator: (typeof OPERATORS)[number];
  /** By default, all of it runs on the source's engine. */
  readonly placement?: Placement;
  /** By default the block is filtered. The others keep their earlier blocks, which Lanczos's method makes narrow. */
  readonly method?: 'filter' | 'krylov' | 'lanczos';
  /** The most products that are worth making. */
  readonly budget: number;
  /** The cost of one product, in units of the other work in a cycle. */
  readonly applyCost: number;
}

export interface DirectAttempt {
  readonly solver: 'eig' | 'svd';
  readonly count: number;
  /** The most passes over the rows that may refine the result. */
  readonly passes: number;
}

/** `isRemedy` marks an attempt that only adds digits. It is skipped where the iteration before it did not converge. */
export type Attempt = (IterationAttempt | DirectAttempt) & { readonly isRemedy?: boolean };

export interface SolverSettings extends Demands, Goal {
  readonly orthogonalizer: Orthogonalizer;
  readonly maxIterations: number;
  readonly seed: number;
}

/** What every attempt on one engine is held to. */
export interface Brief extends SolverSettings, Tolerances {
  /** Whether float64 can take over. */
  readonly hasFallback: boolean;
}

export interface Outcome {
  /** An iteration may be too `'slow'`, or its count fall `'short'` of the share. The others are verdicts on accuracy. */
  readonly status: Verdict['status'] | 'slow' | 'short';
  readonly solver: Solver;
  /** The source that the pairs belong to. */
  readonly source: Source;
  readonly pairs: Eigenpairs;
  /** Absent if the status is one of those two. */
  readonly verdict?: Verdict;
  /** How many components the next attempt should find. */
  readonly leastCount?: number;
  /** The vectors that are worth going on from. */
  readonly start?: Matrix;
  readonly iterations: number;
}

/** Whether the pairs meet the goal, and can be trusted. A last chance is held to what is required, and not to the aim. */
export async function review(
  source: Source,
  pairs: Eigenpairs,
  brief: Brief,
  isLastChance: boolean,
): Promise<Pick<Outcome, 'status' | 'verdict' | 'leastCount'>> {
  const { values, vectors } = pairs;
  const found = countFor(brief, values);
  if (found === undefined) return { status: 'short', leastCount: nextCount(brief, values) };
  // A doubt about the count can be settled only by all the variances.
  const count = brief.share && isCountInDoubt(source, values, found, brief.share) ? brief.most : found;
  if (count > vectors.rows) return { status: 'short', leastCount: count };
  const tolerance = (isLastChance ? brief.required : brief.aim)(values[0]);
  const verdict = await assess(source, pairs, {
    count,
    hasOwnTolerance: brief.tolerance !== undefined,
    ...tolerance,
  });
  return { status: verdict.status, verdict };
}

/**
 * A vector whose value is lost in the `rounding` may be an exact eigenvector and yet not a leading one. An iteration
 * that began from it would stop at once, so only the others are handed on.
 */
export function resolvedVectors({ values, vectors }: Eigensystem, rounding: number): Matrix {
  const count = values.findIndex((value) => !(value > CLEARANCE * rounding));
  return rowRange(vectors, 0, count < 0 ? vectors.rows : Math.min(count, vectors.rows));
}
