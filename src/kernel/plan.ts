// The plan of a kernel fit. The cost model of a given matrix prices the solvers; forming the matrix is added here.
import { chooseEngines, NEGLIGIBLE_MS } from '../engine/choose-engine.js';
import type { Profile } from '../engine/profile.js';
import { costsOf } from '../fit/costs.js';
import { cheapestIteration } from '../fit/iteration-costs.js';
import { iteration, type Route } from '../fit/plan.js';
import type { Settings } from '../fit/settings.js';
import { MAX_DENSE_SIDE } from '../limits.js';
import type { Attempt } from '../solvers/attempt.js';
import type { KernelMatrix } from './kernel-matrix.js';

/** An entry's function takes roughly as long as this many elementwise steps. */
const STEPS_PER_ENTRY = { float32: 4, float64: 30 };

/** Roughly the ops, and the milliseconds for each row, that forming and checking float32 entries add. */
const CHECK = { operations: 150, msPerRow: 0.005 };

/** Kernels often have flat spectra, on which the filter is far slower than its price. It must be this much cheaper. */
const FILTER_ADVANTAGE = 3;

type Shape = Pick<KernelMatrix, 'size' | 'depth' | 'isDefinite'>;

export async function planKernelFit(matrix: Shape, settings: Settings): Promise<Route[]> {
  const { precision } = settings;
  const { size, depth } = matrix;
  const priced = (profile: Profile) => attemptsOn(profile, matrix, settings);
  const profiles = await chooseEngines({
    precision,
    size: size * (depth || size),
    cost: (profile) => priced(profile).cost,
  });
  return profiles.map((profile, i) => {
    const { attempts, cost } = priced(profile);
    const isExact = profile.precision === 'float64' && (precision === 'float64' || cost < NEGLIGIBLE_MS);
    return { profile, attempts, isExact, hasFallback: i < profiles.length - 1 };
  });
}

function attemptsOn(profile: Profile, matrix: Shape, { count = matrix.size, solver, precision }: Settings) {
  const { size, isDefinite } = matrix;
  const workload = { shortSide: size, longSide: size, count, hasGram: true };
  const { factoring } = costsOf(profile, workload, solver);
  // A product with the tiles costs what a pass over half as many rows does, and on rows the method is Krylov's.
  const asRows = { ...workload, longSide: size / 2, isKept: true };
  const krylov = cheapestIteration({ ...profile, isGpu: false }, asRows, 'rows', solver);
  const filtered = cheapestIteration(profile, workload, 'gram', 'qr');
  // Factoring takes longer than forming the matrix again, so float32 leaves its failures to float64 where it can.
  const isLast = profile.precision === 'float64' || precision === 'float32';
  // The filter would magnify negative eigenvalues too. It can go on for longer, so it also follows Krylov's method.
  const prefersFilter = isDefinite && FILTER_ADVANTAGE * filtered.total < krylov.total;
  const methods = prefersFilter ? [filtered] : isDefinite && isLast ? [krylov, filtered] : [krylov];
  const iterations = solver === 'eig' ? [] : methods.filter(({ total }) => total < factoring);

  const attempts: Attempt[] = iterations.map((cost) => iteration('rows', count, cost, factoring));
  const factors = isLast && solver !== 'qr' && size <= MAX_DENSE_SIDE;
  if (factors) attempts.push({ solver: 'eig', count, passes: 0 });
  const solving = iterations[0]?.total ?? (factors ? factoring : Infinity);
  return { attempts, cost: formingCost(profile, matrix) + solving };
}

function formingCost(profile: Profile, { size, depth }: Shape): number {
  const { precision, flopsPerMs, elementsPerMs, msPerOperation } = profile;
  const perEntry = (2 * depth) / flopsPerMs + (depth > 0 ? STEPS_PER_ENTRY[precision] : 4) / elementsPerMs;
  const checking = precision === 'float32' ? CHECK.operations * msPerOperation + CHECK.msPerRow * size : 0;
  return (size * size * perEntry) / 2 + checking;
}
