// An attempt that factors G whole, and then refines what its rounding swamps.
import { gramError } from '../accuracy/rounding.js';
import type { Source } from '../sources/source.js';
import { type Brief, type DirectAttempt, type Outcome, resolvedVectors, review } from './attempt.js';
import { refine, solveByEig } from './eig.js';
import { solveBySvd } from './svd.js';

export async function solveDirectly(
  given: Source,
  { solver, count, passes }: DirectAttempt,
  brief: Brief,
): Promise<Outcome> {
  let source = given;
  let pairs = await solveByEig(source, count);
  // The SVD takes these vectors only as its first rotation.
  let result = solver === 'svd' ? undefined : await review(source, pairs, brief, false);
  const isSettled = () =>
    result?.status === 'trusted' || (result?.status === 'hopeless' && brief.hasFallback);

  if (!isSettled() && count < source.size) {
    pairs = await solveByEig(source, source.size);
    result = await review(source, pairs, brief, false);
  }
  let iterations = 0;
  while (!isSettled() && iterations < passes) {
    const rows = await source.centered!(false);
    const gain = source.columns.totalVariance / rows.columns.totalVariance;
    pairs = { ...pairs, values: pairs.values.map((value) => gain * value) };
    source = rows;
    // Vectors before the first suspect are left alone at first, unless whitening would magnify their coupling to it.
    const from = brief.whiten || iterations > 0 ? 0 : (result?.verdict?.firstSuspect ?? 0);
    pairs = await (solver === 'svd'
      ? solveBySvd(rows, pairs.vectors)
      : refine(rows, pairs, from, !brief.whiten));
    result = await review(source, pairs, brief, ++iterations === passes);
  }
  const start =
    result!.status === 'trusted' ? undefined : resolvedVectors(pairs, gramError(source, pairs.values[0]));
  return { solver, source, pairs, start, iterations, ...result! };
}
