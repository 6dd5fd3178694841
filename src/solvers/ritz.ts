// The best eigenpairs within a subspace, and how far they are from the true ones. Both iterations end each cycle here.
import { type Matrix, rowRange } from '../dense/matrix.js';
import type { Random } from '../dense/random.js';
import { type Engine, type Operand, uploadColumn } from '../engine/engine.js';
import { gradedEigen } from './graded-eigen.js';
import { type Orthogonalizer, projectOut } from './orthonormalize.js';
import { type Eigenpairs, targetError } from './rounding.js';

/** V ↦ V·G for a positive semi-definite G with a trace of 1 or less. */
export type Operator = (vectors: Operand) => Promise<Operand>;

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
  /** The wanted vectors and the spare ones, to start another iteration from. */
  readonly block: Matrix;
}

/** Approximate eigenpairs, largest first. The residuals, and what follows them, may cover only the leading ones. */
export interface Ritz {
  readonly vectors: Operand;
  /** The vectors times G. */
  readonly images: Operand;
  /** What G does to each vector outside the subspace. */
  readonly residuals: Operand;
  readonly residualNorms: Float64Array;
  readonly values: Float64Array;
  /** The rounding error that the small problem leaves in each value. */
  readonly roundingErrors: Float64Array;
}

/** Rayleigh–Ritz in the span of an orthonormal basis, with residuals for the `width` leading pairs. */
export function rayleighRitz(engine: Engine, basis: Operand, images: Operand, width: number): Promise<Ritz> {
  return engine.scope(async () => {
    const projected = await engine.download(await engine.innerProducts(images, basis, 'rows'));
    // Of each pair of mirrored entries, the one from the later, smaller image has the smaller error.
    const { rows, data } = projected;
    for (let i = 0; i < rows; i++) for (let j = 0; j < i; j++) data[j * rows + i] = data[i * rows + j];
    const small = await engine.task.run(gradedEigen(projected, engine.profile));
    const values = small.values.subarray(0, width);

    const rotation = engine.upload(small.vectors);
    const vectors = await engine.multiply(rotation, basis);
    const rotated = await engine.multiply(rotation, images);
    const differences = engine.subtract(
      engine.rowRange(rotated, 0, width),
      engine.times(engine.rowRange(vectors, 0, width), uploadColumn(engine, values)),
    );
    const residuals = await projectOut(engine, differences, vectors);
    const squares = await engine.download(engine.rowSums(engine.times(residuals, residuals)));
    const residualNorms = squares.data.map(Math.sqrt);
    return { values, vectors, images: rotated, residuals, residualNorms, roundingErrors: small.errors };
  });
}

/** Where the spectrum outside the block starts. The last value is too low by up to its residual. */
export function edgeOf({ values, residualNorms }: Ritz): number {
  return values.at(-1)! + residualNorms.at(-1)!;
}

/** An eigenvalue that exceeds its cluster by a larger share would have stood out. */
const LARGEST_HIDDEN = 1e-2;

/** Each wanted value's error, and the factor by which its residual is still too large. */
export function judge({ profile }: Engine, problem: EigenProblem, settings: IterationSettings, ritz: Ritz) {
  const tolerance =
    settings.tolerance ?? (profile.precision === 'float32' ? 3e-4 : (settings.exactTolerance ?? 1e-10));
  const values = ritz.values.slice(0, problem.count);
  const width = ritz.values.length;
  const edge = edgeOf(ritz);
  const errors = new Float64Array(values.length);
  const excess = values.map((value, i) => {
    const size = Math.max(value, 0);
    const residual = ritz.residualNorms[i];
    // A value errs by the residual squared over its gap to what lies outside the block, so the tolerance is enough
    // only where there is such a gap. Without one, the block holds only a part of a cluster, and a slightly larger
    // eigenvalue in the rest shows but faintly in the residual.
    const gap = Math.max(value - edge, 0);
    const faintness =
      gap > tolerance * size ? 1 : Math.max(1, Math.sqrt(Math.min(problem.size, 1 / size) / width));
    const closeEnough = Math.max(
      Math.sqrt(((tolerance / 30) * size * gap) / faintness),
      (tolerance * size) / Math.max(100, 10 * faintness),
    );
    const noise = problem.noise(size, values[0]);
    const seen = residual < gap ? residual ** 2 / gap : residual;
    errors[i] = Math.max(seen, Math.min(faintness * seen, LARGEST_HIDDEN * size)) + ritz.roundingErrors[i];
    const isBlurred = ritz.roundingErrors[i] > targetError(profile) * size + noise;
    const ratio = residual / (Math.min(tolerance * size, closeEnough) + noise);
    return Number.isNaN(ratio) ? Infinity : Math.max(ratio, isBlurred ? 2 : 0);
  });
  return { values, errors, excess, converged: excess.every((ratio) => ratio <= 1) };
}

export async function resultOf(
  engine: Engine,
  ritz: Ritz,
  { values, errors, converged }: ReturnType<typeof judge>,
  iterations: number,
): Promise<IterationResult> {
  const block = await engine.download(ritz.vectors);
  return { values, vectors: rowRange(block, 0, values.length), errors, iterations, converged, block };
}
