// The best eigenpairs within a subspace, and how far they are from the true ones. Both iterations end each cycle here.
import { PROMISE } from '../accuracy/promise.js';
import { CLEARANCE } from '../accuracy/trust.js';
import { sandwich } from '../dense/cholesky.js';
import { diagonalOf, type Matrix, rowRange } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { type Random, randomMatrix } from '../dense/random.js';
import { type Engine, type Operand, uploadColumn } from '../engine/engine.js';
import { type Operator, variancesAlong } from '../sources/source.js';
import { gradedEigen } from './graded-eigen.js';
import { type Orthogonalizer, projectOut } from './orthonormalize.js';
import type { Engines } from './placement.js';

export interface EigenProblem {
  readonly size: number;
  readonly count: number;
  /** V ↦ V·G for a positive semi-definite G with a trace of 1 or less. */
  readonly apply: Operator;
  /** G itself, where `apply` multiplies by it. */
  readonly gram?: Operand;
  /** The residual below which `apply` is too inexact to show progress, given the largest value. */
  noise(largest: number): number;
  /** A lower one to aim for, where part of that noise is fixed in G and so does not hold the iteration back. */
  leastNoise?(largest: number): number;
  /** An error of an eigenvalue that is too small to matter, given the largest. */
  floor?(largest: number): number;
  /** The cost of one `apply`, in units of the other work in a cycle. */
  readonly applyCost: number;
  /** The iteration gives up once it foresees needing more products than this. */
  readonly budget: number;
  /** Vectors to begin from. Random ones fill the rest of the block. */
  readonly start?: Matrix;
}

export interface IterationSettings {
  /** The largest residual of a wanted vector, relative to its eigenvalue. */
  readonly tolerance: number;
  /** A smaller residual to go on to, for as long as that comes cheaply. */
  readonly aim?: number;
  readonly maxIterations: number;
  readonly orthogonalizer: Orthogonalizer;
  readonly random: Random;
}

export interface IterationResult {
  /** The wanted pairs and the spare ones, largest first. */
  readonly values: Float64Array;
  readonly vectors: Matrix;
  /** How far each wanted value may be from its limit. */
  readonly truncation: Float64Array;
  readonly converged: boolean;
  readonly iterations: number;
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
  readonly rounding: Float64Array;
}

/**
 * Rayleigh–Ritz in the span of a basis, with residuals for the `width` leading pairs. The basis is orthonormal, or the lower
 * triangular `inverse` times it is.
 */
export function rayleighRitz(
  { block: engine, products: { profile } }: Engines,
  basis: Operand,
  images: Operand,
  width: number,
  inverse?: Matrix,
): Promise<Ritz> {
  const { task } = engine;
  return engine.scope(async () => {
    const products = await engine.download(await engine.innerProducts(images, basis, 'rows'));
    // Of each pair of mirrored entries, the one from the later, smaller image has the smaller error.
    const { rows, data } = products;
    for (let i = 0; i < rows; i++) for (let j = 0; j < i; j++) data[j * rows + i] = data[i * rows + j];
    const projected = inverse ? await task.run(sandwich(inverse, products)) : products;
    const small = await task.run(gradedEigen(projected, profile));
    const values = small.values.subarray(0, width);
    // A value that came out of much larger entries has lost digits, until the next cycle starts from its own vector.
    const { sumError, roundoff } = profile;
    const rounding = variancesAlong(small.vectors, diagonalOf(projected).map(Math.abs)).map((size, i) => {
      // An image errs in proportion to its vector's spread, and so more than that of the value's own vector would.
      const excess = Math.sqrt(size) - 2 * Math.sqrt(Math.abs(small.values[i]));
      return sumError * size + roundoff * Math.max(0, excess);
    });

    const rotation = engine.upload(
      inverse ? await task.run(multiply(small.vectors, inverse)) : small.vectors,
    );
    const vectors = await engine.multiply(rotation, basis);
    const rotated = await engine.multiply(rotation, images);
    const differences = engine.subtract(
      engine.rowRange(rotated, 0, width),
      engine.times(engine.rowRange(vectors, 0, width), uploadColumn(engine, values)),
    );
    const residuals = await projectOut(engine, differences, vectors);
    const squares = await engine.download(engine.rowSums(engine.times(residuals, residuals)));
    return {
      values,
      vectors,
      images: rotated,
      residuals,
      residualNorms: squares.data.map(Math.sqrt),
      rounding,
    };
  });
}

