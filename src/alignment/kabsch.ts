import { PROMISE } from '../accuracy/promise.js';
import { boolean, checkOptions, type Rules, vector } from '../data/options.js';
import { DATA_RULES, type DataOptions, type Reading, readingOf, tableOf } from '../data/reading.js';
import { type Samples, samplesOf } from '../data/samples.js';
import { FLOAT32_EPSILON, isTensor, type Table } from '../data/table.js';
import type { MatrixData, PlainMatrix, Vector } from '../data/types.js';
import { blockOf, flip } from '../dense/block.js';
import { shiftAndScale, squaresOf } from '../dense/columns.js';
import { withBlocks } from '../dense/kernels/workspace.js';
import { addProduct, multiply } from '../dense/multiply.js';
import { sum } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { runOnEngine } from '../engine/choose-engine.js';
import { type Engine, timesNumber } from '../engine/engine.js';
import { holdTable, lend, withTable } from '../engine/hold.js';
import { tensorColumns } from '../engine/tensor-columns.js';
import { PCAError } from '../errors.js';
import { COMPUTE_RULES, type ComputeOptions, precisionFor } from '../fit/options.js';
import { MAX_DENSE_SIDE, requireAtMost } from '../limits.js';
import { passCost } from '../sources/blocks.js';
import { Task } from '../task.js';
import { Alignment } from './alignment.js';
import { bestMotion, gapTerms } from './motion.js';
import { centerOnEngine, centerOnHost, sumOverPairs } from './point-sets.js';

/** Options of {@link kabschSync}. {@link kabsch} also takes `precision`, `signal` and `onProgress`. */
export interface KabschOptions extends Omit<DataOptions, 'sampleShape'> {
  /** One non-negative weight for each pair of points. */
  weights?: Vector;
  /** Whether to find a translation. With `false` the points turn about the origin. Default `true`. */
  center?: boolean;
  /** Whether to find a uniform scaling. Default `false`. */
  allowScaling?: boolean;
  /** Whether the rotation may mirror. Default `false`. */
  allowReflection?: boolean;
}

const RULES: Rules<KabschOptions> = {
  columns: DATA_RULES.columns,
  featureNames: DATA_RULES.featureNames,
  weights: vector,
  center: boolean,
  allowScaling: boolean,
  allowReflection: boolean,
};

/** The largest error of an angle, in radians, that `'auto'` accepts from float32. */
const ANGLE_ERROR = 1e-4;

/** Below this share of the points' squares, the gaps' squares show float32's rounding. */
const CLOSE_SHARE = 1e-4;

/** With fewer dimensions, reading plain points costs more than multiplying them, so they stay in float64. */
const FEWEST_BACKEND_COLUMNS = 32;

/** The rotation and translation that bring each row of `moving` closest to the same row of `target`. */
export async function kabsch(
  moving: MatrixData,
  target: MatrixData,
  options: KabschOptions & ComputeOptions = {},
): Promise<Alignment> {
  checkOptions(options, { ...RULES, ...COMPUTE_RULES });
  const task = new Task(options);
  const align = (from: Table, to: Table) => {
    const pair = pairOf(from, to, options);
    const shape = { shortSide: from.columns, longSide: from.rows };
    const table = from.kind === 'tensor' ? from : to;
    return runOnEngine({
      precision:
        from.columns < FEWEST_BACKEND_COLUMNS ? precisionFor(options, table) : (options.precision ?? 'auto'),
      task,
      table,
      cost: (profile) => 4 * passCost(profile, shape, from.columns) + 6 * profile.msPerReadback,
      run: (engine) => alignOn(engine, pair, options),
    });
  };
  const reading = pointReading(options);
  // Both are held before anything is awaited, since the caller may dispose of them as soon as this returns.
  const held = holdTable(moving, reading);
  const alignment = await withTable(target, targetReading(reading, held.table), (to) =>
    lend(held, (from) => align(from, to)),
  ).finally(held.release);
  task.complete();
  return alignment;
}

