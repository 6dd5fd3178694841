// The driver: it makes the planned attempts on one engine, in order, until a result is trusted.
import type { Matrix } from '../dense/matrix.js';
import type { Source } from '../sources/source.js';
import { type Attempt, type Brief, OPERATORS, type Outcome } from './attempt.js';
import { solveDirectly } from './direct.js';
import { solveByIteration } from './leading.js';

export async function solve(
  source: Source,
  attempts: readonly Attempt[],
  brief: Brief,
  start?: Matrix,
): Promise<Outcome> {
  let last: { attempt: Attempt; outcome: Outcome } | undefined;
  for (const attempt of attempts) {
    if (last && !canHelp(attempt, last.attempt, last.outcome, brief)) continue;
    const before = last?.outcome ?? { source, start, iterations: 0 };
    const outcome = await (attempt.solver === 'qr'
      ? solveByIteration(before, attempt, brief)
      : solveDirectly(before.source, attempt, brief));
    if (outcome.status === 'trusted') return outcome;
    last = { attempt, outcome };
  }
  return last!.outcome;
}

/** Whether an attempt can do what the one before it failed to. */
function canHelp(
  next: Attempt,
  failed: Attempt,
  { status, leastCount = 0 }: Outcome,
  { hasFallback }: Brief,
): boolean {
  if (failed.solver !== 'qr' || (next.isRemedy && status === 'slow')) return false;
  // The centred rows are the best that float32 can do.
  if (next.solver !== 'qr') return !hasFallback || (status !== 'hopeless' && failed.operator !== 'centered');
  const step = OPERATORS.indexOf(next.operator) - OPERATORS.indexOf(failed.operator);
  if (status === 'short') return step >= 0 && next.count >= leastCount;
  return step > 0 && (status === 'slow' || next.operator === 'centered');
}
