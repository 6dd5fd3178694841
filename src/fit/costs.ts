// A model of what each way to the components costs, in milliseconds. Its numbers are measured, on variances that fall as 1/i.
import { panelWidth, type Profile } from '../engine/profile.js';
import { MAX_DENSE_SIDE, MAX_GRAM_SIDE } from '../limits.js';
import type { Solver } from '../solvers/attempt.js';
import { passCost } from '../sources/blocks.js';
import { cheapestIteration, eigenCost, gramReadingCost, type Workload } from './iteration-costs.js';
import { sparseGramCost } from './sparse-costs.js';

/** The elementwise steps that sum the parts of G, and then centre and scale it. */
const PASSES_OVER_GRAM = 16;

/** What each way costs on an engine. A way that the solver rules out, or that is too large, costs Infinity. */
export function costsOf(profile: Profile, workload: Workload, solver: Solver | 'auto') {
  const { shortSide, count, hasGram } = workload;
  const iterates = solver === 'auto' || solver === 'qr';
  const forming = gramCost(profile, workload);
  const factoring =
    solver === 'qr' || shortSide > MAX_DENSE_SIDE
      ? Infinity
      : eigenCost(shortSide, count) + gramReadingCost(profile, shortSide);
  const onRows = cheapestIteration(profile, workload, 'rows', solver);
  const onGram = cheapestIteration(profile, workload, 'gram', solver);
  const measuring = workload.sparsity ? 0 : passCost(profile, workload, 1);
  const rows = iterates && !hasGram ? measuring + onRows.total : Infinity;
  const gram = iterates ? forming + onGram.total : Infinity;
  const direct = forming + factoring;
  // Any fit also reads its first rows and its results.
  const least = Math.min(rows, gram, direct) + 2 * profile.msPerReadback + 40 * profile.msPerOperation;
  return { forming, factoring, onRows, onGram, rows, gram, direct, least };
}

export type Costs = ReturnType<typeof costsOf>;

/** Forming G, unless it is at hand. */
function gramCost(profile: Profile, workload: Workload): number {
  const { shortSide: size, longSide } = workload;
  if (workload.hasGram) return 0;
  if (size > MAX_GRAM_SIDE || size * size > profile.maxSize) return Infinity;
  const finishing = (PASSES_OVER_GRAM * size * size) / profile.elementsPerMs;
  if (workload.sparsity) return sparseGramCost(profile, workload, workload.sparsity) + finishing;
  // These skip half of the products, and transpose nothing.
  if (profile.precision === 'float64' || profile.isFused)
    return passCost(profile, workload, size) + finishing;
  const transposing = (size * longSide) / profile.packedPerMs;
  return passCost(profile, workload, size + panelWidth(profile, size)) + transposing + finishing;
}
