import type { Frame } from '../data/frame.js';
import type { Samples } from '../data/samples.js';
import { type Region, type Table, wholeOf } from '../data/table.js';
import { type Engine, type Operand, type Side, uploadColumn, uploadRow } from '../engine/engine.js';
import { panelWidth, type Profile, SUM_LENGTH } from '../engine/profile.js';

/** A piece of the data on the engine: shifted, scaled, and each row times the root of its weight. */
export interface Block {
  readonly region: Region;
  readonly values: Operand;
  readonly rootWeights?: Operand;
}

/** A frame, and an offset to subtract after it: the digits of a mean that its shift cannot hold. */
export interface BlockFrame extends Frame {
  readonly offset?: Float64Array;
}

/** How many terms are added in order before their sum moves up a level. */
const SUM_RADIX = 32;

/** Data of up to this many numbers is kept on the engine between passes, when that is asked for. */
const LARGEST_CACHE = 2 ** 26;

/** A longer step on one block would keep the event loop waiting. */
const LONGEST_BLOCK_MS = 40;

/** Data is cut into this many blocks, which keeps the working memory to a small share of it. */
const FEWEST_BLOCKS = 12;

/** Wide data is kept whole anyway, so fewer will do, except on a GPU, which holds a spare of every shape it has used. */
const FEWEST_WIDE_BLOCKS = 4;

/** A block of very long rows may grow to this many numbers, since a product over a few rows is slow. */
const LARGEST_BLOCK = 2 ** 22;

/** G's panels are a copy of a block, but their products are slow on a short one. So such blocks are larger, and fewer. */
const LARGEST_PANELS = 2 ** 23;
const FEWEST_PANEL_BLOCKS = 5;

export interface Sides {
  readonly shortSide: number;
  readonly longSide: number;
}

/** How much of the data's long side goes into one block. */
export function blockLength(profile: Profile, { shortSide, longSide }: Sides, isWide = false): number {
  const { blockSize, maxSize } = profile;
  const parts = isWide && !profile.isGpu ? FEWEST_WIDE_BLOCKS : FEWEST_BLOCKS;
  const numbers = Math.min(blockSize, Math.max(blockSize / 4, (shortSide * longSide) / parts));
  const efficient = Math.min(SUM_LENGTH, Math.min(LARGEST_BLOCK, maxSize / 2) / shortSide);
  const most = Math.min(Math.max(numbers / shortSide, efficient, 1), profile.blockLength);
  if (longSide <= most) return longSide;
  // A shorter last block would have WebGL compile every shader again.
  const fewest = Math.ceil(longSide / most);
  for (let count = fewest; profile.msPerShape && count < 2 * fewest; count++)
    if (longSide % count === 0) return longSide / count;
  const multiple = most >= SUM_LENGTH ? SUM_LENGTH : most >= SUM_RADIX ? SUM_RADIX : 1;
  return multiple * Math.floor(most / multiple);
}

/** The milliseconds of a pass that does `flops` and an elementwise step for each number, in so many `operations` on each block. */
export function passCost(profile: Profile, sides: Sides, flops: number, operations = 10): number {
  const blocks = Math.ceil(sides.longSide / blockLength(profile, sides));
  const perNumber =
    flops / profile.flopsPerMs + 1 / profile.elementsPerMs + (flops && 1 / profile.packedPerMs);
  return sides.shortSide * sides.longSide * perNumber + operations * blocks * profile.msPerOperation;
}

/** Converting plain arrays, or cutting out columns, costs more than a thin product, so it pays to do it once. */
export function isWorthKeeping({ table, rows, columns }: Samples, side: Side): boolean {
  return !!table && (table.kind !== 'tensor' || side === 'rows') && rows * columns <= LARGEST_CACHE;
}

/** Σ weight·row over a block, whose values hold only the roots of the weights. */
export function weightedSums(
  engine: Engine,
  { values, rootWeights }: Pick<Block, 'values' | 'rootWeights'>,
): Operand {
  return engine.columnSums(rootWeights ? engine.times(values, rootWeights) : values);
}

/** Passes over the data, a block at a time. Each block holds whole columns for `'rows'`, else whole rows. */
export class Blocks {
  private cache?: Block[];
  /** Whether blocks are views of the user's tensor. */
  private readonly areViews: boolean;

  /** With `isKept`, blocks stay on the engine between passes where that pays. */
  constructor(
    private readonly engine: Engine,
    readonly samples: Samples,
    private readonly frame: BlockFrame,
    readonly side: Side = 'columns',
    isKept = false,
  ) {
    this.areViews = areViews(engine.profile, samples, frame, side);
    if (isKept && !this.areViews && isWorthKeeping(samples, side)) this.cache = [];
  }

  /** Frees what was kept. A later pass loads the blocks again. */
  release(): void {
    for (const { values, rootWeights } of this.cache ?? [])
      this.engine.release(values, ...(rootWeights ? [rootWeights] : []));
    this.cache = undefined;
  }

