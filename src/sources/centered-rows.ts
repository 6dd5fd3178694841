import type { Samples } from '../data/samples.js';
import type { Matrix } from '../dense/matrix.js';
import { scale } from '../dense/runs.js';
import { sum } from '../dense/vector.js';
import { type Engine, type Operand, type Side, timesNumber } from '../engine/engine.js';
import { Blocks } from './blocks.js';
import { factorsFor, frameOf, shortenedShift } from './frames.js';
import type { Moments } from './moments.js';
import { scoresOf, sumGram, sumImages } from './products.js';
import {
  type CenteredSource,
  type ColumnSummary,
  magnitudesAlong,
  type Preprocessing,
  type Source,
} from './source.js';

/** Rows on an engine, with their columns measured. */
export interface ScaledRows extends Pick<Source, 'engine' | 'columns' | 'maxRank'> {
  readonly samples: Samples;
  readonly preprocessing: Preprocessing;
  /** The root mean square length of a centred and scaled row. */
  readonly norm: number;
}

/** The digits of a mean that are worth less than this many roundings of the data are not subtracted. */
export const DROPPED_ROUNDOFFS = 8;

/** A mean's rounding is subtracted too if it exceeds this share of the spread, as where a column varies only in its last digits. */
const NEGLIGIBLE_REST = 2 ** -24;

/** The data A, centred and scaled before any product. G is AᵀA where columns are paired, and AAᵀ where rows are. */
export class CenteredRows implements CenteredSource {
  readonly engine: Engine;
  readonly columns: ColumnSummary;
  readonly size: number;
  readonly maxRank: number;
  readonly offsetShare = 0;
  readonly scores?: Source['scores'];
  private readonly blocks: Blocks;
  /** What the blocks' products are multiplied by, to give G a trace of 1. */
  private readonly gain: number;
  private formed?: Operand;
  private formedOnHost?: Matrix;

  constructor(rows: ScaledRows, { mean, meanRest, spread }: Moments, side: Side, isKept: boolean) {
    const { engine, samples, norm } = rows;
    const { scale: divisors } = rows.columns;
    ({ engine: this.engine, columns: this.columns, maxRank: this.maxRank } = rows);
    this.size = samples[side];
    const [unit] = factorsFor(Float64Array.of(norm));
    this.gain = 1 / (samples.rows * (norm * unit) ** 2);
    // A constant column is all zeros, and a tiny divisor could only turn them into NaN.
    const factor = spread.map((value, j) => (value === 0 && divisors ? 1 : unit / (divisors?.[j] ?? 1)));
    // Paired rows round in proportion to whole rows, so there a column's own spread does not matter.
    const sizes = side === 'rows' && !divisors ? spread.map(() => norm / Math.sqrt(spread.length)) : spread;
    const shift = shortenedShift(engine, mean, sizes, DROPPED_ROUNDOFFS * engine.profile.roundoff);
    const needsRest = meanRest.some((rest, j) => Math.abs(rest) > NEGLIGIBLE_REST * sizes[j]);
    const offset = needsRest ? meanRest.map((rest, j) => rest * factor[j]) : undefined;
    this.blocks = new Blocks(engine, samples, { ...frameOf(shift, factor), offset }, side, isKept);
    if (side === 'rows') this.scores = (vectors) => this.scoresAlong(vectors);
  }

  async gram(): Promise<Operand> {
    const { engine } = this;
    const form = async () =>
      this.formedOnHost
        ? engine.upload(this.formedOnHost)
        : timesNumber(engine, await sumGram(engine, this.blocks), this.gain);
    return (this.formed ??= engine.keep(await engine.scope(form)));
  }

  async hostGram(): Promise<Matrix> {
    const { engine, blocks, formed } = this;
    return (this.formedOnHost ??= await (formed
      ? engine.download(formed)
      : this.read(() => sumGram(engine, blocks))));
  }

  readonly apply = (vectors: Operand): Promise<Operand> => {
    const { engine } = this;
    return engine.scope(async () =>
      timesNumber(engine, (await sumImages(engine, this.blocks, vectors))[0], this.gain),
    );
  };

  remeasure(vectors: Matrix): Promise<Matrix> {
    const { engine } = this;
    return this.read(async () => (await sumImages(engine, this.blocks, engine.upload(vectors)))[0]);
  }

  /** The lengths of paired rows are not known, but no magnitude exceeds the root of the trace. */
  magnitudes(vectors: Matrix): Float64Array {
    if (this.blocks.side === 'rows') return new Float64Array(vectors.rows).fill(1);
    return magnitudesAlong(vectors, this.columns.shares.map(Math.sqrt));
  }

  centered(): Promise<CenteredSource> {
    return Promise.resolve(this);
  }

  rotatedGram(basis: Matrix): Promise<Matrix> {
    const { engine } = this;
    return this.read(() => sumGram(engine, this.blocks, engine.upload(basis)));
  }

  shareOutside(basis: Matrix, rounds: number): Promise<number> {
    const { engine } = this;
    const { side } = this.blocks;
    return engine.scope(async () => {
      const vectors = engine.upload(basis);
      const [total] = await this.blocks.sum(async ({ values }) => {
        let rest = values;
        for (let round = 0; round < rounds; round++) {
          const scores = await scoresOf(engine, rest, vectors, side);
          const inside = await (side === 'columns'
            ? engine.multiply(scores, vectors)
            : engine.multiply(vectors, scores, { transposeA: true }));
          rest = engine.subtract(rest, inside);
        }
        return [side === 'columns' ? engine.columnSquares(rest) : engine.rowSums(engine.times(rest, rest))];
      });
      return sum((await engine.download(total)).data) * this.gain;
    });
  }

  /** A sum of the blocks' products, on the host and in the units of G. */
  private async read(sumProducts: () => Promise<Operand>): Promise<Matrix> {
    const { engine } = this;
    const total = await engine.scope(async () => engine.download(await sumProducts()));
    scale(total.data, 0, total.data.length, this.gain);
    return total;
  }

  private scoresAlong(basis: Matrix): Promise<Operand> {
    const { engine } = this;
    return engine.scope(async () => {
      const vectors = engine.upload({
        ...basis,
        data: basis.data.map((value) => value * Math.sqrt(this.gain)),
      });
      const parts = [];
      for await (const part of this.blocks.map(
        ({ values }) => engine.multiply(vectors, values),
        this.blocks.lengthInPlace(2 * basis.rows),
      ))
        parts.push(part);
      return engine.join(parts, 'columns');
    });
  }
}