/** {@link kabsch} for plain arrays, at once and in float64. */
export function kabschSync(moving: PlainMatrix, target: PlainMatrix, options: KabschOptions = {}): Alignment {
  checkOptions(options, RULES);
  if ([moving, target].some((points) => isTensor(points) || tensorColumns(points, readingOf(options)))) {
    throw new PCAError('INVALID_INPUT', 'kabschSync takes plain arrays. For tensors, use await kabsch(...).');
  }
  const reading = pointReading(options);
  const table = tableOf(moving, reading);
  const pair = pairOf(table, tableOf(target, targetReading(reading, table)), options);
  return withBlocks(2 * table.rows * table.columns, (workspace) => {
    const [from, to] = pair.map((samples) => centerOnHost(samples, options.center ?? true, workspace));
    const cross = finish(multiply(to.points, from.points, { transposeA: true }));
    const motion = finish(bestMotion(from, to, cross, 'float64', options));
    const { map, targetGain, factor } = gapTerms(from, to, motion);
    const gaps = to.points;
    shiftAndScale(gaps, undefined, new Float64Array(gaps.columns).fill(-targetGain));
    finish(addProduct(blockOf(gaps), blockOf(from.points), flip(blockOf(map))));
    return new Alignment({ ...motion, rmsd: Math.sqrt(squaresOf(gaps) / table.rows) / factor });
  });
}

/** Either set may be the one that has names, so `columns` also labels a set that has none. */
function pointReading(options: KabschOptions): Reading {
  return { ...readingOf(options), needsNames: false };
}

function targetReading(reading: Reading, { featureNames }: Table): Reading {
  return { ...reading, featureNames, picksColumns: !!featureNames };
}

async function alignOn(
  engine: Engine,
  [movingSamples, targetSamples]: Samples[],
  options: KabschOptions & ComputeOptions,
): Promise<Alignment> {
  const from = await centerOnEngine(engine, movingSamples, options.center ?? true);
  const to = await centerOnEngine(engine, targetSamples, options.center ?? true);

  engine.task.begin('solve', 0.5);
  const cross = await sumOverPairs(engine, from, to, (moving, target) =>
    engine.innerProducts(target, moving, 'columns'),
  );
  const { precision, sumError } = engine.profile;
  const motion = await engine.task.run(bestMotion(from, to, cross, precision, options));
  const { map, targetGain, factor, share, meanSquare } = gapTerms(from, to, motion);
  const isLoose = !motion.isResolved || sumError / 8 > ANGLE_ERROR * motion.firmness;
  // Float64 points that match closely deserve an RMSD with all its digits.
  const isClose =
    share < CLOSE_SHARE &&
    [from, to].every(({ samples }) => samples.epsilon < FLOAT32_EPSILON && samples.table!.kind !== 'tensor');
  if ((isLoose || isClose) && precision === 'float32' && options.precision !== 'float32') {
    throw new PCAError('PRECISION_LOSS', 'These points need more digits than float32 has.');
  }

  engine.task.begin('finish', 0.9);
  if (share * PROMISE[precision].relative > 2 * sumError)
    return new Alignment({ ...motion, rmsd: Math.sqrt(meanSquare) / factor });
  const onEngine = engine.upload(map);
  const squares = await sumOverPairs(engine, from, to, async (moving, target) => {
    const moved = await engine.multiply(moving, onEngine, { transposeB: true });
    const gaps = engine.subtract(moved, timesNumber(engine, target, targetGain));
    return engine.columnSquares(gaps);
  });
  return new Alignment({ ...motion, rmsd: Math.sqrt(sum(squares.data) / movingSamples.rows) / factor });
}

function pairOf(moving: Table, target: Table, { weights }: KabschOptions): Samples[] {
  const { rows, columns } = moving;
  if (rows !== target.rows || columns !== target.columns || rows * columns === 0) {
    throw new PCAError(
      'INVALID_SHAPE',
      'The point sets need one shape, of at least [1, 1], with matching points in matching rows, ' +
        `but moving is [${rows}, ${columns}] and target is [${target.rows}, ${target.columns}].`,
    );
  }
  requireAtMost(columns, MAX_DENSE_SIDE, 'The number of dimensions', 'Give one point in each row.');
  const samples = samplesOf(moving, weights);
  if (samples.count === 0) throw new PCAError('INVALID_OPTION', 'Give some point a weight above 0.');
  return [samples, { ...samplesOf(target), rootWeights: samples.rootWeights }];
}
