// A model of what each way to the components costs, in milliseconds. Its numbers are measured, on variances that fall as 1/i.
import { hostProfile, panelWidth, type Profile } from '../engine/profile.js';
import { MAX_DENSE_SIDE, MAX_GRAM_SIDE } from '../limits.js';
import type { Solver } from '../solvers/attempt.js';
import { growthRate } from '../solvers/chebyshev.js';
import { krylovWidth } from '../solvers/krylov.js';
import { blockWidth } from '../solvers/qr-iteration.js';
import { passCost, type Sides } from '../sources/blocks.js';

export interface Workload extends Sides {
  readonly count: number;
  readonly hasGram: boolean;
  /** Whether the blocks stay on the engine between passes. */
  readonly isKept?: boolean;
  /** Whether the iteration begins from vectors that are nearly right. */
  readonly isWarm?: boolean;
}

/** An iteration's whole cost, that of each further product with its share of the rest, and the ratio of a product to a cycle. */
export interface IterationCost {
  readonly total: number;
  readonly step: number;
  readonly applyCost: number;
}

const CYCLES = 3;

/** The elementwise steps that sum the parts of G, and then centre and scale it. */
const PASSES_OVER_GRAM = 16;

/** The logarithm of the factor by which residuals must fall. Float64 goes on further. */
const FILTER_GAIN = { float32: 11, float64: 28 };

/** Krylov's method needs about this many steps, and up to three more as the spare vectors become few. */
const KRYLOV_STEPS = { float32: 5, float64: 8 };

/** The fraction of those that is left when float32 has done what it can. */
const WARM_FRACTION = 0.4;

/** What each way costs on an engine. A way that the solver rules out, or that is too large, costs Infinity. */
export function costsOf(profile: Profile, workload: Workload, solver: Solver | 'auto') {
  const { shortSide, count, hasGram } = workload;
  const iterates = solver === 'auto' || solver === 'qr';
  const forming = gramCost(profile, workload);
  const factoring =
    solver === 'qr' || shortSide > MAX_DENSE_SIDE
      ? Infinity
      : eigenCost(shortSide, count) + profile.msPerReadback;
  // Krylov's method saves passes, at the price of more readbacks and of new shapes, which a GPU pays dearly for.
  const onRows = profile.isGpu ? filterCost(profile, workload, false) : krylovCost(profile, workload);
  const onGram = filterCost(profile, workload, true);
  const rows = iterates && !hasGram ? passCost(profile, workload, 1) + onRows.total : Infinity;
  const gram = iterates ? forming + onGram.total : Infinity;
  const direct = forming + factoring;
  // Any fit also reads its first rows and its results.
  const least = Math.min(rows, gram, direct) + 2 * profile.msPerReadback + 40 * profile.msPerOperation;
  return { forming, factoring, onRows, onGram, rows, gram, direct, least };
}

export type Costs = ReturnType<typeof costsOf>;

/** The eigen-solver's products, and the plain loops that it runs for each entry. */
export function eigenCost(size: number, count: number): number {
  const { flopsPerMs, elementsPerMs } = hostProfile();
  return size * size * ((2 * size + 3 * count) / flopsPerMs + 70 / elementsPerMs);
}

/** Forming G, unless it is at hand. */
function gramCost(profile: Profile, workload: Workload): number {
  const { shortSide: size, longSide } = workload;
  if (workload.hasGram) return 0;
  if (size > MAX_GRAM_SIDE || size * size > profile.maxSize) return Infinity;
  const finishing = (PASSES_OVER_GRAM * size * size) / profile.elementsPerMs;
  // Float64 skips exactly half of the products, and transposes nothing.
  if (profile.precision === 'float64') return passCost(profile, workload, size) + finishing;
  const transposing = (size * longSide) / profile.packedPerMs;
  return passCost(profile, workload, size + panelWidth(profile, size)) + transposing + finishing;
}

/** The filtered iteration on G, once that is formed, or on the rows. */
export function filterCost(profile: Profile, workload: Workload, isOnGram: boolean): IterationCost {
  const { shortSide: size, count } = workload;
  const { flopsPerMs, elementsPerMs, packedPerMs, msPerOperation, msPerReadback } = profile;
  const width = blockWidth(count, size);
  const recurrence =
    width * size * ((4 * width) / flopsPerMs + 8 / elementsPerMs + 3 / packedPerMs) + 14 * msPerOperation;
  const cycle = 1.3 * eigenCost(width, width) + 4 * recurrence + 3 * msPerReadback;
  const product =
    recurrence + (isOnGram ? (2 * width * size * size) / flopsPerMs : productCost(profile, workload, width));
  const products = 4 + FILTER_GAIN[profile.precision] / Math.max(0.9, growthRate(width, count));
  const total = (products * product + CYCLES * cycle) * (workload.isWarm ? WARM_FRACTION : 1);
  return { total, step: product + cycle / 8, applyCost: product / cycle };
}

function krylovCost(profile: Profile, workload: Workload): IterationCost {
  const { shortSide: size, count } = workload;
  const width = krylovWidth(profile, count, size);
  const kept = Math.min(size, 4 * width);
  const products = (10 * kept * kept * size) / profile.flopsPerMs + (6 * kept * size) / profile.packedPerMs;
  const cycle = 1.3 * eigenCost(kept, kept) + products + 35 * profile.msPerOperation;
  const product = productCost(profile, workload, width);
  const steps =
    (KRYLOV_STEPS[profile.precision] + (3 * count) / width) * (workload.isWarm ? WARM_FRACTION : 1);
  return { total: steps * (product + cycle), step: product + cycle, applyCost: product / cycle };
}

/** One product of G with `width` vectors, through the rows. */
function productCost(profile: Profile, workload: Workload, width: number): number {
  const isReady = workload.isKept && profile.keepsPacked;
  const speeds = isReady ? { ...profile, packedPerMs: Infinity, elementsPerMs: Infinity } : profile;
  return passCost(speeds, workload, 4 * width, 4);
}
