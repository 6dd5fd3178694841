// The centred kernel matrix as a source. It is centred in each product, so the tiles stay as they were formed.
import { EIGEN_ERROR } from '../accuracy/rounding.js';
import { type Matrix, rowOf, rowVector, stacked } from '../dense/matrix.js';
import { shouldYield } from '../dense/pace.js';
import { seededRandom } from '../dense/random.js';
import { largestMagnitude, length, sum, vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { type Engine, type Operand, timesNumber } from '../engine/engine.js';
import { type ColumnSummary, magnitudesAlong, type Source } from '../sources/source.js';
import type { RowSums } from './kernel.js';
import type { KernelMatrix } from './kernel-matrix.js';
import type { Tiles } from './tiles.js';

/** What centring needs to know of the tiles. */
export interface Centering {
  /** The mean of each row. */
  readonly means: Float64Array;
  /** The diagonal of the centred matrix. */
  readonly diagonal: Float64Array;
}

export async function rowSumsOf(tiles: Tiles, { size, boundWeights }: KernelMatrix): Promise<RowSums> {
  // Equal terms all round the same way, and kernels have long runs of them. So each 1 is cut in two at random.
  const random = seededRandom(0);
  const parts = vectorOf(size, () => Math.fround(0.75 + random() / 4));
  const weights = [parts, parts.map((part) => 1 - part), boundWeights ?? parts];
  const sums = await tiles.product(stacked(...weights.map(rowVector)));
  return { plain: vectorOf(size, (i) => sums.data[i] + sums.data[size + i]), weighted: rowOf(sums, 2) };
}

export async function centeringOf(tiles: Tiles, { plain }: RowSums): Promise<Centering> {
  const means = plain.map((total) => total / plain.length);
  const mean = sum(means) / means.length;
  return { means, diagonal: (await tiles.diagonal()).map((value, i) => value - 2 * means[i] + mean) };
}

export class KernelSource implements Source {
  readonly engine: Engine;
  readonly size: number;
  readonly columns: ColumnSummary;
  readonly offsetShare: number;
  private whole?: Matrix;

  /** G is the centred matrix over `total`, which for a definite one is its trace. */
  constructor(
    private readonly tiles: Tiles,
    { means, diagonal }: Centering,
    private readonly total: number,
    readonly maxRank: number,
  ) {
    this.engine = tiles.engine;
    this.size = means.length;
    this.offsetShare = (Math.sqrt(this.size) * length(means)) / total;
    this.columns = {
      mean: means,
      totalVariance: total,
      shares: diagonal.map((value) => Math.abs(value) / total),
      inputNoise: new Float64Array(this.size),
    };
  }

  readonly apply = (vectors: Operand): Promise<Operand> => {
    const { engine, size, tiles, total } = this;
    const centered = (a: Operand) => engine.subtract(a, timesNumber(engine, engine.columnSums(a), 1 / size));
    return engine.scope(async () => {
      const images = await tiles.timesColumns(centered(engine.transpose(vectors)));
      return engine.transpose(timesNumber(engine, centered(images), 1 / total));
    });
  };

  async gram(): Promise<Operand> {
    return this.engine.upload(await this.hostGram());
  }

  async hostGram(): Promise<Matrix> {
    return (this.whole ??= await this.engine.task.run(
      centerInPlace(await this.tiles.download(), 1 / this.total),
    ));
  }

  remeasure(vectors: Matrix): Promise<Matrix> {
    const { engine } = this;
    return engine.scope(async () => engine.download(await this.apply(engine.upload(vectors))));
  }

  magnitudes(vectors: Matrix): Float64Array {
    return magnitudesAlong(vectors, this.columns.shares.map(Math.sqrt));
  }

  /** No rows lie behind the entries to go back to, so what float64's sums lose of them is noise. */
  entryNoise(values: Float64Array, { rows }: Matrix): Float64Array {
    return new Float64Array(rows).fill(EIGEN_ERROR * (largestMagnitude(values) + this.offsetShare));
  }
}

/** Centres the rows and the columns of a symmetric matrix, and multiplies it by `gain`. */
function* centerInPlace(matrix: Matrix, gain: number): Work<Matrix> {
  const size = matrix.rows;
  const means = new Float64Array(size);
  // The second round removes what the first one's sums rounded, which is the same in a whole row.
  for (const factor of [1, gain]) {
    for (let i = 0; i < size; i++) {
      means[i] = sum(rowOf(matrix, i)) / size;
      if (shouldYield(size)) yield;
    }
    const mean = sum(means) / size;
    for (let i = 0; i < size; i++) {
      const row = rowOf(matrix, i);
      for (let j = 0; j < size; j++) row[j] = (row[j] - (means[i] + means[j] - mean)) * factor;
      if (shouldYield(size)) yield;
    }
  }
  return matrix;
}
