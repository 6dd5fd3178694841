// Sparse rows as a problem. tfjs has no sparse product, so they are solved in float64.
import type { Samples } from '../data/samples.js';
import { blockOf, copyBlock, flip } from '../dense/block.js';
import { type Matrix, transpose, zeros } from '../dense/matrix.js';
import { length, sum } from '../dense/vector.js';
import type { Engine, Operand } from '../engine/engine.js';
import { type CenteredSparse, centered, centeredTranspose } from '../sparse/centered.js';
import { measureSparse } from '../sparse/columns.js';
import { gramOfScores, sparseGram } from '../sparse/gram.js';
import { columnLengths, pairCount, type Sparse } from '../sparse/matrix.js';
import { SparseOperator } from '../sparse/operator.js';
import { eachProductBlock } from '../sparse/product.js';
import { SquaredImages } from '../sparse/residuals.js';
import {
  type CenteredSource,
  type ColumnSummary,
  magnitudesAlong,
  type Problem,
  type Source,
} from './source.js';
import { summarizeColumns, varyingCount } from './spreads.js';

export interface SparseSamples extends Omit<Samples, 'table' | 'first' | 'batches'> {
  readonly matrix: Sparse;
}

export function sparseProblem(samples: SparseSamples): Problem {
  const { matrix, rows, columns, rootWeights } = samples;
  const isWide = rows < columns;
  return {
    shape: samples,
    shortSide: Math.min(rows, columns),
    longSide: Math.max(rows, columns),
    sparsity: {
      entries: matrix.starts[rows],
      pairs: isWide ? length(columnLengths(matrix)) ** 2 : pairCount(matrix),
    },
    needsFloat64: true,
    async center(engine, preprocessing) {
      const { task } = engine;
      task.begin('measure', 0.05);
      const measured = await task.run(measureSparse(matrix, preprocessing.center, rootWeights));
      const { norm, ...summary } = summarizeColumns(measured, samples, preprocessing);
      // These give G a trace of 1.
      const factors = summary.shares.map(
        (share, j) => share && 1 / ((summary.scale?.[j] ?? 1) * norm) / Math.sqrt(rows),
      );
      const a = await task.run(centered(matrix, measured, factors, rootWeights));
      const usedRows = a.byRow.filter((gain) => gain > 0).length;
      const maxRank = Math.min(usedRows - (preprocessing.center ? 1 : 0), varyingCount(summary));
      return new SparseRows(
        engine,
        summary,
        maxRank,
        isWide ? await task.run(centeredTranspose(a)) : a,
        isWide,
      );
    },
  };
}

/** G is AᵀA, where A is the centred and scaled data, or its transpose if that is wide. */
class SparseRows implements CenteredSource {
  readonly size: number;
  readonly offsetShare: number;
  readonly scores?: Source['scores'];
  private operator?: SparseOperator;
  private formed?: Matrix;

  constructor(
    readonly engine: Engine,
    readonly columns: ColumnSummary,
    readonly maxRank: number,
    private readonly a: CenteredSparse,
    isWide: boolean,
  ) {
    this.size = a.columns;
    this.offsetShare = (length(a.byRow) * length(a.byColumn)) ** 2;
    if (isWide) this.scores = (vectors) => this.scoresAlong(vectors);
  }

  gram(): Promise<Operand> {
    return this.hostGram();
  }

  async hostGram(): Promise<Matrix> {
    const { task } = this.engine;
    if (!this.formed) task.begin('measure', 0.3);
    return (this.formed ??= await task.run(sparseGram(this.a)));
  }

  readonly apply = (vectors: Operand): Promise<Operand> => this.remeasure(vectors as Matrix);

  async remeasure(vectors: Matrix): Promise<Matrix> {
    const { task } = this.engine;
    this.operator ??= await task.run(SparseOperator.of(this.a));
    return task.run(this.operator.apply(vectors));
  }

  /** The lengths of paired rows are not known, but no magnitude exceeds the root of the trace with the mean left in. */
  magnitudes(vectors: Matrix): Float64Array {
    if (this.scores) return new Float64Array(vectors.rows).fill(Math.sqrt(1 + this.offsetShare));
    const { rows, byColumn } = this.a;
    const sizes = this.columns.shares.map((share, j) => Math.sqrt(share + rows * byColumn[j] ** 2));
    return magnitudesAlong(vectors, sizes);
  }

  centered(): Promise<CenteredSource> {
    return Promise.resolve(this);
  }

  rotatedGram(basis: Matrix): Promise<Matrix> {
    this.engine.task.begin('solve', 0.6);
    return this.engine.task.run(gramOfScores(this.a, basis));
  }

  async shareOutside(basis: Matrix): Promise<number> {
    const diagonal = new Float64Array(this.size).fill(-1);
    const residuals = new SquaredImages({ left: transpose(basis), right: basis, diagonal });
    const squares = await this.engine.task.run(residuals.of(this.a));
    residuals.release();
    return sum(squares);
  }

  private async scoresAlong(vectors: Matrix): Promise<Matrix> {
    const scores = zeros(vectors.rows, this.a.rows);
    await this.engine.task.run(
      eachProductBlock(this.a, transpose(vectors), (block, first) =>
        copyBlock(blockOf(scores, 0, first, block.columns, block.rows), flip(blockOf(block))),
      ),
    );
    return scores;
  }
}
