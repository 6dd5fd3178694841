// A symmetric matrix on an engine, as the square tiles on and below its diagonal. That halves its memory and the work
// of forming it, and no step makes a copy of the whole.
import { blockOf, copyBlock } from '../dense/block.js';
import { type Matrix, zeros } from '../dense/matrix.js';
import { mirrorLower } from '../dense/multiply.js';
import type { Engine, Operand } from '../engine/engine.js';
import type { Profile } from '../engine/profile.js';

/** The rows, or the columns, from `start` up to `end`. */
export interface Band {
  readonly start: number;
  readonly end: number;
}

/** Larger tiles would waste more on the diagonal, and leave the cache between ops. A GPU prefers few launches. */
const LARGEST_SIDE = { cpu: 1024, gpu: 2048 };

/** Bands of one height, but for the last, so that there are few shapes. */
export function bandsOf({ blockSize, isGpu }: Profile, size: number): Band[] {
  const most = Math.min(Math.sqrt(blockSize), isGpu ? LARGEST_SIDE.gpu : LARGEST_SIDE.cpu);
  const height = 8 * Math.ceil(size / Math.ceil(size / most) / 8);
  return Array.from({ length: Math.ceil(size / height) }, (_, i) => ({
    start: i * height,
    end: Math.min(size, (i + 1) * height),
  }));
}

export class Tiles {
  private constructor(
    readonly engine: Engine,
    private readonly bands: readonly Band[],
    private readonly tiles: readonly Operand[][],
  ) {}

  /** `tileAt` makes the tile of two bands, given by their indices. The engine keeps it. */
  static async form(
    engine: Engine,
    bands: readonly Band[],
    tileAt: (row: number, column: number) => Operand | Promise<Operand>,
  ): Promise<Tiles> {
    const count = (bands.length * (bands.length + 1)) / 2;
    const tiles = bands.map((): Operand[] => []);
    for (let i = 0, done = 0; i < bands.length; i++) {
      for (let j = 0; j <= i; j++) {
        tiles[i].push(engine.keep(await tileAt(i, j)));
        engine.task.advance(++done / count);
        await engine.task.pause();
      }
    }
    return new Tiles(engine, bands, tiles);
  }

  /** The matrix times the columns of `vectors`. */
  timesColumns(vectors: Operand): Promise<Operand> {
    const { engine, bands, tiles } = this;
    return engine.scope(async () => {
      const parts = bands.map(({ start, end }) => engine.rowRange(vectors, start, end));
      const sums: Operand[] = [];
      const add = (i: number, term: Operand) => (sums[i] = sums[i] ? engine.accumulate(sums[i], term) : term);
      for (const [i, row] of tiles.entries()) {
        for (const [j, tile] of row.entries()) {
          add(i, await engine.multiply(tile, parts[j]));
          if (j < i) add(j, await engine.multiply(tile, parts[i], { transposeA: true }));
        }
      }
      return engine.join(sums, 'rows');
    });
  }

  /** The products with the rows of a matrix on the host. */
  readonly product = (vectors: Matrix): Promise<Matrix> => {
    const { engine } = this;
    return engine.scope(async () =>
      engine.download(engine.transpose(await this.timesColumns(engine.transpose(engine.upload(vectors))))),
    );
  };

  diagonal(): Promise<Float64Array> {
    const { engine, tiles } = this;
    return engine.scope(async () => {
      const parts = tiles.map((row, i) => engine.diagonal(row[i]));
      return (await engine.download(engine.join(parts, 'columns'))).data;
    });
  }

  async download(): Promise<Matrix> {
    const { engine, bands, tiles } = this;
    const size = bands[bands.length - 1].end;
    const whole = zeros(size, size);
    for (const [i, row] of tiles.entries()) {
      for (const [j, tile] of row.entries()) {
        const target = blockOf(whole, bands[i].start, bands[j].start, tile.rows, tile.columns);
        copyBlock(target, blockOf(await engine.download(tile)));
        await engine.task.pause();
      }
    }
    await engine.task.run(mirrorLower(whole));
    return whole;
  }
}
