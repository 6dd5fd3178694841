import { diagonalOf, type Matrix, rowRange, selectRows } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { vectorOf } from '../dense/vector.js';
import { MAX_DENSE_SIDE, requireAtMost } from '../limits.js';
import type { CenteredData } from './centered-data.js';
import type { Goal } from './goal.js';
import { gradedEigen } from './graded-eigen.js';
import { gramEigen, rotated } from './gram-eigen.js';
import {
  allowedErrors,
  findSuspects,
  survivesRounding,
  unresolved,
  wantedCount,
  WHITENING_ERROR,
} from './promise.js';
import { EIGEN_ERROR, type Eigenpairs, exposures, gramErrors, summedDiagonal } from './rounding.js';

export const MAX_REFINEMENTS = 8;

/** How many vectors are measured to learn the true size of the rounding errors. */
const PROBE_SIZE = 32;

/** Values that span no more than this need one solve, whose vectors may then be rounded to float32. */
const NARROW_RANGE = 1e-8;

/** Eigenvalues of the Gram matrix. Those that its rounding swamps are taken again from the rotated data. */
export async function solveByEig(data: CenteredData, goal: Goal, whiten: boolean): Promise<Eigenpairs> {
  const gram = await denseGram(data);
  const { values, vectors } = await gramEigen(data.engine, gram, goal.count ?? data.size);
  const errors = gramErrors(data, values[0], vectors);
  const pairs = { values, vectors, errors, iterations: 0 };
  const last = wantedCount(goal, pairs) - 1;
  const isRounded = whiten && data.engine.profile.precision === 'float32' && data.side === 'columns';
  const leans = isRounded && !survivesRounding(values[last] - errors[last], values[0]);
  const suspects = findSuspects(data, goal, pairs);
  if (suspects.length === 0 && !leans) return pairs;
  // The tail takes part in the refinement, so its vectors are needed after all.
  if (vectors.rows < data.size) return solveByEig(data, { ...goal, count: undefined }, whiten);

  if (!leans && data.size - suspects[0] > 4 * PROBE_SIZE && !data.moments.isLopsided)
    errors.set(await measuredErrors(data, pairs, suspects));
  return refine(data, goal, pairs, { whiten, leans });
}

export async function denseGram(data: CenteredData): Promise<Matrix> {
  requireAtMost(
    data.size,
    MAX_DENSE_SIDE,
    "The data's shorter side",
    "Ask for fewer components, with solver: 'qr'.",
  );
  const gram = await data.engine.download(await data.gram());
  data.engine.task.begin('solve', 0.6);
  return gram;
}

/**
 * Each pass solves for the tail again, in a basis where it is nearly diagonal, and gains several decades. Whitening
 * magnifies a small vector's slightest lean towards a large one, so where rounding `leans` too far, all are the tail.
 */
async function refine(
  data: CenteredData,
  goal: Goal,
  pairs: Eigenpairs,
  { whiten, leans }: { whiten: boolean; leans: boolean },
): Promise<Eigenpairs> {
  const { values, vectors, errors } = pairs;
  let iterations = 0;
  for (;;) {
    const suspects = findSuspects(data, goal, pairs);
    if (suspects.length === 0 && !(leans && iterations === 0)) break;
    if (++iterations > MAX_REFINEMENTS) throw unresolved(data);
    data.engine.task.begin('solve', 0.5);
    const start = leans ? 0 : tailStart(data, pairs, suspects, whiten);
    const tail = rowRange(vectors, start, data.size);
    const solved = await solveWithin(data, tail, !leans);
    tail.data.set(solved.vectors.data);
    values.set(solved.values, start);
    errors.set(solved.errors, start);
  }
  // Values on either side of a tail's start can cross by their errors.
  for (let i = 1; i < values.length; i++) values[i] = Math.min(values[i], values[i - 1]);
  return { ...pairs, iterations };
}

/** The eigenpairs within the span of some vectors. With `mayRound`, the engine helps in float32. */
async function solveWithin(data: CenteredData, vectors: Matrix, mayRound: boolean) {
  const { engine } = data;
  const basis = data.rounded(vectors);
  const gram = await data.rotatedGram(basis);
  const diagonal = diagonalOf(gram);
  const isNarrow = Math.min(...diagonal) > NARROW_RANGE * Math.max(...diagonal);
  const first = mayRound && isNarrow ? await gramEigen(engine, gram, gram.rows) : undefined;
  const inner = await engine.task.run(gradedEigen(gram, engine.profile, first));
  const product = mayRound
    ? rotated(engine, inner.vectors, basis)
    : engine.task.run(multiply(inner.vectors, basis));
  return { ...inner, vectors: await product };
}

/**
 * Where the tail must start for the vectors before it to be left alone. Each of those is coupled to a suspect
 * by about the geometric mean of their errors, which moves the suspect by that squared over the value. It also
 * correlates their whitened scores.
 */
function tailStart(
  data: CenteredData,
  { values, vectors, errors }: Eigenpairs,
  suspects: number[],
  whiten: boolean,
): number {
  const allowed = allowedErrors(data, values, vectors, errors);
  const roomOf = (i: number) =>
    Math.min(allowed[i], whiten ? (WHITENING_ERROR / 2) ** 2 * values[i] : Infinity) / errors[i];
  const room = suspects.reduce((least, i) => Math.min(least, roomOf(i)), Infinity);
  let start = 0;
  for (let coupling = 0; start < suspects[0]; start++) {
    coupling += errors[start] / values[start];
    if (!(coupling >= 0 && coupling <= room)) break;
  }
  return start;
}

/**
 * Worst-case estimates are tens of times too large on most data. One thin pass shows how far G's entries really
 * are from the truth, among the suspects, and often spares a full one.
 */
async function measuredErrors(
  data: CenteredData,
  { values, vectors, errors }: Eigenpairs,
  suspects: number[],
) {
  const count = Math.min(PROBE_SIZE, suspects.length);
  const chosen = vectorOf(
    count,
    (i) => suspects[Math.round((i * (suspects.length - 1)) / Math.max(1, count - 1))],
  );
  const gram = await data.rotatedGram(selectRows(vectors, chosen));
  const exposure = exposures(vectors, summedDiagonal(data));
  const common = EIGEN_ERROR * values[0];
  let worst = 0;
  chosen.forEach((a, i) =>
    chosen.forEach((b, j) => {
      const excess = Math.abs(gram.data[i * count + j] - (i === j ? values[a] : 0)) - common;
      if (excess > 0) worst = Math.max(worst, excess / Math.sqrt(exposure[a] * exposure[b]));
    }),
  );
  // A few suspects say little about the others, which keep their worst-case estimates.
  const isKnown = (i: number) => count === PROBE_SIZE || chosen.includes(i);
  return errors.map((error, i) => (isKnown(i) ? 2 * worst * exposure[i] + common : error));
}
