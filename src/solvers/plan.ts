// A cost model, in milliseconds, that chooses the engine and the way to the components.
import { FLOAT64_PROFILE, panelWidth, type Profile } from '../engine/profile.js';
import { MAX_DENSE_SIDE, MAX_GRAM_SIDE } from '../limits.js';
import { blockLength } from './blocks.js';
import { growthRate } from './chebyshev.js';
import { blockWidth } from './qr-iteration.js';

/** `'eig'`: eigenvectors of the covariance or Gram matrix. `'svd'`: SVD of the centred data. `'qr'`: QR iteration. */
export type Solver = 'eig' | 'svd' | 'qr';

/** Iterate on the data itself, iterate on its Gram matrix, or factor that matrix whole. */
export type Route = 'data' | 'gram' | 'dense';

export interface Problem {
  /** The data's short side and long side. */
  readonly size: number;
  readonly length: number;
  readonly count: number;
  readonly hasGram?: boolean;
}

const CYCLES = 4;

/** The products that the iteration takes when variances fall as 1/i. Float64 goes on to a smaller residual. */
function productsNeeded({ precision }: Profile, count: number, width: number): number {
  const rate = Math.max(0.9, growthRate(width, count));
  return 2 + (precision === 'float32' ? 11 : 16) / rate;
}

function denseCost(size: number, count: number): number {
  return (size * size * (2 * size + 3 * count + 100)) / FLOAT64_PROFILE.flopsPerMs;
}

/** One pass that does `flops` and a few elementwise steps for each number. */
export function passCost(
  profile: Profile,
  { size, length }: Pick<Problem, 'size' | 'length'>,
  flops: number,
): number {
  const blocks = Math.ceil(length / blockLength(profile, size, length));
  const perNumber =
    flops / profile.flopsPerMs + 1 / profile.elementsPerMs + (flops && 1 / profile.packedPerMs);
  return size * length * perNumber + 10 * blocks * profile.msPerOperation;
}

export function costsOf(profile: Profile, problem: Problem) {
  const { size, count } = problem;
  const { flopsPerMs, elementsPerMs, packedPerMs, msPerOperation, msPerReadback } = profile;
  const width = blockWidth(count, size);
  const filterStep =
    width * size * ((4 * width) / flopsPerMs + 8 / elementsPerMs + 3 / packedPerMs) + 14 * msPerOperation;
  const cycle = 1.3 * denseCost(width, width) + 4 * filterStep + 3 * msPerReadback;
  const dataProduct = passCost(profile, problem, 4 * width) + filterStep;
  const gramProduct = (2 * width * size * size) / flopsPerMs + filterStep;
  const gramFits = size <= MAX_GRAM_SIDE && size * size <= profile.maxSize;
  // Float64 skips exactly half of the products, and transposes nothing.
  const isExact = profile.precision === 'float64';
  const share = isExact ? 1 : 1 + panelWidth(profile, size) / size;
  const transposing = isExact ? 0 : (size * problem.length) / packedPerMs;
  const forming = problem.hasGram
    ? 0
    : gramFits
      ? passCost(profile, problem, share * size) + transposing
      : Infinity;
  const products = productsNeeded(profile, count, width);
  const routes: Record<Route, number> = {
    dense: size > MAX_DENSE_SIDE ? Infinity : forming + denseCost(size, count) + msPerReadback,
    gram: forming + (products + 2) * gramProduct + CYCLES * cycle,
    data: passCost(profile, problem, 0) + products * dataProduct + CYCLES * cycle,
  };
  return { routes, cycle, dataProduct, gramProduct };
}

export function chooseRoute(profile: Profile, problem: Problem, solver: Solver | 'auto') {
  const { routes } = costsOf(profile, problem);
  const allowed: Route[] =
    solver === 'auto' ? ['dense', 'gram', 'data'] : solver === 'qr' ? ['gram', 'data'] : ['dense'];
  const route = allowed.reduce((best, next) => (routes[next] < routes[best] ? next : best));
  return { route, cost: routes[route] + 2 * profile.msPerReadback + 40 * profile.msPerOperation };
}