/** What convergence is judged by. */
export type RitzValues = Pick<Ritz, 'values' | 'residualNorms' | 'rounding'>;

/** Where the spectrum outside the block starts. The last value is too low by up to its residual. */
export function edgeOf({ values, residualNorms }: RitzValues): number {
  return values.at(-1)! + residualNorms.at(-1)!;
}

/** A value converges faster than its vector, and is held to this share of the tolerance. */
const VALUE_SHARE = 1 / 30;

/** An eigenvalue that exceeded its cluster by a larger share would have stood out by now. */
const LARGEST_HIDDEN = 1e-2;

export interface Convergence {
  /** How far each wanted value may be from its limit. */
  readonly truncation: Float64Array;
  /** The factor by which each wanted residual is still too large. */
  readonly excess: Float64Array;
  readonly converged: boolean;
}

/**
 * A value errs by its residual squared over its gap to what lies outside the block, and by the residual itself where
 * there is no gap. The block then holds only a part of a cluster, and a slightly larger eigenvalue in the rest shows
 * in the residual diluted by the cluster's size.
 */
function convergenceOf(
  { profile }: Engine,
  problem: EigenProblem,
  tolerance: number,
  ritz: RitzValues,
): Convergence {
  const noise = problem.noise(ritz.values[0]);
  const fullFloor = ((problem.floor?.(ritz.values[0]) ?? 0) * tolerance) / PROMISE.auto.angle;
  const edge = edgeOf(ritz);
  const gaps = ritz.values.map((value) => Math.max(value - edge, 0));
  const rises = ritz.residualNorms.map((residual, i) =>
    residual < gaps[i] ? residual ** 2 / gaps[i] : residual,
  );
  const truncation = new Float64Array(problem.count);
  const excess = truncation.map((_, i) => {
    const value = Math.max(ritz.values[i], 0);
    const residual = ritz.residualNorms[i];
    const largestCluster = Math.min(problem.size, 1 / value);
    const dilution =
      gaps[i] > tolerance * value ? 1 : Math.max(1, Math.sqrt(largestCluster / ritz.values.length));
    // A later value that is still rising, and may rise this far, belongs to a neighbour that is not yet in the block.
    const isCrowded = rises.some(
      (rise, j) => j > i && CLEARANCE * rise > tolerance * value && ritz.values[j] + CLEARANCE * rise > value,
    );
    const [gap, seen] = isCrowded ? [0, residual] : [gaps[i], rises[i]];
    truncation[i] = Math.max(seen, Math.min(dilution * seen, LARGEST_HIDDEN * value));

    // A vector that is far from converged says little of what lies outside the block, however small its residual.
    const floor = Math.min(fullFloor, tolerance * value);
    const allowedError = (VALUE_SHARE * tolerance * value + floor) / dilution;
    const allowed = Math.min(
      tolerance * value + floor,
      Math.max(Math.sqrt(allowedError * gap), allowedError),
    );
    const ratio = residual / (allowed + noise);
    const hasLostDigits = ritz.rounding[i] > PROMISE[profile.precision].relative * value + noise;
    return Number.isNaN(ratio) ? Infinity : Math.max(ratio, hasLostDigits ? 2 : 0);
  });
  return { truncation, excess, converged: excess.every((ratio) => ratio <= 1) };
}

/** The convergence towards the tolerance, and towards the aim. */
export function progressOf(
  engine: Engine,
  problem: EigenProblem,
  { tolerance, aim = tolerance }: IterationSettings,
  ritz: RitzValues,
) {
  return {
    enough: convergenceOf(engine, problem, tolerance, ritz),
    aimed: convergenceOf(engine, { ...problem, noise: problem.leastNoise ?? problem.noise }, aim, ritz),
  };
}

export async function resultOf(
  engine: Engine,
  { values, vectors }: Ritz,
  { truncation, converged }: Convergence,
  iterations: number,
): Promise<IterationResult> {
  const block = rowRange(await engine.download(vectors), 0, values.length);
  return { values, vectors: block, truncation, converged, iterations };
}

/** A block of `width` vectors that begins with those of `start`. */
export function startingBlock({ size, start }: EigenProblem, width: number, random: Random): Matrix {
  const block = randomMatrix(width, size, random);
  if (start) block.data.set(start.data.subarray(0, block.data.length));
  return block;
}
