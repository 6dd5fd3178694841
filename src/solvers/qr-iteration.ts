import { rowRange } from '../dense/matrix.js';
import { type Random, randomMatrix } from '../dense/random.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Engine } from '../engine/engine.js';
import { filter, growthRate } from './chebyshev.js';
import { QR_STEPS } from './orthonormalize.js';
import {
  edgeOf,
  type EigenProblem,
  type IterationResult,
  type IterationSettings,
  judge,
  rayleighRitz,
  resultOf,
} from './ritz.js';

const MAX_DEGREE = 24;

/** A filter of this degree that gains little shows that the block is too narrow. */
const STALL_DEGREE = 7;

/** Spare vectors widen the gap that the wanted ones converge by. Products run best on multiples of 8. */
export function blockWidth(count: number, size: number): number {
  return Math.min(size, 8 * Math.ceil((count + Math.max(10, 3 * Math.sqrt(count), count / 4)) / 8));
}

/**
 * QR (subspace) iteration for the leading eigenpairs: orthonormalize the block, solve the small problem within it
 * (Rayleigh–Ritz), and filter the block, until every wanted vector's residual is small.
 */
export function iterate(
  engine: Engine,
  problem: EigenProblem,
  settings: IterationSettings,
): Promise<IterationResult> {
  const { size, count, apply } = problem;
  const qr = QR_STEPS[settings.orthogonalizer];

  return engine.scope(async () => {
    let basis = await startingBlock(engine, problem, settings.random);
    let products = 0;
    let degree = 1;
    let isFresh = true;
    let lastWorst = Infinity;
    const firstWidth = basis.rows;
    for (let iterations = 1; ; iterations++) {
      engine.task.begin('solve', 0.3);
      const ritz = await engine.scope(async () => {
        const block = await qr(engine, basis, settings.random);
        return rayleighRitz(engine, block, await apply(block), block.rows);
      });
      engine.release(basis, ritz.images);
      const verdict = judge(engine, problem, settings, ritz);
      const { values, excess, converged } = verdict;

      // The filter must still separate something when the block lies wholly within a cluster.
      const lowest = Math.max(values[count - 1], problem.noise(0, values[0]));
      const cutoff = Math.max(
        Math.min(edgeOf(ritz), (ritz.values.at(-1)! + lowest) / 2, 0.98 * lowest),
        lowest * 1e-4,
      );
      const needed = excess.reduce((most, ratio, i) => {
        const rate = growthRate(Math.max(values[i], lowest), cutoff);
        return ratio > 1 ? Math.max(most, Math.acosh(2 * ratio) / rate) : most;
      }, 1);
      products += (degree * basis.rows) / firstWidth;
      const isHopeless = products + (isFresh ? 0 : needed) > problem.budget;
      if (converged || isHopeless || iterations >= settings.maxIterations)
        return resultOf(engine, ritz, verdict, iterations);

      const worst = largestMagnitude(excess);
      const isStalled = degree >= STALL_DEGREE && worst > lastWorst / 3 && basis.rows < size;
      lastWorst = worst;

      // Early Ritz values are too low, and a high degree would magnify what lies above the cutoff out of bounds.
      const safe = isFresh ? 3 : Math.min(MAX_DEGREE, 3 * degree + 1);
      // When products dominate, stopping as soon as possible matters more than saving cycles.
      degree = Math.min(safe, Math.ceil((1.1 * needed) / Math.max(1, Math.min(2, problem.applyCost))));
      basis = await filter(engine, apply, ritz, cutoff, degree);
      engine.release(ritz.vectors, ritz.residuals);
      // No filter of modest degree can split a cluster that is wider than the block.
      if (isStalled) {
        const more = engine.upload(
          randomMatrix(Math.min(basis.rows, size - basis.rows), size, settings.random),
        );
        basis = engine.join([basis, await apply(more)], 'rows');
        degree = 1;
      }
      isFresh = isStalled;
    }
  });
}

async function startingBlock(engine: Engine, { size, count, start, apply }: EigenProblem, random: Random) {
  const block = randomMatrix(blockWidth(count, size), size, random);
  if (start && start.rows >= block.rows) return engine.upload(rowRange(start, 0, block.rows));
  if (!start) return apply(engine.upload(block));
  block.data.set(start.data);
  return engine.upload(block);
}
