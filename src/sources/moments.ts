import type { Frame } from '../data/frame.js';
import { type Samples, samplesOf } from '../data/samples.js';
import { diagonalOf, type Matrix, rowOf } from '../dense/matrix.js';
import { largestMagnitude, length } from '../dense/vector.js';
import { downloadAll, type Engine, type Operand } from '../engine/engine.js';
import { HostEngine } from '../engine/host-engine.js';
import { PCAError } from '../errors.js';
import { type Block, Blocks, weightedSums } from './blocks.js';
import { firstLook, type Guess, readColumns, requireFiniteColumn } from './first-look.js';
import { factorsFor, frameOf, roundedGuess } from './frames.js';
import { type Probes, probeSums, randomProbes } from './sketch.js';
import type { Spreads } from './spreads.js';

/** What one pass tells of the columns. */
export interface Moments extends Spreads {
  /** The rows z = (x − shift)·factor as they were summed. Their mean is `offset`, which is small but not zero. */
  readonly blocks: Blocks;
  readonly offset: Float64Array;
  readonly factor: Float64Array;
  /** The measured mean less `mean`, which is rounded to float64. */
  readonly meanRest: Float64Array;
  /** Each column's root mean square in z. */
  readonly sizes: Float64Array;
  /** Whether the mean may have been summed unshifted, or by probes. It is then good only for the leading components. */
  readonly isMeanRough: boolean;
  /** Σ z·zᵀ. */
  readonly scatter?: Operand;
  /** In its place, if it was to be read back. */
  readonly hostScatter?: Matrix;
  /** Random probes, and each one's mean of score·z. */
  readonly probed?: { readonly probes: Probes; readonly means: Matrix };
}

export interface MomentOptions {
  center: boolean;
  /** Whether each column counts, however small beside the others, as when it is to be scaled. */
  eachColumn: boolean;
  withScatter: boolean;
  /** Whether the scatter is wanted on the host, where it can arrive with the sums. */
  readsScatter?: boolean;
  /** Whether to sum the columns with the products of a sketch. The mean is then only as accurate as those. */
  withProbes?: boolean;
  /** Whether a modest mean may be left in the sums, and folded out of their result. That saves a copy of the data. */
  mayFold?: boolean;
  /** Whether the data is wide and all at hand, so that a few of its columns are cheap to read again. */
  isWide?: boolean;
  /** Whether more passes over the same blocks will follow. */
  keepsBlocks?: boolean;
}

/** One pass may mend the units and one the shift, and each of those may call for the other again. */
const MAX_PASSES = 5;

/**
 * How many spreads the mean may lie from the shift. A variance loses the square of that in its relative accuracy, which
 * for the data as a whole, or a column that will be scaled, must stay within the promise.
 */
const LARGEST_OFFSET = 2.5;

/** Any other column of float32 need only keep two digits of its variance, since its components are checked. */
const LARGEST_COLUMN_OFFSET = 30;

/** Each column that is read again costs an op. For more than this share of the columns, another whole pass is cheaper. */
const MOST_REREAD_SHARE = 1 / 64;

/** Below these sizes, a column's squares may have underflowed. */
const SMALLEST_SIZE = { float32: 1e-12, float64: 1e-120 };

/** An unscaled column this far below the largest has a variance below every promise. */
const NEGLIGIBLE_SPREAD = 1e-10;

/**
 * Measures the data about a guessed centre and in guessed units. A pass shows whether the guesses were good
 * enough to lose no digits, and gives better ones if not; ordinary data needs one.
 */
export async function measure(
  engine: Engine,
  samples: Samples,
  options: MomentOptions,
  known?: Guess,
): Promise<Moments> {
  const { precision } = engine.profile;
  const guess = known ?? (await firstLook(engine, samples, options.center));
  const isStrict = options.eachColumn || precision === 'float64';
  const folds = !isStrict && options.center && isWorthFolding(guess, options);
  let shift = folds ? new Float64Array(samples.columns) : roundedGuess(guess.center, guess.spread);
  let factor = factorsFor(guess.spread);

  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const probes = options.withProbes
      ? randomProbes(guess, { shift, factor }, options.eachColumn)
      : undefined;
    const moments = await measureIn(engine, samples, { shift, factor }, options, probes);
    const { mean, spread, sizes, blocks, scatter } = moments;
    const negligible = options.eachColumn ? 0 : NEGLIGIBLE_SPREAD * largestMagnitude(spread);
    const limit = isStrict ? LARGEST_OFFSET : LARGEST_COLUMN_OFFSET;
    const drift = mean.map((value, j) => Math.abs(value - shift[j]));
    const farOff: number[] = [];
    drift.forEach((distance, j) => {
      if (distance > limit * spread[j] && sizes[j] / factor[j] > negligible) farOff.push(j);
    });
    const rereads = folds && options.isWide && !engine.profile.isGpu;
    const isFarOff =
      farOff.length > (rereads ? MOST_REREAD_SHARE * samples.columns : 0) ||
      length(drift) > LARGEST_OFFSET * length(spread);

    const inRange = await factorsInRange(engine, moments, negligible);
    if (inRange) factor = inRange;
    else if (isFarOff) shift = roundedGuess(mean, spread);
    else return farOff.length > 0 ? withExactSpreads(engine, moments, farOff) : moments;
    blocks.release();
    if (scatter) engine.release(scatter);
  }
  throw tooWide(engine, samples);
}

