import { PROMISE } from '../accuracy/promise.js';
import { blockOf, copyBlock } from '../dense/block.js';
import { diagonalMatrix, type Matrix, rowOf, rowRange, zeros } from '../dense/matrix.js';
import { addProduct } from '../dense/multiply.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { largestMagnitude, length, vectorOf } from '../dense/vector.js';
import { LanczosBasis } from './lanczos-basis.js';
import type { Engines } from './placement.js';
import {
  type EigenProblem,
  type IterationResult,
  type IterationSettings,
  progressOf,
  type RitzValues,
} from './ritz.js';

/** Narrower blocks need fewer products in all, but read the basis more often. */
export const LANCZOS_WIDTH = 8;

/** Measured: the basis is best restarted with this many vectors beyond twice the count, and keeps this share of its spare ones. */
const SPARE = { vectors: 160, kept: 1 / 3 };

/** A basis of long vectors has only so many spare numbers, 128 MiB, but never fewer than three spare blocks. */
const MOST_SPARE_NUMBERS = 2 ** 24;

/** Once the tolerance is met, the aim is worth this share of the steps so far. */
const EXTRA_STEPS = 1 / 2;

/** A loss of orthogonality moves a residual by that share of the largest value. It must stay far within the aim. */
const LOSS = { ofAim: 1e-3, most: 1e-9 };

/** Measured: the residuals seldom fall faster. */
const STEPS_PER_DIGIT = 1.6;

/** Values that differ by less than this many residuals may be a mixture of more vectors than have been found. */
const TIE_RESIDUALS = 30;

/** The most vectors in the basis. */
export function lanczosCapacity(count: number, size: number): number {
  const spare = Math.max(3 * LANCZOS_WIDTH, Math.min(SPARE.vectors, MOST_SPARE_NUMBERS / size, size / 4));
  return LANCZOS_WIDTH * Math.ceil((2 * count + spare) / LANCZOS_WIDTH);
}

/**
 * Block Krylov iteration with blocks narrower than the count: Lanczos's method with thick restarts (Wu and Simon), in
 * float64. Where products are cheap, it spares most of the algebra on wide blocks. It is as accurate as a formed G.
 */
export async function iterateByLanczos(
  { block: engine }: Engines,
  problem: EigenProblem,
  settings: IterationSettings,
): Promise<IterationResult> {
  const { task } = engine;
  const { size, count } = problem;
  const width = LANCZOS_WIDTH;
  const capacity = lanczosCapacity(count, size);
  const kept = count + width + Math.floor(SPARE.kept * (capacity - count - 2 * width));
  const loss = Math.min(LOSS.most, LOSS.ofAim * (settings.aim ?? settings.tolerance));
  const basis = new LanczosBasis(capacity, width, size, settings.random);
  // G within the basis. Only the upper triangle is filled.
  const projected = zeros(capacity, capacity);
  const restart = async ({ rotation, values }: { rotation: Matrix; values: Float64Array }, rows: number) => {
    await task.run(basis.restart(rowRange(rotation, 0, rows)));
    copyBlock(blockOf(projected, 0, 0, rows, rows), blockOf(diagonalMatrix(values.subarray(0, rows))));
  };
  let [iterations, nextLook, lastStep, locked] = [1, 0, Infinity, 0];
  task.begin('solve', 0.9);
  try {
    await task.run(basis.seed());
    for (let step = 1; ; step++) {
      const { inside, outside } = await task.run(basis.extend((await problem.apply(basis.next)) as Matrix));
      const rows = basis.count;
      copyBlock(blockOf(projected, 0, rows - width, rows, width), blockOf(inside));
      const isFull = rows + width > capacity;
      if (rows < count + width || (!isFull && step < Math.min(nextLook, lastStep))) continue;

      const ritz = await task.run(ritzPairs(projected, rows, isFull ? kept : count + width, outside));
      const { enough, aimed } = progressOf(engine, problem, settings, ritz);
      basis.allowedLoss = (loss * ritz.values[count - 1]) / ritz.values[0];
      const sure = countBeforeDoubt(problem, ritz, locked);
      const converged = enough.converged && sure === count;
      if (converged) lastStep = Math.min(lastStep, step * (1 + EXTRA_STEPS));
      task.advance(1 / (1 + Math.log(Math.max(1, largestMagnitude(aimed.excess)))));
      const isSpent = step > problem.budget || (isFull && iterations >= settings.maxIterations);
      if (isSpent || (converged && (aimed.converged || step >= lastStep))) {
        await restart(ritz, sure);
        const { truncation } = enough;
        return { values: ritz.values, vectors: basis.vectors(), truncation, converged, iterations };
      }

      if (sure < count && largestMagnitude(aimed.excess, 0, sure) <= 1) {
        // Only new random vectors can bring in the rest of a tie.
        await restart(ritz, (locked = sure));
        await task.run(basis.seed());
        lastStep = Infinity;
      } else if (isFull) {
        await restart(ritz, kept);
        iterations++;
      }
      // A look takes an eigen-solve, so the next waits for as long as the missing digits are likely to take.
      nextLook =
        step +
        Math.min(step, STEPS_PER_DIGIT * Math.log10(largestMagnitude((converged ? aimed : enough).excess)));
    }
  } finally {
    basis.close();
  }
}

/** The `count` leading pairs within the first `rows` of the basis. Only the last block's images reach outside it. */
function* ritzPairs(projected: Matrix, rows: number, count: number, outside: Matrix) {
  const within = zeros(rows, rows);
  copyBlock(blockOf(within), blockOf(projected, 0, 0, rows, rows));
  const { values, vectors: rotation } = yield* symmetricEigen(within, count);
  const residuals = zeros(count, outside.columns);
  yield* addProduct(blockOf(residuals), blockOf(rotation, 0, rows - outside.rows), blockOf(outside));
  return {
    rotation,
    values: values.subarray(0, count),
    residualNorms: vectorOf(count, (i) => length(rowOf(residuals, i))),
    rounding: new Float64Array(count),
  };
}

/**
 * A random block leads to no more vectors of one eigenvalue than it is wide. So where that many tie, others may be
 * missing, and the values after them are in doubt. The `locked` leading ones came from earlier random blocks.
 */
function countBeforeDoubt(
  problem: EigenProblem,
  { values, residualNorms }: RitzValues,
  locked: number,
): number {
  const { count } = problem;
  const noise = problem.noise(values[0]);
  for (let first = locked, end = first + LANCZOS_WIDTH; end < count; first++, end++) {
    const residual = largestMagnitude(residualNorms, first, LANCZOS_WIDTH);
    const isTie = values[first] - values[end - 1] <= TIE_RESIDUALS * (residual + noise);
    const matters = values[first] - values[count - 1] > PROMISE.float64.relative * values[first] + noise;
    if (isTie && matters) return end;
  }
  return count;
}
