// The leading eigenpairs of a centred kernel matrix: plan, form, centre, solve, check.
import { PROMISE, type Tolerances } from '../accuracy/promise.js';
import { type Matrix, rowRange } from '../dense/matrix.js';
import { sum } from '../dense/vector.js';
import { withEngine } from '../engine/choose-engine.js';
import type { Engine } from '../engine/engine.js';
import { PCAError } from '../errors.js';
import { finish, type FitInfo, withoutVariance } from '../fit/finish.js';
import type { Route } from '../fit/plan.js';
import type { Settings } from '../fit/settings.js';
import type { Attempt, Brief, Outcome } from '../solvers/attempt.js';
import { solve } from '../solvers/solve.js';
import type { Task } from '../task.js';
import { entryError, float64Error, isCheckable } from './entry-error.js';
import { passesExactCheck } from './exact-check.js';
import type { KernelMatrix } from './kernel-matrix.js';
import { planKernelFit } from './plan.js';
import { centeringOf, KernelSource, rowSumsOf } from './source.js';

/** In the units of the matrix's entries. */
export interface KernelEigenpairs {
  /** Largest first. What cannot be told from 0 is 0. */
  readonly values: Float64Array;
  readonly vectors: Matrix;
  /** The lowest of the values as it was found, which may be negative. */
  readonly lowest: number;
  /** The mean of each row of the matrix. */
  readonly means: Float64Array;
  readonly info: FitInfo;
}

/** The part of float32's promise that the entries may use up. The solver has the rest. */
const ENTRY_SHARE = 0.5;

/** Below this, the matrix's entries have lost digits to underflow. */
const SMALLEST_TOTAL = { float32: 1e-30, float64: 1e-290 };

/** Forming the matrix takes about this share of a fit. */
const FORMING_SHARE = 0.6;

export async function eigenpairsOf(
  matrix: KernelMatrix,
  settings: Settings,
  task: Task,
): Promise<KernelEigenpairs> {
  const warm: { start?: Matrix } = {};
  let found: KernelEigenpairs | undefined;
  for (const route of await planKernelFit(matrix, settings)) {
    found ??= await withEngine(route.profile, task, !route.hasFallback, (engine) =>
      eigenpairsOn(engine, matrix, route, settings, warm),
    );
  }
  return found!;
}

/** Throws what the next route may cure. That one goes on from the vectors that are left in `warm`. */
async function eigenpairsOn(
  engine: Engine,
  matrix: KernelMatrix,
  { attempts, isExact, hasFallback }: Route,
  settings: Settings,
  warm: { start?: Matrix },
): Promise<KernelEigenpairs> {
  const { profile, task } = engine;
  const { precision } = profile;
  const isFloat32 = precision === 'float32';

  // Form and centre.
  task.begin('measure', FORMING_SHARE);
  const tiles = await matrix.tilesOn(engine);
  const sums = await rowSumsOf(tiles, matrix);
  const bounds = matrix.roundingBounds(sums);
  const centering = await centeringOf(tiles, sums);
  const { means } = centering;
  const trace = sum(centering.diagonal);
  if (!Number.isFinite(trace)) throw isFloat32 && matrix.isDefinite ? unresolved(precision) : notFinite();
  // An indefinite matrix's trace says nothing of its size.
  const total = matrix.isDefinite ? trace : Math.max(trace, bounds.norm);
  const source = new KernelSource(tiles, centering, total, Math.min(matrix.maxRank, matrix.size - 1));
  if (source.maxRank === 0) {
    const { variances, components, info } = withoutVariance(source, settings);
    return { values: variances, vectors: components, lowest: 0, means, info };
  }
  if (!(total > SMALLEST_TOTAL[precision]) || (isFloat32 && !isCheckable(matrix, profile, bounds)))
    throw unresolved(precision);

  // Solve.
  const share = isFloat32 ? 1 - ENTRY_SHARE : 1;
  const brief = { ...settings, hasFallback, ...tolerancesOf(settings, isExact, share) };
  const outcome = await solveInTurn(source, attempts, brief, warm.start);
  warm.start = outcome.start;
  if (outcome.status === 'slow') throw notConverged(settings);
  if (outcome.status !== 'trusted') throw unresolved(precision);

  // Check the entries, against the least that any wanted eigenvalue may err by.
  const { values, vectors } = outcome.pairs;
  const count = Math.min(settings.count!, source.maxRank);
  const lowest = total * values[settings.count! - 1];
  const { relative, floor } = tolerancesOf(settings, false, isFloat32 ? ENTRY_SHARE : 1).aim(
    total * Math.abs(values[0]),
  );
  const allowed = relative * Math.max(total * values[count - 1], -lowest) + floor;
  const error = isFloat32
    ? await entryError(matrix, tiles, bounds, rowRange(vectors, 0, count), allowed)
    : float64Error(matrix, bounds, trace);
  // Where float64 can take over, that costs no more than the exact check.
  const isSound =
    error <= allowed ||
    (isFloat32 && !hasFallback && (await passesExactCheck(matrix, outcome, count, error / total)));
  if (!isSound) throw unresolved(precision);

  const { variances, components, info } = await finish(outcome, brief);
  return { values: variances, vectors: components, lowest, means, info };
}

/** A kernel matrix has no rows to go back to, so even in float64 it keeps the floor of `'auto'`. */
function tolerancesOf({ precision }: Settings, isExact: boolean, share: number): Tolerances {
  const { relative } = PROMISE[isExact ? 'float64' : 'auto'];
  const { floor } = PROMISE[precision === 'float32' ? precision : 'auto'];
  const aim = (largest: number) => ({ relative: share * relative, floor: share * floor * largest });
  return { isExact, aim, required: aim };
}

/** The driver would not follow one iteration with another on the same operator. */
async function solveInTurn(
  source: KernelSource,
  attempts: readonly Attempt[],
  brief: Brief,
  start?: Matrix,
): Promise<Outcome> {
  const [first, ...rest] = attempts;
  if (rest[0]?.solver !== 'qr') return solve(source, attempts, brief, start);
  const outcome = await solve(source, [first], brief, start);
  const isSettled = outcome.status === 'trusted' || (outcome.status !== 'slow' && brief.hasFallback);
  return isSettled ? outcome : solve(source, rest, brief, outcome.start);
}

function notConverged({ maxIterations }: Settings): PCAError {
  return new PCAError(
    'NOT_CONVERGED',
    `The iteration on the kernel matrix did not converge within maxIterations (${maxIterations}). ` +
      "Raise that or tolerance, or use solver: 'eig'.",
  );
}

function unresolved(precision: 'float32' | 'float64'): PCAError {
  const advice = precision === 'float32' ? "use precision: 'auto'" : 'standardize the data';
  return new PCAError(
    'PRECISION_LOSS',
    `In ${precision}, the kernel matrix has too few digits for the components asked for. Lower nComponents, or ${advice}.`,
  );
}

function notFinite(): PCAError {
  return new PCAError(
    'OUT_OF_RANGE',
    'Some kernel values are not finite: they overflow, or a fractional degree meets a negative gamma·x·y + coef0. ' +
      'Rescale the data, or change those options.',
  );
}
