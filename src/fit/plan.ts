// The plan of a fit: its engines, and the attempts to make on each, in order.
import { chooseEngines, NEGLIGIBLE_MS } from '../engine/choose-engine.js';
import { hostProfile, type Profile } from '../engine/profile.js';
import { MAX_DENSE_SIDE } from '../limits.js';
import type { Attempt, IterationAttempt } from '../solvers/attempt.js';
import type { Goal } from '../solvers/goal.js';
import { isWorthKeeping } from '../sources/blocks.js';
import { pairedSide } from '../sources/rows.js';
import { FEW_COMPONENTS } from '../sources/sketch.js';
import type { FirstUse, Problem } from '../sources/source.js';
import { type Costs, costsOf } from './costs.js';
import { filterCost, type IterationCost, type Workload } from './iteration-costs.js';
import type { Settings } from './settings.js';

/** The attempts on one engine. */
export interface Route {
  readonly profile: Profile;
  readonly attempts: readonly Attempt[];
  /** Whether to aim for all of float64's digits rather than for the promise. */
  readonly isExact: boolean;
  /** Whether another route follows. */
  readonly hasFallback: boolean;
}

export type Plan = readonly Route[];

/** A share is tried with this many components first, and then with twice as many each time. */
const FIRST_COUNT = 6;

/** A share usually takes a few of those rounds, so it is priced as this count. */
const TYPICAL_COUNT = 8 * FIRST_COUNT;

/** An iteration gives up once it foresees costing this many times what would take over, since part of that is spent. */
const PATIENCE = 2;

/** Each pass of refinement gains nearly as many decades as the precision has, so more than these would find only noise. */
const REFINEMENTS = { float32: 2, float64: 3 };

/** A pass of refinement rotates the rows and forms G again, which is this many times the work of forming it. */
const REFINEMENT_COST = 3;

/** Up to this part of the components, or of the variance, the last one is large enough to bear a mean left in the sums. */
const LEADING = { count: 1 / 3, share: 0.9 };

export async function planFit(problem: Problem, settings: Settings): Promise<Plan> {
  const { samples, sparsity, shortSide, longSide } = problem;
  const hasRows = !!(samples ?? sparsity);
  const count = settings.count ?? Math.min(TYPICAL_COUNT, shortSide);
  const isKept = samples && isWorthKeeping(samples, pairedSide(samples));
  const staysOnEngine = settings.orthogonalizer === 'householder';
  const workload = { shortSide, longSide, count, isKept, staysOnEngine, sparsity, hasGram: !hasRows };
  // A given matrix is on the host already, so only an iteration on it is work for a backend.
  const staysOnHost = !hasRows && settings.solver !== 'auto' && settings.solver !== 'qr';
  const precision = problem.needsFloat64 || staysOnHost ? 'float64' : settings.precision;
  const cost = (profile: Profile) => costsOf(profile, workload, settings.solver).least;
  const profiles = await chooseEngines({
    precision,
    table: samples?.table,
    size: shortSide * longSide,
    cost,
  });
  if (!hasRows && precision === 'float32') profiles.push(hostProfile());

  const routes = profiles.map((profile, i) => {
    const own = i > 0 ? { ...workload, isWarm: true } : workload;
    const costs = costsOf(profile, own, settings.solver);
    const fallback = profiles[i + 1] && costsOf(profiles[i + 1], workload, settings.solver);
    const attempts = iterationsOn(profile, own, settings, costs, fallback);
    if ((hasRows ? settings.solver !== 'qr' : !fallback) && shortSide <= MAX_DENSE_SIDE)
      attempts.push(directAttempt(profile, workload, settings));
    // Where the digits cost next to nothing, nobody should have to ask for them.
    const isExact =
      profile.precision === 'float64' &&
      ((sparsity ? settings.precision : precision) === 'float64' || costs.least < NEGLIGIBLE_MS);
    return { profile, attempts, isExact, hasFallback: !!fallback };
  });
  return routes.filter(({ attempts }) => attempts.length > 0);
}

