import { tolerancesFor } from '../accuracy/promise.js';
import { withEngine } from '../engine/choose-engine.js';
import type { Profile } from '../engine/profile.js';
import { PCAError } from '../errors.js';
import type { Outcome } from '../solvers/attempt.js';
import { solve } from '../solvers/solve.js';
import type { Problem } from '../sources/source.js';
import type { Task } from '../task.js';
import { finish, withoutVariance } from './finish.js';
import type { PCAOptions } from './options.js';
import { type FittedParameters, parametersOf } from './parameters.js';
import { firstUseOf, type Plan, planFit } from './plan.js';
import { requireRoom, type Settings, settingsFor } from './settings.js';

/** The principal components of rows, of a covariance matrix or of a stream's summary. Tests may pass their own plan. */
export async function fit(
  problem: Problem,
  options: PCAOptions,
  task: Task,
  given?: Plan,
): Promise<FittedParameters> {
  // Check.
  const settings = settingsFor(options, problem.shape);
  requireRoom(problem, settings);

  // Plan.
  const plan = given ?? (await planFit(problem, settings));

  let untrusted: Pick<Outcome, 'status' | 'start'> | undefined;
  for (const { profile, attempts, isExact, hasFallback } of plan) {
    const decomposition = await withEngine(profile, task, !hasFallback, async (engine) => {
      // Centre.
      const source = await problem.center(engine, settings, firstUseOf(attempts, problem, settings));
      if (source.maxRank === 0) return withoutVariance(source, settings);

      // Solve. Float64 goes on from the vectors that float32 found.
      const tolerances = tolerancesFor(settings, isExact, source.columns.shares, problem.spentShare);
      const brief = { hasFallback, ...settings, ...tolerances };
      const outcome = await solve(source, attempts, brief, untrusted?.start);

      // Choose k and fix the signs.
      if (outcome.status === 'trusted') return finish(outcome, brief);
      untrusted = { status: outcome.status, start: outcome.start };
      return undefined;
    });
    if (decomposition) return parametersOf(decomposition, options, settings, problem);
  }
  throw untrusted!.status === 'slow' ? notConverged(settings) : unresolved(plan[plan.length - 1].profile);
}

function notConverged({ maxIterations }: Settings): PCAError {
  return new PCAError(
    'NOT_CONVERGED',
    `The iteration did not converge within maxIterations (${maxIterations}). ` +
      "Raise that or tolerance, or use solver: 'auto' or 'eig'.",
  );
}

function unresolved({ precision }: Profile): PCAError {
  return new PCAError(
    'PRECISION_LOSS',
    `The smallest components asked for cannot be resolved in ${precision}. ` +
      `Ask for fewer, or use scale: true${precision === 'float32' ? " or precision: 'float64'" : ''}.`,
  );
}
