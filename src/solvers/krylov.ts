import { largestMagnitude, vectorOf } from '../dense/vector.js';
import type { Profile } from '../engine/profile.js';
import { QR_STEPS } from './orthonormalize.js';
import { acrossEngines, type Engines } from './placement.js';
import {
  type EigenProblem,
  type IterationResult,
  type IterationSettings,
  progressOf,
  rayleighRitz,
  resultOf,
  startingBlock,
} from './ritz.js';

/** A larger subspace is cut back to its leading Ritz vectors. */
const MOST_BLOCKS = 7;

/** The pace of convergence is judged over the later half of the steps, and at least this many. */
const WINDOW = 3;

/** Steps that have been made cannot be saved, so the iteration may overrun its budget by this factor. */
const OVERRUN = 2;

/** Steps that divide the residuals by this much are worth making even once the tolerance is met. */
const QUICK_GAIN = 4;

/** Earlier blocks do the work of spare vectors, so two are enough. Products run best on multiples of 4 or 8. */
export function krylovWidth({ precision }: Profile, count: number, size: number): number {
  const multiple = precision === 'float32' ? 8 : 4;
  return Math.min(size, multiple * Math.ceil((count + 2) / multiple));
}

/**
 * The QR iteration that keeps its earlier blocks (block Krylov): each cycle adds the orthonormalized residuals to
 * the subspace. It takes the fewest products. Old images are reused, so it is only as accurate as a formed G.
 */
export function iterateWithMemory(
  engines: Engines,
  problem: EigenProblem,
  settings: IterationSettings,
): Promise<IterationResult> {
  const { block: engine, products } = engines;
  const { size, count, budget } = problem;
  const apply = acrossEngines(engines, problem.apply);
  const { tolerance, random } = settings;
  const qr = QR_STEPS[settings.orthogonalizer];
  const width = krylovWidth(products.profile, count, size);

  return engine.scope(async () => {
    let basis = await qr(engine, engine.upload(startingBlock(problem, width, random)), random);
    let images = await apply(basis);
    // After each step, the logarithm of the factor by which the worst residual exceeds the tolerance.
    const history: number[] = [];
    for (let iterations = 1; ; iterations++) {
      engine.task.begin('solve', 0.15);
      const ritz = await rayleighRitz(engines, basis, images, width);
      engine.release(basis, images);
      const { enough, aimed } = progressOf(products, problem, settings, ritz);
      const limit = (i: number) => tolerance * Math.abs(ritz.values[i]) + problem.noise(ritz.values[0]);
      history.push(Math.log(largestMagnitude(vectorOf(count, (i) => ritz.residualNorms[i] / limit(i)))));
      const isQuick = paceOf(history, 1) > Math.log(QUICK_GAIN);
      const isDone = aimed.converged || (enough.converged && !isQuick);
      const isSpent = iterations >= settings.maxIterations || ritz.vectors.rows === size;
      const isHopeless = iterations > OVERRUN * budget || stepsLeft(history) > budget;
      if (isDone || isSpent || isHopeless) return resultOf(engine, ritz, enough, iterations);

      [basis, images] = await engine.scope(async () => {
        const kept = Math.min(ritz.vectors.rows, (MOST_BLOCKS - 1) * width);
        const vectors = engine.rowRange(ritz.vectors, 0, kept);
        // Leading vectors that are done need no more products.
        const done = aimed.excess.findIndex((ratio) => ratio > 1);
        const more = Math.min(krylovWidth(products.profile, count - done, width), size - kept);
        const first = Math.min(done, width - more);
        const residuals = engine.rowRange(ritz.residuals, first, first + more);
        // Residuals overlap one another far more than the vectors, and that is cheaper to mend among themselves.
        const all = await qr(
          engine,
          engine.join([vectors, await qr(engine, residuals, random)], 'rows'),
          random,
        );
        const fresh = engine.rowRange(all, kept, all.rows);
        return [
          engine.join([vectors, fresh], 'rows'),
          engine.join([engine.rowRange(ritz.images, 0, kept), await apply(fresh)], 'rows'),
        ];
      });
      engine.release(ritz.vectors, ritz.images, ritz.residuals);
    }
  });
}

/** How much the excess has fallen with each of the last `steps`, or NaN before there have been so many. */
function paceOf(history: number[], steps: number): number {
  return (history[history.length - 1 - steps] - history[history.length - 1]) / steps;
}

function stepsLeft(history: number[]): number {
  if (history.length <= WINDOW) return 0;
  const pace = paceOf(history, Math.max(WINDOW, history.length >> 1));
  return pace > 0 ? history[history.length - 1] / pace : Infinity;
}
