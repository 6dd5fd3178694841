// Principal components from second moments alone: a matrix that the user gave, or the summary of a stream.
import { diagonalOf, type Matrix, rowRange, scaled, selectRows } from '../dense/matrix.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { length, sum } from '../dense/vector.js';
import { FLOAT64_PROFILE } from '../engine/profile.js';
import { PCAError } from '../errors.js';
import type { Task } from '../task.js';
import { anyAxes } from './components.js';
import type { Decomposition, FitInfo, Settings } from './decomposition.js';
import { type Goal, goalFor } from './goal.js';
import { gradedEigen } from './graded-eigen.js';
import { FIRST_TRY } from './leading.js';
import { leadingOfMatrix, type MatrixProblem, nextTry } from './matrix-iteration.js';
import { requireRepresentable } from './refusals.js';
import { EIGEN_ERROR, exposures, nullsAmong, targetError } from './rounding.js';

export interface Covariance {
  readonly matrix: Matrix;
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
  /** The error of an entry, relative to the geometric mean of its two diagonal entries. */
  readonly entryError: number;
  /** Each column's variance that is only the rounding of the data. */
  readonly inputNoise?: Float64Array;
  readonly maxComponents: number;
  readonly maxRank: number;
}

/** A negative variance up to this share of the largest is put down to the rounding of the entries. */
const NEGATIVE_SHARE = 1e-5;

const DENSE: FitInfo = { backend: 'cpu', precision: 'float64', solver: 'eig', iterations: 0 };

export async function decomposeCovariance(
  covariance: Covariance,
  settings: Settings,
  task: Task,
): Promise<Decomposition> {
  const { mean, scale, entryError, maxComponents, maxRank } = covariance;
  const goal = goalFor(settings.wanted, maxComponents, maxRank);
  const deviations = diagonalOf(covariance.matrix).map((value, j) => Math.sqrt(value) / (scale?.[j] ?? 1));
  const norm = length(deviations);
  const totalVariance = norm ** 2;
  const common = { mean, scale, totalVariance };
  if (norm === 0) {
    const { values: variances, vectors: components } = anyAxes(goal.count ?? 1, mean.length);
    return {
      ...common,
      components,
      variances,
      nullComponents: [...variances.keys()],
      residualVariance: 0,
      info: DENSE,
    };
  }
  requireRepresentable(totalVariance, norm);
  const toShares = deviations.map((_, j) => 1 / (norm * (scale?.[j] ?? 1)));
  const gram = scaled(covariance.matrix, toShares, toShares);
  const inputNoise = covariance.inputNoise?.map((value, j) => value * toShares[j] ** 2) ?? mean.map(() => 0);
  const problem = { gram, goal, settings, task, noise: entryError + sum(inputNoise) };

  task.begin('solve', 0.9);
  const { values, vectors, info } = (await byIteration(problem)) ?? (await byFactoring(problem));
  const lowest = values[values.length - 1];
  if (lowest < -NEGATIVE_SHARE * values[0]) {
    throw new PCAError(
      'INVALID_INPUT',
      `The matrix has the eigenvalue ${lowest * totalVariance}, so it is not a covariance. Use linalg.eigh.`,
    );
  }
  const found = withoutRounding(values, exposures(vectors, diagonalOf(gram)), entryError).fill(0, maxRank);
  // A small column's true variance can lie below a larger column's noise.
  const order = [...found.keys()].sort((a, b) => found[b] - found[a]);
  const shares = Float64Array.from(order, (i) => found[i]);
  const nulls = new Set(nullsAmong(vectors, found, inputNoise));
  const isNull = order.map((i) => nulls.has(i));
  const count = goal.countFrom(shares) ?? maxComponents;
  const discarded = sum(shares.filter((_, i) => i >= count && !isNull[i]));
  const unseen = vectors.rows < gram.rows ? 1 - sum(shares) : 0;
  return {
    ...common,
    components: selectRows(vectors, order.slice(0, count)),
    variances: shares.subarray(0, count).map((share) => share * totalVariance),
    nullComponents: [...order.keys()].filter((i) => i < count && isNull[i]),
    residualVariance: (discarded + unseen) * totalVariance,
    info,
  };
}

/**
 * The values that have a vector, with 0 for those that the entries' errors could explain. A negative value shows
 * how large those errors really are, as when the matrix was printed with few digits.
 */
function withoutRounding(values: Float64Array, exposure: Float64Array, entryError: number): Float64Array {
  const lowest = values[values.length - 1];
  const seenError = exposure.reduce((most, size, i) => Math.max(most, -values[i] / size || 0), 0);
  return exposure.map((size, i) => {
    const noise = Math.max(entryError * size, Math.min(-2 * lowest, 4 * seenError * size) || 0);
    return values[i] > noise + 1e-29 ? values[i] : 0;
  });
}

interface Problem {
  /** The covariance, divided so that its trace is 1. */
  readonly gram: Matrix;
  readonly goal: Goal;
  readonly settings: Settings;
  readonly task: Task;
  /** The most that rounding can add to a sum of eigenvalues. Only their vectors can tell less from nothing. */
  readonly noise: number;
}

async function byIteration({ gram, goal, settings, task, noise }: Problem) {
  const size = gram.rows;
  const isAccurate: MatrixProblem['isAccurate'] = ({ values, errors }, profile) => {
    const wanted = values.subarray(0, goal.countFrom(values));
    const errorOf = (i: number) =>
      (settings.tolerance === undefined ? errors[i] : 0) + 4 * profile.roundoff * values[0];
    return (
      // What is left over is found by subtraction, so it must not be too small.
      (wanted.length === size || 1 - sum(wanted) > 300 * profile.sumError + noise) &&
      wanted.every((value, i) => errorOf(i) <= targetError(profile) * value)
    );
  };
  for (let count = goal.count ?? Math.min(FIRST_TRY, size); ;) {
    const result = await leadingOfMatrix({ size, count, matrix: () => gram, isAccurate }, settings, task);
    if (!result) return undefined;
    const wanted = goal.countFrom(result.values);
    if (wanted !== undefined) return { ...result, vectors: rowRange(result.vectors, 0, wanted) };
    count = nextTry(goal, result.values, size);
  }
}

async function byFactoring({ gram, goal: { count }, settings: { precision }, task, noise }: Problem) {
  const aim = { ...FLOAT64_PROFILE, precision: precision === 'float64' ? precision : 'float32' } as const;
  if (count !== undefined && count < gram.rows / 2) {
    const { values, vectors } = await task.run(symmetricEigen(gram, count));
    const blur = Math.max((4 * EIGEN_ERROR * values[0]) / targetError(aim), -2 * values[gram.rows - 1]);
    if (values[count] > blur && sum(values.subarray(count)) > noise) return { values, vectors, info: DENSE };
  }
  return { ...(await task.run(gradedEigen(gram, aim))), info: DENSE };
}
