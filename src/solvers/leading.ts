import type { Matrix } from '../dense/matrix.js';
import { length } from '../dense/vector.js';
import type { Precision } from '../engine/choose-engine.js';
import { isWorthKeeping } from './blocks.js';
import type { CenteredData } from './centered-data.js';
import type { Goal } from './goal.js';
import { iterateWithMemory } from './krylov.js';
import { iterateOnGram, nextTry, notConverged } from './matrix-iteration.js';
import { chooseRoute, costsOf, keepsEarlierBlocks } from './plan.js';
import { findSuspects } from './promise.js';
import { iterate } from './qr-iteration.js';
import type { IterationResult, IterationSettings } from './ritz.js';
import { EIGEN_ERROR, type Eigenpairs, gramErrors } from './rounding.js';

/** How many components are tried first when a share of the variance decides. */
export const FIRST_TRY = 6;

/**
 * The leading components by QR iteration, with more and more of them until the goal is met. Under `'auto'` it
 * gives nothing where a direct solver would be faster, or once the iteration has stalled.
 */
export async function solveByIteration(
  data: CenteredData,
  goal: Goal,
  solver: 'auto' | 'qr',
  settings: IterationSettings & { precision: Precision },
): Promise<Eigenpairs | undefined> {
  let count = goal.count ?? Math.min(FIRST_TRY, data.size);
  let start: Matrix | undefined;
  let iterations = 0;
  for (;;) {
    const result = await leading(data, goal, solver, settings, count, start);
    if (!result) return undefined;
    iterations += result.iterations;
    if (goal.countFrom(result.values) !== undefined || count === data.size) return { ...result, iterations };
    count = nextTry(goal, result.values, data.size);
    start = result.block;
  }
}

async function leading(
  data: CenteredData,
  goal: Goal,
  solver: 'auto' | 'qr',
  settings: IterationSettings & { precision: Precision },
  count: number,
  start?: Matrix,
): Promise<IterationResult | undefined> {
  const { engine, size, hasGram } = data;
  const { roundoff, precision } = engine.profile;
  const problem = {
    size,
    length: data.length,
    count,
    hasGram,
    isKept: isWorthKeeping(data.samples, data.side),
  };
  const { route } = chooseRoute(engine.profile, problem, solver);
  if (route === 'dense') return undefined;
  const { routes, cycle, dataProduct, roughProduct } = costsOf(engine.profile, problem);
  const direct = solver === 'auto' ? routes.dense : Infinity;
  const applyCost = dataProduct / cycle;
  // Passes are dear, so float64 that nobody insisted on stops sooner.
  const forPasses = { exactTolerance: settings.precision === 'auto' ? 1e-6 : undefined, ...settings };

  const onData = async (from: Matrix, patience: number) => {
    // Scores err by a roundoff of a row's length, and the small eigenproblem by one of its largest value.
    const floor = precision === 'float32' ? 1e-13 : EIGEN_ERROR ** 2;
    const noise = (value: number, largest: number) =>
      Math.min(8 * roundoff * Math.sqrt(value), 2e-4 * value) + floor * Math.max(largest, 0.25);
    const apply = await data.operator();
    const budget = patience / dataProduct;
    return iterate(engine, { size, count, apply, noise, applyCost, budget, start: from }, forPasses);
  };

  /** Takes a result that is only as accurate as G's entries back to the centred data, if that falls short. */
  const refined = async (result: IterationResult, largest = result.values[0]) => {
    if (!result.converged) return result;
    const errors = gramErrors(data, largest, result.vectors).map((error, i) => error + result.errors[i]);
    const pairs = { ...result, errors };
    const isExact = findSuspects(data, goal, pairs).length === 0;
    return isExact ? pairs : after(pairs, await onData(pairs.block, 3 * direct));
  };

  const onGram = async (from?: Matrix) =>
    refined(await iterateOnGram(engine, await data.gram(), count, 2 * direct, settings, from));

  const onRoughData = async (patience: number) => {
    const apply = await data.roughOperator();
    // The products round as if the offset were one more component.
    const offset = length(data.offset ?? []) ** 2;
    const noise = (_: number, largest: number) => 16 * roundoff * (largest + offset);
    const rough = { size, count, apply, noise, applyCost, budget: patience / roughProduct, start };
    const result = await (keepsEarlierBlocks(engine.profile) ? iterateWithMemory : iterate)(
      engine,
      rough,
      forPasses,
    );
    return refined(result, result.values[0] + offset);
  };

  let result = route === 'data' ? await onRoughData(Math.min(routes.gram, direct)) : await onGram(start);
  if (!result.converged && route === 'data') {
    if (routes.gram < direct) result = after(result, await onGram(result.block));
    else if (direct === Infinity) result = after(result, await onData(result.block, Infinity));
  }
  if (result.converged) return result;
  if (direct < Infinity) return undefined;
  throw notConverged(settings);
}

function after(earlier: IterationResult, later: IterationResult): IterationResult {
  return { ...later, iterations: earlier.iterations + later.iterations };
}
