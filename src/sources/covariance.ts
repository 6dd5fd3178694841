// Second moments without their rows: a matrix that the user gave, or the summary of a stream.
import { cholesky } from '../dense/cholesky.js';
import { diagonalOf, type Matrix, rowOf, scaled } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { sum } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import type { Engine, Operand } from '../engine/engine.js';
import { FLOAT64_PROFILE } from '../engine/profile.js';
import { PCAError } from '../errors.js';
import {
  type ColumnSummary,
  type DataShape,
  magnitudesAlong,
  type Problem,
  type Source,
  variancesAlong,
} from './source.js';
import { summarizeColumns, varyingCount } from './spreads.js';

export interface Covariance {
  readonly matrix: Matrix;
  readonly maxRank: number;
  /** The error of an entry, relative to the geometric mean of its two diagonal entries. */
  readonly entryError: number;
  /** Whether it was summed from rows, and so has no negative eigenvalue beyond those errors. */
  readonly isSummed?: boolean;
}

/** A negative variance up to this share of the largest is put down to entries printed with six digits. */
const NEGATIVE_SHARE = 1e-5;

/** A subtraction from 1 keeps about two digits where its result is this many times the error of a sum. */
const LEAST_REMAINDER = 300;

/** Errors are as likely to raise a variance as to lower it, and may raise it by this many times the most that they lowered one. */
const NOISE_MARGIN = 4;

/** A matrix that the user gave, whose entries were stored with the relative spacing `epsilon`. */
export function covarianceProblem(
  shape: DataShape,
  matrix: Matrix,
  mean: Float64Array,
  epsilon: number,
): Problem {
  const size = matrix.rows;
  const spread = diagonalOf(matrix).map(Math.sqrt);
  // Independent errors in all the entries add up to about √size of them. The entries were sums themselves.
  const entryError = epsilon * (2 + Math.sqrt(size)) + FLOAT64_PROFILE.sumError;
  return {
    shape,
    shortSide: size,
    longSide: size,
    center(engine, preprocessing) {
      const exact = { rows: size, columns: size, count: 1, epsilon: 0 };
      const columns = summarizeColumns({ mean: new Float64Array(size), spread }, exact, {
        ...preprocessing,
        ddof: 0,
      });
      return Promise.resolve(
        new CovarianceSource(engine, { ...columns, mean }, { matrix, entryError, maxRank: size }),
      );
    },
  };
}

export class CovarianceSource implements Source {
  readonly size: number;
  readonly maxRank: number;
  readonly offsetShare = 0;
  private readonly matrix: Matrix;
  private uploaded?: Operand;
  private isDefinite?: boolean;

  constructor(
    readonly engine: Engine,
    readonly columns: ColumnSummary,
    private readonly given: Covariance,
  ) {
    const { shares, scale, totalVariance } = columns;
    this.size = shares.length;
    this.maxRank = Math.min(given.maxRank, varyingCount(columns));
    const toShares = shares.map((share, j) => share && 1 / (Math.sqrt(totalVariance) * (scale?.[j] ?? 1)));
    this.matrix = scaled(given.matrix, toShares, toShares);
    this.isDefinite = given.isSummed;
  }

  gram(): Promise<Operand> {
    return Promise.resolve((this.uploaded ??= this.engine.keep(this.engine.upload(this.matrix))));
  }

  hostGram(): Promise<Matrix> {
    return Promise.resolve(this.matrix);
  }

  readonly apply = async (vectors: Operand): Promise<Operand> =>
    this.engine.multiply(vectors, await this.gram());

  remeasure(vectors: Matrix): Promise<Matrix> {
    return this.engine.task.run(multiply(vectors, this.matrix));
  }

  magnitudes(vectors: Matrix): Float64Array {
    return magnitudesAlong(vectors, this.columns.shares.map(Math.sqrt));
  }

  /** A negative value shows how large the errors really are, as when the matrix was printed with few digits. */
  entryNoise(values: Float64Array, vectors: Matrix): Float64Array {
    const lowest = values[values.length - 1];
    if (lowest < -NEGATIVE_SHARE * values[0]) {
      throw new PCAError(
        'INVALID_INPUT',
        `The matrix has the eigenvalue ${lowest * this.columns.totalVariance}, so it is not a covariance. Use linalg.eigh.`,
      );
    }
    const sizes = variancesAlong(vectors, this.columns.shares);
    const seenError = sizes.reduce((most, size, i) => Math.max(most, -values[i] / size || 0), 0);
    return sizes.map((size) =>
      Math.max(this.given.entryError * size, Math.min(-2 * lowest, NOISE_MARGIN * seenError * size) || 0),
    );
  }

  /** What the leading values leave is found by subtraction, and only vectors can tell a small rest from noise. */
  async needsAll(values: Float64Array, count: number): Promise<boolean> {
    const { profile, task } = this.engine;
    const noise = this.given.entryError + sum(this.columns.inputNoise);
    if (1 - sum(values.subarray(0, count)) <= LEAST_REMAINDER * profile.sumError + noise) return true;
    if (values.length === this.size) return values[count] <= -2 * values[this.size - 1];
    // The iteration never sees a negative eigenvalue.
    return !(this.isDefinite ??= await task.run(isSemidefinite(this.matrix, this.given.entryError)));
  }
}

/** Whether Cholesky's method gets through, once the diagonal has room for the entries' errors and for its own. */
function* isSemidefinite(matrix: Matrix, entryError: number): Work<boolean> {
  const raised = { ...matrix, data: matrix.data.slice() };
  const gain = 1 + entryError + matrix.rows * Number.EPSILON;
  diagonalOf(matrix).forEach((value, i) => (rowOf(raised, i)[i] = gain * value || 1));
  return (yield* cholesky(raised, 0)).dropped.length === 0;
}
