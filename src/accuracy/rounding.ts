// Worst-case bounds on rounding. Variances are shares of the total.
import type { Matrix } from '../dense/matrix.js';
import type { Profile } from '../engine/profile.js';
import { DROPPED_ROUNDOFFS } from '../sources/centered-rows.js';
import type { Source } from '../sources/source.js';
import { PROMISE } from './promise.js';

/** Leading eigenpairs of G, largest first. There may be more values than vectors. */
export interface Eigenpairs {
  readonly values: Float64Array;
  readonly vectors: Matrix;
  /** The most that the rounding of sums can have moved each value. Its last entry holds for all later ones too. */
  readonly rounding: Float64Array;
  /** How far an iteration may still be from each value. */
  readonly truncation?: Float64Array;
}

/** Measured: the error of the dense eigen-solve, relative to its largest eigenvalue. */
export const EIGEN_ERROR = 8 * Number.EPSILON;

/** The error of any eigenvalue of G, whose entries are sums that each err by a share of their size. An offset is in them once, and twice in its own square. */
export function gramError(source: Source, largest: number): number {
  return entryError(source) * (largest + 3 * source.offsetShare);
}

function entryError({ engine: { profile }, scores }: Source): number {
  return (scores && profile.rowSumError) ?? profile.sumError;
}

/** The same for each vector. One that keeps to small columns meets only small entries. */
export function gramErrors(source: Source, largest: number, vectors: Matrix): Float64Array {
  return source
    .magnitudes(vectors)
    .map((size) => Math.min(entryError(source) * size ** 2, gramError(source, largest)));
}

/**
 * The variance that rounding adds to scores of this magnitude, below which no pass can see. The digits that are dropped
 * from the mean are the largest part of it. The float64 solves add a little along every vector.
 */
export function scoreNoise({ roundoff }: Profile, magnitude: number): number {
  return (DROPPED_ROUNDOFFS * roundoff * magnitude) ** 2 + SOLVER_NOISE;
}

/** A float64 vector leans towards each other by about the solve's error, and so takes up its square of the variance. */
const SOLVER_NOISE = 4 * EIGEN_ERROR ** 2;

/**
 * Rounding each centred number moves a component's spread by at most a roundoff of its scores' magnitude. Columns that
 * round alike also vary together, so neither does it move by more than a roundoff of the largest spread.
 */
export function storageError(
  { engine, offsetShare }: Source,
  magnitude: number,
  value: number,
  largest: number,
): number {
  const shift = engine.profile.roundoff * Math.min(magnitude, Math.sqrt(largest + offsetShare));
  return shift * (2 * Math.sqrt(Math.max(value, 0)) + shift);
}

/** The variance at which that error takes up the whole relative promise. */
export function smallestTrusted({ roundoff, precision }: Profile, magnitude: number): number {
  return ((2 * roundoff * magnitude) / PROMISE[precision].relative) ** 2;
}
