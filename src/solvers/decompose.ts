import type { Samples } from '../data/samples.js';
import { type Matrix, rowOf, rowRange, scaleRow, zeros } from '../dense/matrix.js';
import { seededRandom } from '../dense/random.js';
import { length, sum, weightedSquares } from '../dense/vector.js';
import { type Precision, runOnEngine, samplesFor } from '../engine/choose-engine.js';
import { backendFailure } from '../engine/device.js';
import type { Engine } from '../engine/engine.js';
import { PCAError } from '../errors.js';
import { MAX_DENSE_SIDE, MAX_HOUSEHOLDER_SIDE, MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import type { Task } from '../task.js';
import { isWorthKeeping } from './blocks.js';
import { CenteredData, shortSide } from './centered-data.js';
import { solveByEig } from './eig.js';
import { type Goal, goalFor } from './goal.js';
import { FIRST_TRY, solveByIteration } from './leading.js';
import { measure, type Moments, standardDeviations } from './moments.js';
import { type Orthogonalizer, orthonormalize } from './orthonormalize.js';
import { chooseRoute, foldLimit, type Route, type Solver } from './plan.js';
import { certify } from './promise.js';
import type { Eigenpairs } from './rounding.js';
import { solveBySvd } from './svd.js';

export interface Settings {
  /** A count of components, or a share of the variance below 1. */
  readonly wanted: number;
  readonly center: boolean;
  readonly scale: boolean | Float64Array;
  /** Whether small variances will be divided by, and so must be right to their own size. */
  readonly whiten: boolean;
  readonly ddof: number;
  readonly precision: Precision;
  readonly solver: Solver | 'auto';
  readonly orthogonalizer: Orthogonalizer;
  readonly tolerance?: number;
  readonly maxIterations: number;
  readonly seed: number;
}

/** What really ran. */
export interface FitInfo {
  /** The tfjs backend's name. The float64 fallback reports `'cpu'`. */
  readonly backend: string;
  readonly precision: 'float32' | 'float64';
  /** `'none'` for a model that was fitted elsewhere. */
  readonly solver: Solver | 'none';
  /** Cycles of the QR iteration; for the other solvers, passes over the data after the first. */
  readonly iterations: number;
}

export interface Decomposition {
  /** Orthonormal rows, of either sign. */
  readonly components: Matrix;
  readonly variances: Float64Array;
  /** The components whose spread is only rounding. */
  readonly nullComponents: readonly number[];
  readonly totalVariance: number;
  /** The variance outside the components. Subtracting them from the total could lose all its digits. */
  readonly residualVariance: number;
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
  readonly info: FitInfo;
}

/** The principal components of the samples, on whichever engine the settings call for. */
export function decompose(samples: Samples, settings: Settings, task: Task): Promise<Decomposition> {
  const { rows, columns, rootWeights } = samples;
  const usedRows = rootWeights?.reduce((count, weight) => count + (weight > 0 ? 1 : 0), 0) ?? rows;
  const goal = goalFor(settings.wanted, Math.min(rows, columns), usedRows - (settings.center ? 1 : 0));
  const size = samples[shortSide(samples)];
  // A share usually takes a few rounds, each with more components, which favours forming the Gram matrix.
  const problem = {
    size,
    length: (rows * columns) / size,
    count: goal.count ?? Math.min(8 * FIRST_TRY, size),
    isKept: isWorthKeeping(samples, shortSide(samples)),
  };
  requireWithinLimits(problem.count, size, columns, settings.solver);
  if (settings.orthogonalizer === 'householder' && settings.precision !== 'float64') {
    const advice = "tf.linalg.qr would exhaust memory; use 'cholesky'.";
    requireAtMost(
      size,
      MAX_HOUSEHOLDER_SIDE,
      "The data's shorter side, for orthogonalizer: 'householder',",
      advice,
    );
  }

  return runOnEngine({
    precision: settings.precision,
    task,
    table: samples.table,
    cost: (profile) => chooseRoute(profile, problem, settings.solver).cost,
    run: async (engine) => {
      const { route } = chooseRoute(engine.profile, problem, settings.solver);
      return decomposeOn(engine, await samplesFor(engine, samples), settings, goal, route);
    },
  });
}

export function requireWithinLimits(
  count: number,
  size: number,
  columns: number,
  solver: Settings['solver'],
): void {
  const fewer = 'Set nComponents to a smaller count.';
  requireAtMost(
    count * columns,
    MAX_MODEL_SIZE,
    `The size of ${count} components of ${columns} features`,
    fewer,
  );
  requireAtMost(count, MAX_DENSE_SIDE, 'The number of components', fewer);
  if (solver === 'eig' || solver === 'svd') {
    requireAtMost(
      size,
      MAX_DENSE_SIDE,
      `The data's shorter side, for solver: '${solver}',`,
      "Use 'auto' or 'qr'.",
    );
  }
}

async function decomposeOn(
  engine: Engine,
  samples: Samples,
  settings: Settings,
  goal: Goal,
  route: Route,
): Promise<Decomposition> {
  const { center, ddof } = settings;
  const isTall = shortSide(samples) === 'columns';
  const moments = await measure(engine, samples, {
    center,
    eachColumn: settings.scale !== false,
    withScatter: isTall && route !== 'data',
    keepsBlocks: isTall && route === 'data',
    foldLimit: isTall && goal.count ? foldLimit(goal.count, samples.columns) : 0,
  });
  const scale =
    settings.scale === true ? standardDeviations(moments, samples, ddof) : settings.scale || undefined;
  const data = new CenteredData(engine, samples, moments, scale);
  const totalVariance = data.norm ** 2 * (samples.count / (samples.count - ddof));
  if (data.norm > 0) requireRepresentable(totalVariance, data.norm);

  const { solver, pairs } = await solve(data, goal, settings);
  const count = goal.countFrom(pairs.values) ?? pairs.vectors.rows;
  requireWithinLimits(count, 0, samples.columns, 'auto');
  const vectors = rowRange(pairs.vectors, 0, count);
  const shares =
    data.norm === 0 ? new Float64Array(count) : certify(data, { ...pairs, vectors }, goal.maxRank, settings);

  engine.task.begin('finish', 0.9);
  const components = await componentsFrom(data, vectors, shares, settings.seed);
  const inputNoise = roundingOfInput(moments, samples).map(
    (size, j) => size && (size / (scale?.[j] ?? 1) / data.norm) ** 2,
  );
  const outside = await shareOutside(data, vectors, shares, goal.maxRank);
  const { backend, precision } = engine.profile;
  return {
    components,
    variances: shares.map((share) => share * totalVariance),
    nullComponents: [...shares.keys()].filter(
      (i) => !(shares[i] > weightedSquares(rowOf(components, i), inputNoise)),
    ),
    totalVariance,
    residualVariance:
      outside > sum(inputNoise) / 8 / (1 + samples.columns / samples.rows) ? outside * totalVariance : 0,
    mean: data.mean,
    scale,
    info: { backend, precision, solver, iterations: pairs.iterations },
  };
}

export function requireRepresentable(totalVariance: number, deviation: number): void {
  if (totalVariance > 1e-280 && totalVariance < 1e280) return;
  throw new PCAError(
    'OUT_OF_RANGE',
    `The data's spread is ${deviation}, so its variances do not fit in float64. Rescale it, or use scale: true.`,
  );
}

async function solve(
  data: CenteredData,
  goal: Goal,
  settings: Settings,
): Promise<{ solver: Solver; pairs: Eigenpairs }> {
  const { solver, seed } = settings;
  if (data.norm === 0)
    return { solver: solver === 'auto' ? 'eig' : solver, pairs: anyAxes(goal.count ?? 1, data.size) };
  if (solver === 'svd') return { solver, pairs: await solveBySvd(data, goal) };
  const pairs =
    solver !== 'eig' &&
    (await solveByIteration(data, goal, solver, { random: seededRandom(seed), ...settings }));
  return pairs ? { solver: 'qr', pairs } : { solver: 'eig', pairs: await solveByEig(data, goal) };
}

/** Data with no variance has every direction for a component. */
export function anyAxes(count: number, size: number): Eigenpairs {
  const vectors = zeros(count, size);
  for (let i = 0; i < count; i++) rowOf(vectors, i)[i] = 1;
  return { values: new Float64Array(count), vectors, errors: new Float64Array(count), iterations: 0 };
}

/** For wide data the solvers' vectors are over the rows, and the components are the data's scores along them. */
async function componentsFrom(
  data: CenteredData,
  vectors: Matrix,
  shares: Float64Array,
  seed: number,
): Promise<Matrix> {
  const { engine } = data;
  if (data.norm === 0) return anyAxes(vectors.rows, data.moments.mean.length).vectors;
  let components: Matrix = { ...vectors, data: vectors.data.slice() };
  if (data.side === 'rows') {
    // Scores of unit length stay in float32's range. A null vector's become zero, to be drawn at random.
    shares.forEach((share, i) => scaleRow(components, i, share > 0 ? 1 / Math.sqrt(share) : 0));
    components = await engine.download(
      await orthonormalize(engine, await data.scores(components), seededRandom(seed)),
    );
  }
  for (let i = 0; i < components.rows; i++) {
    const size = length(rowOf(components, i));
    if (!(Math.abs(size - 1) < 1e-3)) throw backendFailure(`a unit vector came back with length ${size}`);
    scaleRow(components, i, 1 / size);
  }
  return components;
}

/** Each column's spread from the rounding of its values. Noise piles up with columns per row. */
export function roundingOfInput(
  { mean, spread }: Pick<Moments, 'mean' | 'spread'>,
  { epsilon, rows, columns }: Pick<Samples, 'epsilon' | 'rows' | 'columns'>,
): Float64Array {
  const size = epsilon * (1 + Math.sqrt(columns / rows));
  // A constant column holds no noise, however large it is.
  return spread.map((value, j) => (value > 0 ? size * Math.hypot(mean[j], value) : 0));
}

/** One minus the shares, unless that is too small to trust and must be measured. */
async function shareOutside(
  data: CenteredData,
  vectors: Matrix,
  shares: Float64Array,
  maxRank: number,
): Promise<number> {
  if (vectors.rows >= Math.min(maxRank, data.size) || shares[shares.length - 1] === 0) return 0;
  const { precision, sumError, roundoff } = data.engine.profile;
  const difference = 1 - sum(shares);
  if (difference > (precision === 'float32' ? 2e-3 : 1e-5)) return difference;
  // Vectors that are orthonormal only to rounding leave a trace of the leading variance after one round.
  const measured = await data.shareOutside(vectors, difference > 2 * sumError ? 1 : 2);
  return measured > roundoff ** 2 * (vectors.rows + 16) ? measured : 0;
}
