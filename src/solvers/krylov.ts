import { randomMatrix } from '../dense/random.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Engine } from '../engine/engine.js';
import type { Profile } from '../engine/profile.js';
import { QR_STEPS } from './orthonormalize.js';
import {
  type EigenProblem,
  type IterationResult,
  type IterationSettings,
  judge,
  rayleighRitz,
  resultOf,
} from './ritz.js';

/** A larger subspace is cut back to its leading Ritz vectors. */
const MOST_BLOCKS = 7;

/** The pace of convergence is judged over this many steps. */
const WINDOW = 3;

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
  engine: Engine,
  problem: EigenProblem,
  settings: IterationSettings,
): Promise<IterationResult> {
  const { size, count, apply, start, budget } = problem;
  const { random } = settings;
  const qr = QR_STEPS[settings.orthogonalizer];
  const width = krylovWidth(engine.profile, count, size);
  const first = randomMatrix(width, size, random);
  if (start) first.data.set(start.data.subarray(0, first.data.length));

  return engine.scope(async () => {
    let basis = await qr(engine, engine.upload(first), random);
    let images = await apply(basis);
    const history: number[] = [];
    for (let iterations = 1; ; iterations++) {
      engine.task.begin('solve', 0.15);
      const ritz = await rayleighRitz(engine, basis, images, width);
      engine.release(basis, images);
      const verdict = judge(engine, problem, settings, ritz);
      history.push(Math.log(largestMagnitude(verdict.excess)));
      const isSpent = iterations >= settings.maxIterations || ritz.vectors.rows === size;
      if (verdict.converged || isSpent || iterations > 2 * budget || stepsLeft(history) > budget)
        return resultOf(engine, ritz, verdict, iterations);

      [basis, images] = await engine.scope(async () => {
        const kept = Math.min(ritz.vectors.rows, (MOST_BLOCKS - 1) * width);
        const vectors = engine.rowRange(ritz.vectors, 0, kept);
        const residuals = engine.rowRange(ritz.residuals, 0, Math.min(width, size - kept));
        const all = await qr(engine, engine.join([vectors, residuals], 'rows'), random);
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

/** From the logarithms of the residuals' excess so far. The pace tends to quicken, so it is doubled. */
function stepsLeft(history: number[]): number {
  if (history.length <= WINDOW) return 0;
  const latest = history[history.length - 1];
  const pace = (history[history.length - 1 - WINDOW] - latest) / WINDOW;
  return pace > 0 ? latest / (2 * pace) : Infinity;
}
