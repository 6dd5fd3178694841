// What an iteration costs, in milliseconds, by its method and by where it runs.
import { hostProfile, type Profile } from '../engine/profile.js';
import type { IterationAttempt, Solver } from '../solvers/attempt.js';
import { growthRate } from '../solvers/chebyshev.js';
import { krylovWidth } from '../solvers/krylov.js';
import { LANCZOS_WIDTH, lanczosCapacity } from '../solvers/lanczos.js';
import type { Placement } from '../solvers/placement.js';
import { blockWidth } from '../solvers/qr-iteration.js';
import { passCost, type Sides } from '../sources/blocks.js';
import type { Sparsity } from '../sources/source.js';
import { sparseProductCost } from './sparse-costs.js';

export interface Workload extends Sides {
  readonly count: number;
  readonly hasGram: boolean;
  readonly sparsity?: Sparsity;
  /** Whether the blocks stay on the engine between passes. */
  readonly isKept?: boolean;
  /** Whether the iteration begins from vectors that are nearly right. */
  readonly isWarm?: boolean;
  /** Whether the user has asked for the engine's own QR step. */
  readonly staysOnEngine?: boolean;
}

/** An iteration's whole cost, that of each further product with its share of the rest, and the ratio of a product to a cycle. */
export interface IterationCost {
  readonly total: number;
  readonly step: number;
  readonly applyCost: number;
  readonly placement: Placement;
  readonly method: IterationAttempt['method'];
}

type Operator = IterationAttempt['operator'];

const CYCLES = 3;

/** The ops of different shapes that an iteration runs on its engine. */
const SHAPES = { engine: 22, split: 11 };

/** The ops that scale the vectors before a pass over the rows, and take out the mean after it. */
const OPS_AROUND_PASS = 10;

/** Numbers converted between float32 and float64 in a millisecond. */
const MOVED_PER_MS = 1e6;

/** The logarithm of the factor by which residuals must fall. Float64 goes on further. */
const FILTER_GAIN = { float32: 11, float64: 28 };

/** Krylov's method needs about this many steps, and up to three more as the spare vectors become few. */
const KRYLOV_STEPS = { float32: 5, float64: 8 };

/** The steps of Lanczos's method. */
const LANCZOS_STEPS = { least: 14, perComponent: 0.6 };

/** The fraction of those that is left when float32 has done what it can. */
const WARM_FRACTION = 0.4;

/** The eigen-solver's products, and the plain loops that it runs for each entry. */
export function eigenCost(size: number, count: number): number {
  const { flopsPerMs, elementsPerMs } = hostProfile();
  return size * size * ((2 * size + 3 * count) / flopsPerMs + 70 / elementsPerMs);
}

/** G mostly comes to the host with the column sums, in their readback. */
export function gramReadingCost({ precision }: Profile, size: number): number {
  return precision === 'float32' ? (size * size) / MOVED_PER_MS : 0;
}

/** The method and the placement that cost least. */
export function cheapestIteration(
  profile: Profile,
  workload: Workload,
  operator: Operator,
  solver: Solver | 'auto',
): IterationCost {
  const placements: Placement[] = ['engine'];
  if (profile.precision === 'float32' && !workload.staysOnEngine) {
    placements.push('split');
    // A given matrix has the next route for that, and a user who names the solver gets it on the engine.
    if (operator === 'gram' && !workload.hasGram && solver === 'auto') placements.push('host');
  }
  const options = placements.flatMap((placement) => {
    const filtered = filterCost(profile, workload, operator, placement);
    const krylov = krylovCost(profile, workload, operator, placement);
    // Sparse products cost far less than the algebra on wide blocks.
    if (operator === 'rows' && workload.sparsity) return [filtered, lanczosCost(profile, workload)];
    // Krylov's method saves products at the price of more small steps, which only the host has for next to nothing.
    if (operator === 'rows') return profile.isGpu ? filtered : krylov;
    // It gives up sooner than the filter, so on G it needs the factoring behind it.
    const isOnHost = placement === 'host' || profile.precision === 'float64';
    return isOnHost && solver === 'auto' ? [filtered, krylov] : filtered;
  });
  return options.reduce((best, option) => (option.total < best.total ? option : best));
}