/** For each count that is cheaper to iterate for than to factor: on the rows, then on G, then on the centred rows. */
function iterationsOn(
  profile: Profile,
  workload: Workload,
  settings: Settings,
  typical: Costs,
  fallback?: Costs,
): Attempt[] {
  const { solver, share } = settings;
  const costsFor = (count: number) => (share ? costsOf(profile, { ...workload, count }, solver) : typical);
  // Factoring for a share finds every vector.
  const { forming, factoring, direct } = costsFor(workload.shortSide);
  const prefersRows = typical.rows < Math.min(typical.gram, typical.direct);
  const attempts: Attempt[] = [];
  let spent = 0;
  for (const count of countsToTry(settings)) {
    const { onRows, onGram, rows, gram } = costsFor(count);
    const usesRows = (prefersRows || gram === Infinity) && spent + rows < Math.min(gram, direct);
    const usesGram = gram < Infinity && spent + onGram.total < factoring;
    if (!usesRows && !usesGram) break;
    spent += usesRows ? rows : onGram.total;

    if (usesRows) {
      // A spectrum that is slow on the rows is slow on G too, so G saves only the difference between their steps.
      const limit = Math.min(gram / Math.max(0, 1 - onGram.step / onRows.step), direct);
      attempts.push(iteration('rows', count, onRows, limit));
    }
    if (usesGram) attempts.push(iteration('gram', count, onGram, share ? factoring : PATIENCE * factoring));

    // Small variances could instead be had by factoring, which in float32 needs a refinement, or from the fallback.
    const refining = profile.precision === 'float32' ? REFINEMENT_COST * forming + factoring : 0;
    const otherwise = Math.min(direct + refining, fallback ? fallback.forming + fallback.least : Infinity);
    const onCentered = filterCost(profile, { ...workload, count }, 'centered');
    if (!workload.hasGram && onCentered.total < otherwise) {
      const isRemedy = Math.min(gram, direct) < Infinity;
      attempts.push({ ...iteration('centered', count, onCentered, PATIENCE * otherwise), isRemedy });
    }
  }
  return attempts;
}

/** An iteration that may take up to `limit` milliseconds. */
export function iteration(
  operator: IterationAttempt['operator'],
  count: number,
  { step, applyCost, placement, method }: IterationCost,
  limit: number,
): IterationAttempt {
  return { solver: 'qr', operator, count, placement, method, budget: limit / step, applyCost };
}

function countsToTry({ count, most }: Goal): number[] {
  if (count !== undefined) return [count];
  const last = Math.min(most, MAX_DENSE_SIDE);
  const counts = [];
  for (let next = FIRST_COUNT; next < last; next *= 2) counts.push(next);
  return [...counts, last];
}

function directAttempt(
  profile: Profile,
  { hasGram, shortSide }: Workload,
  { solver, count = shortSide }: Settings,
): Attempt {
  const passes = hasGram ? 0 : REFINEMENTS[profile.precision];
  if (solver === 'svd' && !hasGram) return { solver, count: shortSide, passes };
  return { solver: 'eig', count, passes, isRemedy: solver === 'qr' };
}

/** The pass that measures the rows also does what it can for the first attempt. */
export function firstUseOf(
  [first]: readonly Attempt[],
  { shortSide }: Problem,
  { count, share }: Goal,
): FirstUse {
  const isOnHost = first.solver !== 'qr' || first.placement === 'host';
  return {
    gram: isOnHost ? 'host' : first.operator === 'gram' ? 'engine' : undefined,
    isFewOnly: share ? share <= LEADING.share : count! <= FEW_COMPONENTS,
    isLeadingOnly:
      first.solver !== 'svd' && (share ? share <= LEADING.share : count! <= LEADING.count * shortSide),
  };
}
