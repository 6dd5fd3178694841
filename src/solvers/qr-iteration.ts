import { type Matrix, rowRange } from '../dense/matrix.js';
import { type Random, randomMatrix } from '../dense/random.js';
import { largestMagnitude } from '../dense/vector.js';
import { type Engine, type Operand, uploadColumn } from '../engine/engine.js';
import { filter, growthRate, type Operator, projectOut, type RitzBlock } from './chebyshev.js';
import { gradedEigen } from './graded-eigen.js';
import { householder, type Orthogonalizer, orthonormalize } from './orthonormalize.js';
import { type Eigenpairs, targetError } from './rounding.js';

export interface IterationSettings {
  /** The largest residual of a wanted vector, relative to its eigenvalue. */
  readonly tolerance?: number;
  /** The tolerance in float64, where none is set. */
  readonly exactTolerance?: number;
  readonly maxIterations: number;
  readonly orthogonalizer: Orthogonalizer;
  readonly random: Random;
}

export interface EigenProblem {
  readonly size: number;
  readonly count: number;
  readonly apply: Operator;
  /** The residual below which `apply` is too inexact to show progress. */
  noise(value: number, largest: number): number;
  /** The cost of one `apply`, in units of the other work in a cycle. */
  readonly applyCost: number;
  /** The iteration gives up once it foresees needing more products than this. */
  readonly budget: number;
  /** Vectors to begin from. Random ones fill the rest of the block. */
  readonly start?: Matrix;
}

export interface IterationResult extends Eigenpairs {
  readonly converged: boolean;
  /** All the block's vectors, to start another iteration from. */
  readonly block: Matrix;
}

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
  const qr = settings.orthogonalizer === 'householder' ? householder : orthonormalize;

  return engine.scope(async () => {
    let basis = await startingBlock(engine, problem, settings.random);
    let products = 0;
    let degree = 1;
    let isFresh = true;
    let lastWorst = Infinity;
    const firstWidth = basis.rows;
    for (let iterations = 1; ; iterations++) {
      engine.task.begin('solve', 0.3);
      const ritz = await engine.scope(async () =>
        rayleighRitz(engine, apply, await qr(engine, basis, settings.random)),
      );
      engine.release(basis);
      const { values, errors, excess } = judge(engine, problem, settings, ritz);
      const converged = excess.every((ratio) => ratio <= 1);

      // The filter must still separate something when the block lies wholly within a cluster.
      const lowest = Math.max(values[count - 1], problem.noise(0, values[0]));
      const cutoff = Math.max(Math.min(ritz.values[ritz.values.length - 1], 0.98 * lowest), lowest * 1e-4);
      const needed = excess.reduce((most, ratio, i) => {
        const rate = growthRate(Math.max(values[i], lowest), cutoff);
        return ratio > 1 ? Math.max(most, Math.acosh(2 * ratio) / rate) : most;
      }, 1);
      products += (degree * basis.rows) / firstWidth;
      const isHopeless = products + (isFresh ? 0 : needed) > problem.budget;
      if (converged || isHopeless || iterations >= settings.maxIterations) {
        const block = await engine.download(ritz.vectors);
        return { values, vectors: rowRange(block, 0, count), errors, iterations, converged, block };
      }

      const worst = largestMagnitude(excess);
      const isStalled = degree >= STALL_DEGREE && worst > lastWorst / 3 && basis.rows < size;
      lastWorst = worst;

      // Early Ritz values are too low, and a high degree would magnify what lies above the cutoff out of bounds.
      const safe = isFresh ? 2 : Math.min(MAX_DEGREE, 3 * degree + 1);
      // When products dominate, stopping as soon as possible matters more than saving cycles.
      degree = Math.max(1, Math.min(safe, Math.ceil(needed / Math.max(1, Math.min(2, problem.applyCost)))));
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

interface Ritz extends RitzBlock {
  readonly residualNorms: Float64Array;
  /** The rounding error that the small problem leaves in each value. */
  readonly roundingErrors: Float64Array;
}

async function rayleighRitz(engine: Engine, apply: Operator, basis: Operand): Promise<Ritz> {
  const images = await apply(basis);
  const projected = await engine.download(await engine.innerProducts(images, basis, 'rows'));
  // Of each pair of mirrored entries, the one from the later, smaller image has the smaller error.
  const { rows: width, data } = projected;
  for (let i = 0; i < width; i++) for (let j = 0; j < i; j++) data[j * width + i] = data[i * width + j];
  const {
    values,
    vectors: rotation,
    errors: roundingErrors,
  } = await engine.task.run(gradedEigen(projected, engine.profile));

  const onEngine = engine.upload(rotation);
  const vectors = await engine.multiply(onEngine, basis);
  const differences = engine.subtract(
    await engine.multiply(onEngine, images),
    engine.times(vectors, uploadColumn(engine, values)),
  );
  const residuals = await projectOut(engine, differences, vectors);
  const squares = await engine.download(engine.rowSums(engine.times(residuals, residuals)));
  return { values, vectors, residuals, residualNorms: squares.data.map(Math.sqrt), roundingErrors };
}

/** Each wanted value's error, and the factor by which its residual is still too large. */
function judge({ profile }: Engine, problem: EigenProblem, settings: IterationSettings, ritz: Ritz) {
  const tolerance =
    settings.tolerance ?? (profile.precision === 'float32' ? 3e-4 : (settings.exactTolerance ?? 1e-10));
  const values = ritz.values.slice(0, problem.count);
  const last = ritz.values[ritz.values.length - 1];
  const errors = new Float64Array(values.length);
  const excess = values.map((value, i) => {
    const size = Math.max(value, 0);
    const residual = ritz.residualNorms[i];
    // A value errs by the residual squared over its gap to what lies outside the block, so the tolerance is enough
    // only where there is such a gap.
    const gap = Math.max(value - last, 0);
    const closeEnough = Math.max(Math.sqrt((tolerance / 30) * size * gap), (tolerance / 100) * size);
    const noise = problem.noise(size, values[0]);
    errors[i] = (residual < gap ? residual ** 2 / gap : residual) + ritz.roundingErrors[i];
    const isBlurred = ritz.roundingErrors[i] > targetError(profile) * size + noise;
    const ratio = residual / (Math.min(tolerance * size, closeEnough) + noise);
    return Number.isNaN(ratio) ? Infinity : Math.max(ratio, isBlurred ? 2 : 0);
  });
  return { values, errors, excess };
}
