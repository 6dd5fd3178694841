// What a solver sees. Every kind of input becomes a symmetric matrix G with a trace of 1, whose eigenvalues are
// shares of the total variance. Vectors are rows throughout.
import type { Samples } from '../data/samples.js';
import type { Matrix } from '../dense/matrix.js';
import { vectorOf, weightedSquares } from '../dense/vector.js';
import type { Engine, Operand } from '../engine/engine.js';
import { PCAError } from '../errors.js';
import type { Sides } from './blocks.js';
import type { Sketch } from './sketch.js';

/** V ↦ V·G. */
export type Operator = (vectors: Operand) => Promise<Operand>;

/** What is known of the data before it is read. */
export interface DataShape {
  readonly rows: number;
  readonly columns: number;
  /** The sum of the weights. */
  readonly count?: number;
  readonly rootWeights?: Float64Array;
  readonly featureNames?: readonly string[];
}

export interface Preprocessing {
  readonly center: boolean;
  readonly scale: boolean | Float64Array;
  readonly ddof: number;
}

/** What the first solver will ask of a source, so that one pass over the rows can serve it too. */
export interface FirstUse {
  /** Where G is wanted, if it is. */
  readonly gram?: 'engine' | 'host';
  /** Whether only a small part of the components is wanted. */
  readonly isLeadingOnly: boolean;
  /** Whether so few are wanted that the last is likely to be within a few dozen times the first. */
  readonly isFewOnly?: boolean;
}

/** What the cost of sparse data depends on. */
export interface Sparsity {
  readonly entries: number;
  /** The products of two entries that add up to G. */
  readonly pairs: number;
}

/** An input before an engine is chosen: its sizes, for the plan, and the way to its source. G has the short side. */
export interface Problem extends Sides {
  readonly shape: DataShape;
  /** The dense rows that G comes from. With neither these nor `sparsity`, G is given. */
  readonly samples?: Samples;
  readonly sparsity?: Sparsity;
  /** Whether float32 would waste digits that were dear to keep. */
  readonly needsFloat64?: boolean;
  /** The part of the promised relative error that may have gone into making this input. */
  readonly spentShare?: number;
  /** The backend that has already rounded this input to float32, if one has. */
  readonly roundedOn?: string;
  center(engine: Engine, preprocessing: Preprocessing, use: FirstUse): Promise<Source>;
}

/** What the model needs of the columns. */
export interface ColumnSummary {
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
  readonly totalVariance: number;
  /** Each column's share of the total variance. */
  readonly shares: Float64Array;
  /** The part of each share that is only the rounding of the input. */
  readonly inputNoise: Float64Array;
}

/** G on an engine. Its answers never change, though it may keep G, or blocks of the rows, between calls. */
export interface Source {
  readonly engine: Engine;
  readonly columns: ColumnSummary;
  /** The side of G. */
  readonly size: number;
  /** Components from here on are null, whatever the numbers: centring uses up a row, and a constant column gives none. */
  readonly maxRank: number;
  /** The share of variance that the mean added to the sums, if it was taken out only after them. */
  readonly offsetShare: number;
  readonly sketch?: Sketch;

  gram(): Promise<Operand>;
  /** G for work in float64. The caller must not change it. */
  hostGram(): Promise<Matrix>;
  /** About as accurate as the entries of G. */
  readonly apply: Operator;
  /** V·G with other rounding than the vectors were found with, to check them by. */
  remeasure(vectors: Matrix): Promise<Matrix>;
  /** For each vector, the most that its scores' terms can add up to without their signs. Rounding is in proportion to it. */
  magnitudes(vectors: Matrix): Float64Array;

  /** The rows about their exact mean, where there are rows to go back to. `isRepeated` tells of many passes to come. */
  centered?(isRepeated: boolean): Promise<CenteredSource>;
  /** Where G pairs rows rather than columns, the components are the data's scores along its eigenvectors. */
  scores?(vectors: Matrix): Promise<Operand>;
  /** Where the entries of G are themselves inexact: the variance along each vector that their errors could explain. */
  entryNoise?(values: Float64Array, vectors: Matrix): Float64Array;
  /** Whether these leading values leave a question that only all the eigenvectors can settle. */
  needsAll?(values: Float64Array, count: number): Promise<boolean>;
}

/** A source whose products are accurate beside each vector's own variance, and not only beside the largest. */
export interface CenteredSource extends Source {
  /** V·G·Vᵀ, from the scores along V. */
  rotatedGram(basis: Matrix): Promise<Matrix>;
  /** The share of the variance that is left after removing the basis's span, `rounds` times over. */
  shareOutside(basis: Matrix, rounds: number): Promise<number>;
}

/** Σ |vⱼ|·sizeⱼ for each vector v. */
export function magnitudesAlong({ rows, columns, data }: Matrix, sizes: Float64Array): Float64Array {
  return vectorOf(rows, (i) => {
    let total = 0;
    for (let j = 0, at = i * columns; j < columns; j++, at++) total += Math.abs(data[at]) * sizes[j];
    return total;
  });
}

/** Σ vⱼ²·varianceⱼ for each vector v: what independent columns would add up to along it. */
export function variancesAlong(vectors: Matrix, variances: Float64Array): Float64Array {
  return vectorOf(vectors.rows, (i) => weightedSquares(vectors.data, i * vectors.columns, variances));
}

/** Beyond this factor from 1, a total variance leaves no room in float64 for its small parts or its sums. */
export const LARGEST_VARIANCE = 1e280;

export function requireRepresentable(totalVariance: number, deviation: number): void {
  if (deviation === 0 || (totalVariance > 1 / LARGEST_VARIANCE && totalVariance < LARGEST_VARIANCE)) return;
  throw new PCAError(
    'OUT_OF_RANGE',
    `The data's spread is ${deviation}, so its variances do not fit in float64. Rescale it, or use scale: true.`,
  );
}