/** Measures some columns again, in float64. */
async function withExactSpreads(engine: Engine, moments: Moments, indices: number[]): Promise<Moments> {
  const { samples } = moments.blocks;
  const table = await readColumns(engine, samples.table!, indices);
  const exact = await measure(
    new HostEngine(engine.task.quiet()),
    { ...samplesOf(table), count: samples.count, rootWeights: samples.rootWeights },
    { center: true, eachColumn: true, withScatter: false },
  );
  const spread = moments.spread.slice();
  indices.forEach((j, i) => (spread[j] = exact.spread[i]));
  return { ...moments, spread };
}

/** One pass. */
function measureIn(
  engine: Engine,
  samples: Samples,
  { shift, factor }: Required<Frame>,
  { center, withScatter, readsScatter, keepsBlocks, mayFold }: MomentOptions,
  probes?: Probes,
): Promise<Moments> {
  const { rows, columns } = samples;
  const blocks = new Blocks(engine, samples, frameOf(shift, factor), 'columns', keepsBlocks);
  engine.task.begin('measure', withScatter ? 0.6 : 0.1);
  return engine.scope(async () => {
    const sumsOf = probes && probeSums(engine, probes);
    const terms = async (block: Block) => [
      sumsOf ? await sumsOf(block) : weightedSums(engine, block),
      ...(withScatter
        ? await engine.gramParts(block.values, 'columns')
        : [engine.columnSquares(block.values)]),
    ];
    // Only the fused kernels square the numbers without copying them.
    const forSquares = engine.profile.isFused ? blocks.lengthInPlace(2) : 0;
    const [sums, ...rest] = await blocks.sum(terms, withScatter ? blocks.lengthForGram() : forSquares);
    const products = withScatter ? engine.joinGram(rest) : rest[0];
    const scatter = withScatter && !readsScatter ? products : undefined;
    const [totals, read] = await downloadAll(engine, [sums, scatter ? engine.diagonal(scatter) : products]);
    const hostScatter = withScatter && readsScatter ? read : undefined;
    const means = { ...totals, data: totals.data.map((total) => total / rows) };
    const offset = center ? rowOf(means, 0) : new Float64Array(columns);
    const sizes = (hostScatter ? diagonalOf(hostScatter) : read.data).map((total) => Math.sqrt(total / rows));
    const spread = sizes.map((size, j) => Math.sqrt(Math.max(0, size ** 2 - offset[j] ** 2)) / factor[j]);
    const mean = shift.map((value, j) => value + offset[j] / factor[j]);
    const isMeanRough = !!probes || (!!mayFold && engine.profile.precision === 'float32');
    return {
      mean,
      meanRest: shift.map((value, j) => value - mean[j] + offset[j] / factor[j]),
      spread,
      isMeanRough,
      blocks,
      offset,
      sizes,
      factor,
      scatter,
      hostScatter,
      probed: probes && { probes, means },
    };
  });
}

/** Better factors, if some column's squares overflowed or may have vanished. */
async function factorsInRange(
  engine: Engine,
  { blocks, sizes, offset, factor }: Moments,
  negligible: number,
) {
  const tiny = SMALLEST_SIZE[engine.profile.precision];
  const isOutOfRange = (j: number) =>
    !Number.isFinite(sizes[j] + offset[j]) || (sizes[j] < tiny && !(tiny / factor[j] < negligible));
  if (!sizes.some((_, j) => isOutOfRange(j))) return undefined;

  // Unlike squares, magnitudes neither overflow nor vanish, so they tell a constant column from a tiny one.
  const { data: totals } = await engine.scope(async () => {
    const [total] = await blocks.sum(({ values }) =>
      Promise.resolve([engine.columnSums(engine.absolute(values))]),
    );
    return engine.download(total);
  });
  const broken = totals.findIndex((total) => !Number.isFinite(total));
  if (broken >= 0) {
    await requireFiniteColumn(engine, blocks.samples, broken);
    throw tooWide(engine, blocks.samples);
  }
  const magnitudes = totals.map((total, j) => total / blocks.samples.rows / factor[j]);
  return totals.some((total, j) => total > 0 && isOutOfRange(j)) ? factorsFor(magnitudes, 1) : undefined;
}

function tooWide({ profile }: Engine, { columns }: Samples): PCAError {
  return new PCAError(
    'OUT_OF_RANGE',
    `The values in these ${columns} columns span too wide a range for ${profile.precision}. Rescale them.`,
  );
}

/** Whether an unshifted pass is likely to keep within the limits. A guessed spread is a mean distance, and so on the safe side. */
function isWorthFolding({ center, spread }: Guess, { mayFold = false, withScatter }: MomentOptions): boolean {
  // A pass that forms products is too dear to risk repeating for one column.
  const isSafe =
    !withScatter || center.every((value, j) => Math.abs(value) <= LARGEST_COLUMN_OFFSET * spread[j]);
  return mayFold && isSafe && length(center) < LARGEST_OFFSET * length(spread);
}