  /**
   * Calls `term` on every block. Only what it returns, never the block itself, outlives the call. Blocks that are views
   * take no memory, so they grow to `viewLength`, which is faster.
   */
  async *map<T>(term: (block: Block) => Promise<T>, viewLength = 0): AsyncGenerator<T> {
    const { engine, samples, side } = this;
    const along = side === 'columns' ? 'rows' : 'columns';
    const copied = blockLength(
      engine.profile,
      { shortSide: samples[side], longSide: samples[along] },
      side === 'rows',
    );
    const length = Math.max(copied, this.areViews ? viewLength : 0);
    const alignment = engine.profile.viewAlignment;
    let index = 0;
    let done = 0;
    for await (const table of samples.batches()) {
      for (let start = 0, count; start < table[along]; start += count, index++) {
        count = Math.min(length, table[along] - start);
        // A run that ends off the alignment would be copied, so its last few rows become a block of their own.
        const isUnaligned = alignment && (count * table.columns) % alignment !== 0;
        if (isUnaligned && count > Math.max(copied, alignment) && count < table[along])
          count -= count % alignment;
        const run = side === 'columns' ? { row: start, rows: count } : { column: start, columns: count };
        const region: Region = { ...wholeOf(table), ...run };
        const weights =
          side === 'columns' ? samples.rootWeights?.subarray(done, done + count) : samples.rootWeights;
        await engine.task.pause();
        yield await engine.scope(() => {
          const block = this.cache?.[index];
          if (block) return term(block);
          const loaded = this.weigh(region, this.load(table, region), weights);
          if (this.cache) this.cache[index] = this.keep(loaded);
          return term(loaded);
        });
        done += count;
        engine.task.advance(done / samples[along]);
      }
    }
  }

  /** Adds up each of `terms` over the blocks, in a tree, so that no float32 sum grows long. */
  sum(terms: (block: Block) => Promise<Operand[]>, viewLength?: number): Promise<Operand[]> {
    const { engine } = this;
    const merge = (left: Operand[], right: Operand[]) =>
      left.map((total, i) => engine.accumulate(total, right[i]));
    return engine.scope(async () => {
      const levels: ({ totals: Operand[]; count: number } | undefined)[] = [];
      for await (let totals of this.map(terms, viewLength)) {
        for (let level = 0; ; level++) {
          const held = levels[level];
          if (held) totals = merge(held.totals, totals);
          const count = (held?.count ?? 0) + 1;
          levels[level] = count < SUM_RADIX ? { totals, count } : undefined;
          if (count < SUM_RADIX) break;
        }
      }
      return levels.flatMap((level) => (level ? [level.totals] : [])).reduce(merge);
    });
  }

  /** The `viewLength` for a step that does `flops` on each number, and copies none. */
  lengthInPlace(flops: number): number {
    const { profile } = this.engine;
    const affordable = (LONGEST_BLOCK_MS * profile.flopsPerMs) / (flops * this.samples[this.side]);
    return Math.min(profile.blockLength, inWholeRuns(affordable));
  }

  /** The `viewLength` for forming G. */
  lengthForGram(): number {
    const { engine, samples, side } = this;
    const size = samples[side];
    if (panelWidth(engine.profile, size, side) === size)
      return this.lengthInPlace(engine.profile.isFused ? size : 2 * size);
    return inWholeRuns(Math.min(LARGEST_PANELS / size, samples.rows / FEWEST_PANEL_BLOCKS));
  }

  private load(table: Table, region: Region): Operand {
    const { engine, frame } = this;
    const values = engine.load(table, region, frame);
    const offset = frame.offset?.subarray(region.column, region.column + region.columns);
    return offset ? engine.subtract(values, uploadRow(engine, offset)) : values;
  }

  private weigh(region: Region, values: Operand, weights?: Float64Array): Block {
    if (!weights) return { region, values };
    const rootWeights = uploadColumn(this.engine, weights);
    return { region, values: this.engine.times(values, rootWeights), rootWeights };
  }

  private keep({ region, values, rootWeights }: Block): Block {
    return {
      region,
      values: this.engine.keep(values),
      rootWeights: rootWeights && this.engine.keep(rootWeights),
    };
  }
}

function areViews(
  profile: Profile,
  { table, rootWeights }: Samples,
  { shift, factor, offset }: BlockFrame,
  side: Side,
): boolean {
  if (table?.kind !== 'tensor' || rootWeights || offset) return false;
  if (profile.isFused) return !shift || shift.every((value) => value === Math.fround(value));
  return (
    table.tensor.dtype === 'float32' && !shift && !factor && side === 'columns' && !!profile.viewAlignment
  );
}

function inWholeRuns(length: number): number {
  return SUM_LENGTH * Math.floor(length / SUM_LENGTH);
}