/** The engines of the products and of the block, the cost of moving so many numbers there and back, and that of starting. */
function placed(profile: Profile, { shortSide: size }: Workload, placement: Placement) {
  const block = placement === 'engine' ? profile : hostProfile();
  const moving = (numbers: number) => profile.msPerReadback + numbers / MOVED_PER_MS;
  return {
    products: placement === 'host' ? block : profile,
    block,
    moving: (numbers: number) => (placement === 'split' ? 2 * moving(numbers) : 0),
    start:
      placement === 'host' ? gramReadingCost(profile, size) : SHAPES[placement] * (profile.msPerShape ?? 0),
  };
}

/** The filtered iteration on G, once that is formed, or on the rows. */
export function filterCost(
  profile: Profile,
  workload: Workload,
  operator: Operator,
  placement: Placement = 'engine',
): IterationCost {
  const { shortSide: size, count } = workload;
  const { products, block, moving, start } = placed(profile, workload, placement);
  const width = blockWidth(count, size);
  const algebra = ({ flopsPerMs, elementsPerMs, packedPerMs, msPerOperation }: Profile) =>
    width * size * ((4 * width) / flopsPerMs + 8 / elementsPerMs + 3 / packedPerMs) + 14 * msPerOperation;
  // A QR step on the device saves the host one, and its warm-up saves a cycle.
  const hasRoughQr = products.isFused && placement === 'split';
  const cycle =
    1.3 * eigenCost(width, width) +
    (hasRoughQr ? 3 : 4) * algebra(block) +
    4 * block.msPerReadback +
    moving(2 * width * size);
  const recurrence = products.isFused && operator === 'gram' ? products.msPerOperation : algebra(products);
  const product = recurrence + productCost(products, workload, width, operator);
  const steps = 4 + FILTER_GAIN[profile.precision] / Math.max(0.9, growthRate(width, count));
  const cycles = hasRoughQr ? CYCLES - 1 : CYCLES;
  const total = start + (steps * product + cycles * cycle) * (workload.isWarm ? WARM_FRACTION : 1);
  return { total, step: product + cycle / 8, applyCost: product / cycle, placement, method: 'filter' };
}

function krylovCost(
  profile: Profile,
  workload: Workload,
  operator: Operator,
  placement: Placement,
): IterationCost {
  const { shortSide: size, count } = workload;
  const { products, block, moving, start } = placed(profile, workload, placement);
  const width = krylovWidth(products, count, size);
  // On G it goes on for longer, and so keeps more blocks.
  const kept = Math.min(size, (operator === 'gram' ? 6 : 4) * width);
  const algebra = (10 * kept * kept * size) / block.flopsPerMs + (6 * kept * size) / block.packedPerMs;
  const cycle = 1.3 * eigenCost(kept, kept) + algebra + 35 * block.msPerOperation + moving(width * size);
  const product = productCost(products, workload, width, operator);
  const steps =
    (KRYLOV_STEPS[products.precision] + (3 * count) / width) * (workload.isWarm ? WARM_FRACTION : 1);
  const total = start + steps * (product + cycle);
  return { total, step: product + cycle, applyCost: product / cycle, placement, method: 'krylov' };
}

function lanczosCost(profile: Profile, workload: Workload): IterationCost {
  const { shortSide: size, count } = workload;
  const capacity = lanczosCapacity(count, size);
  const algebra = (3 * LANCZOS_WIDTH * capacity * size) / profile.flopsPerMs;
  const product = productCost(profile, workload, LANCZOS_WIDTH, 'rows');
  const steps = LANCZOS_STEPS.least + LANCZOS_STEPS.perComponent * count;
  const total = 2 * capacity > size ? Infinity : steps * (product + algebra) + 4 * eigenCost(capacity, count);
  return {
    total,
    step: product + algebra,
    applyCost: product / algebra,
    placement: 'engine',
    method: 'lanczos',
  };
}

/** One product of G with `width` vectors. */
function productCost(profile: Profile, workload: Workload, width: number, operator: Operator): number {
  const { shortSide: size } = workload;
  if (operator === 'gram')
    return (
      size * size * ((2 * width) / profile.flopsPerMs + (profile.keepsPacked ? 0 : 1 / profile.packedPerMs))
    );
  if (workload.sparsity) return sparseProductCost(profile, workload, workload.sparsity, width);
  const isReady = workload.isKept && profile.keepsPacked;
  const speeds = isReady ? { ...profile, packedPerMs: Infinity, elementsPerMs: Infinity } : profile;
  return passCost(speeds, workload, 4 * width, 4) + OPS_AROUND_PASS * profile.msPerOperation;
}
