import { type Matrix, rowOf, scaled, zeros } from '../dense/matrix.js';
import { dot } from '../dense/runs.js';
import { length } from '../dense/vector.js';
import { type Engine, type Operand, uploadColumn, uploadRow } from '../engine/engine.js';
import { CenteredRows, type ScaledRows } from './centered-rows.js';
import { measure, type Moments } from './moments.js';
import { sumGram, sumImages } from './products.js';
import { type Sketch, sketchOf } from './sketch.js';
import { type CenteredSource, type ColumnSummary, magnitudesAlong, type Source } from './source.js';
import { summarizeColumns } from './spreads.js';

/**
 * Tall data, in the blocks Z that its mean was measured from. What is left of the mean is taken out after each sum,
 * which spares copying the rows again: the centred and scaled data is (Z − offset)·toShares, over √n.
 */
export class MeasuredRows implements Source {
  readonly engine: Engine;
  readonly columns: ColumnSummary;
  readonly size: number;
  readonly maxRank: number;
  readonly offsetShare: number;
  readonly sketch?: Sketch;
  private readonly toShares: Float64Array;
  private readonly perRow: Float64Array;
  /** The offset in the units of G. */
  private readonly offset: Float64Array;
  private formed?: Operand;
  private formedOnHost?: Matrix;
  private uploaded?: Operand[];

  constructor(
    private readonly rows: ScaledRows,
    private readonly moments: Moments,
  ) {
    ({ engine: this.engine, columns: this.columns, maxRank: this.maxRank } = rows);
    const { scale, shares } = rows.columns;
    this.size = shares.length;
    this.toShares = moments.factor.map((factor, j) =>
      shares[j] === 0 ? 0 : 1 / (factor * (scale?.[j] ?? 1) * rows.norm),
    );
    this.perRow = this.toShares.map((value) => value / rows.samples.rows);
    this.offset = moments.offset.map((value, j) => value * this.toShares[j]);
    this.offsetShare = length(this.offset) ** 2;
    const { probed } = moments;
    this.sketch = probed && sketchOf(probed.probes, probed.means, moments.offset, this.toShares);
  }

  async gram(): Promise<Operand> {
    const { engine } = this;
    const isOnHost = this.formedOnHost || this.moments.hostScatter || engine.profile.precision === 'float64';
    const form = async () => (isOnHost ? engine.upload(await this.hostGram()) : this.formGram());
    return (this.formed ??= engine.keep(await engine.scope(form)));
  }

  async hostGram(): Promise<Matrix> {
    const { engine, moments } = this;
    if (this.formedOnHost) return this.formedOnHost;
    if (this.formed) return engine.download(this.formed);
    const scatter =
      moments.hostScatter ?? (await engine.scope(async () => engine.download(await this.scatter())));
    return (this.formedOnHost = this.overwriteWithGram(scatter));
  }

  readonly apply = (vectors: Operand): Promise<Operand> => {
    const { engine } = this;
    const [toShares, perRow, offset] = (this.uploaded ??= [this.toShares, this.perRow, this.offset].map(
      (row) => engine.keep(uploadRow(engine, row)),
    ));
    return engine.scope(async () => {
      const [images] = await sumImages(engine, this.moments.blocks, engine.times(vectors, toShares));
      const along = await engine.innerProducts(vectors, offset, 'rows');
      return engine.subtract(engine.times(images, perRow), await engine.multiply(along, offset));
    });
  };

  /** The mean's own rounding is in G too, so it is measured again from the scores. */
  remeasure(vectors: Matrix): Promise<Matrix> {
    const { engine, offset, perRow, size } = this;
    return engine.scope(async () => {
      const onEngine = engine.upload(scaled(vectors, undefined, this.toShares));
      const [raw, sums] = await sumImages(engine, this.moments.blocks, onEngine, true);
      const { data } = await engine.download(engine.join([raw, engine.transpose(sums)], 'columns'));
      const images = zeros(vectors.rows, size);
      for (let i = 0; i < images.rows; i++) {
        const meanScore = data[i * (size + 1) + size] / this.rows.samples.rows;
        // G holds the mean squared, and so twice its error.
        const along = 2 * meanScore - dot(vectors.data, i * size, offset, 0, size);
        rowOf(images, i).set(
          perRow.map((factor, j) => data[i * (size + 1) + j] * factor - along * offset[j]),
        );
      }
      return images;
    });
  }

  magnitudes(vectors: Matrix): Float64Array {
    const sizes = this.columns.shares.map((share, j) => Math.sqrt(share + this.offset[j] ** 2));
    return magnitudesAlong(vectors, sizes);
  }

  async centered(isRepeated: boolean): Promise<CenteredSource> {
    const { engine, rows, moments } = this;
    moments.blocks.release();
    if (!moments.isMeanRough) return new CenteredRows(rows, moments, 'columns', isRepeated);
    // The rounding of that mean would pass for a small variance, so it is measured again.
    const { scale = false } = rows.columns;
    const options = { center: rows.preprocessing.center, eachColumn: !!scale, withScatter: false };
    const exact = await measure(engine, rows.samples, options, {
      center: moments.mean,
      spread: moments.spread,
    });
    const { norm, ...columns } = summarizeColumns(exact, rows.samples, { ...rows.preprocessing, scale });
    return new CenteredRows({ ...rows, norm, columns }, exact, 'columns', isRepeated);
  }

  private async scatter(): Promise<Operand> {
    return this.moments.scatter ?? sumGram(this.engine, this.moments.blocks);
  }

  /** `formGram` in place, since a float64 matrix of this size is the largest thing that a tall fit holds. */
  private overwriteWithGram(scatter: Matrix): Matrix {
    const { toShares, perRow, offset, size } = this;
    const { data } = scatter;
    for (let i = 0, at = 0; i < size; i++) {
      for (let j = 0; j < size; j++, at++)
        data[at] = data[at] * toShares[j] * perRow[i] - offset[i] * offset[j];
    }
    return scatter;
  }

  private async formGram(): Promise<Operand> {
    const { engine, offset } = this;
    const scatter = await this.scatter();
    const byColumn = engine.times(scatter, uploadRow(engine, this.toShares));
    engine.release(scatter);
    return engine.combine([
      {
        operand: uploadColumn(
          engine,
          offset.map(() => 1),
        ),
        times: uploadRow(engine, offset),
        weights: offset.map((value) => -value),
      },
      { operand: byColumn, weights: this.perRow },
    ]);
  }
}
