// Horn's parallel analysis, on shuffled columns (Buja and Eyuboglu, 1992).
import { readFloat64 } from '../data/frame.js';
import * as rule from '../data/options.js';
import { type DataOptions, DATA_RULES, type Reading, readingOf } from '../data/reading.js';
import { requireEnough, samplesOf } from '../data/samples.js';
import { type HostTable, rowBands, type Table } from '../data/table.js';
import type { MatrixData } from '../data/types.js';
import { type Matrix, rowOf, zeros } from '../dense/matrix.js';
import { gram } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import { type Random, seededRandom } from '../dense/random.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { toArray, vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { onHost } from '../engine/choose-engine.js';
import { withTable } from '../engine/hold.js';
import { HostEngine } from '../engine/host-engine.js';
import { PCAError } from '../errors.js';
import { PCA_RULES, type PCAOptions } from '../fit/options.js';
import { settingsFor } from '../fit/settings.js';
import { MAX_DENSE_SIDE, MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import { completeSamples } from '../missing/drop.js';
import { MISSING_BY_ROW, type MissingByRow } from '../missing/method.js';
import { measure } from '../sources/moments.js';
import { summarizeColumns } from '../sources/spreads.js';
import { isSparse } from '../sparse/read.js';
import { isStream } from '../streaming/source.js';
import { Task, type TaskOptions } from '../task.js';
import { sampleQuantile } from './quantiles.js';

/** Options of {@link parallelAnalysis}. */
export interface ParallelAnalysisOptions extends DataOptions, TaskOptions, Pick<PCAOptions, 'scale'> {
  /** How many shuffled copies to make. Default 100. */
  iterations?: number;
  /** The quantile of their variances that a component must exceed. Default 0.95. */
  quantile?: number;
  /** The seed of the shuffles. Default 0. */
  seed?: number;
  /** `'drop'` leaves out incomplete rows. Default `'error'`. */
  missing?: MissingByRow;
}

export interface ParallelAnalysis {
  /** How many components exceed their thresholds before the first that does not. It may be 0. */
  readonly nComponents: number;
  /** The variance of each of the data's min(n, d) components. */
  readonly variances: number[];
  /** What chance gives for each. */
  readonly thresholds: number[];
}

const RULES: rule.Rules<ParallelAnalysisOptions> = {
  scale: PCA_RULES.scale,
  iterations: rule.positiveInteger,
  quantile: rule.fraction,
  seed: PCA_RULES.seed,
  missing: MISSING_BY_ROW,
  ...DATA_RULES,
  signal: PCA_RULES.signal,
  onProgress: PCA_RULES.onProgress,
};

/** A variance that exceeds its threshold by less than this share of the total may be only rounding. */
const ROUNDING = 1e-13;

/** Counts the components that hold more variance than they would if the columns were independent. */
export async function parallelAnalysis(
  x: MatrixData,
  options: ParallelAnalysisOptions = {},
): Promise<ParallelAnalysis> {
  rule.checkOptions(options, RULES);
  const { iterations = 100, quantile = 0.95, seed = 0 } = options;
  const task = new Task(options);
  const reading = readingOf(options);
  requireDense(x, reading);
  const { columns, totalVariance } = await withTable(x, reading, (table) => {
    requireRoom(table, iterations);
    return centeredColumns(table, options, task);
  });

  task.begin('solve', 1);
  const shares = await task.run(spectrumOf(columns));
  const random = seededRandom(seed);
  const byChance = zeros(shares.length, iterations);
  for (let copy = 0; copy < iterations; copy++) {
    task.advance((copy + 1) / (iterations + 1));
    await task.run(shuffleEach(columns, random));
    const found = await task.run(spectrumOf(columns));
    found.forEach((share, i) => (byChance.data[i * iterations + copy] = share));
  }
  task.complete();

  const thresholds = vectorOf(shares.length, (i) => sampleQuantile(quantile, rowOf(byChance, i)));
  const firstShort = shares.findIndex((share, i) => share <= thresholds[i] + ROUNDING);
  const inUnits = (values: Float64Array) => toArray(values.map((share) => share * totalVariance));
  return {
    nComponents: firstShort < 0 ? shares.length : firstShort,
    variances: inUnits(shares),
    thresholds: inUnits(thresholds),
  };
}

function requireDense(x: unknown, reading: Reading): void {
  if (!isStream(x) && !isSparse(x, reading)) return;
  throw new PCAError(
    'INVALID_INPUT',
    `parallelAnalysis shuffles whole columns, so it needs a dense matrix, but got ${isStream(x) ? 'a stream' : 'a sparse one'}.`,
  );
}

function requireRoom({ rows, columns }: Table, iterations: number): void {
  const shortSide = Math.min(rows, columns);
  const advice = 'Pass a sample of the rows.';
  requireAtMost(shortSide, MAX_DENSE_SIDE, 'The shorter side of the data', advice);
  requireAtMost(rows * columns, MAX_MODEL_SIZE, 'The count of numbers to shuffle', advice);
  requireAtMost(
    shortSide * iterations,
    MAX_MODEL_SIZE,
    'The count of variances to keep',
    'Lower iterations.',
  );
}

/** A d × n copy of the data, centred and scaled as a fit would, and with a sum of squares of 1. */
async function centeredColumns(given: Table, options: ParallelAnalysisOptions, task: Task) {
  requireEnough(samplesOf(given), 1);
  const all = await onHost(given, task);
  const samples = options.missing === 'drop' ? await completeSamples(all, undefined, task) : samplesOf(all);
  const settings = settingsFor({ scale: options.scale }, samples);
  const wanted = { center: true, eachColumn: settings.scale !== false, withScatter: false };
  const moments = await measure(new HostEngine(task), samples, wanted);
  const { mean, scale, norm, totalVariance } = summarizeColumns(
    moments,
    { ...samples, epsilon: given.epsilon },
    settings,
  );
  const gain = norm > 0 ? 1 / (norm * Math.sqrt(samples.rows)) : 0;
  const factor = mean.map((_, j) => gain / (scale?.[j] ?? 1));
  return { columns: await task.run(transposedCopy(samples.table as HostTable, mean, factor)), totalVariance };
}

function* transposedCopy(table: HostTable, shift: Float64Array, factor: Float64Array): Work<Matrix> {
  const copy = zeros(table.columns, table.rows);
  for (const band of rowBands(table)) {
    const { rows, columns, data } = readFloat64(table, band, { shift, factor });
    for (let j = 0; j < columns; j++)
      for (let i = 0; i < rows; i++) copy.data[j * table.rows + band.row + i] = data[i * columns + j];
    yield;
  }
  return copy;
}

/** The first column may stay, since the order of the rows changes no variance. */
function* shuffleEach(columns: Matrix, random: Random): Work<void> {
  for (let j = 1; j < columns.rows; j++) {
    shuffle(rowOf(columns, j), random);
    if (shouldYield(4 * columns.columns)) yield;
  }
}

/** Fisher and Yates's method. */
function shuffle(values: Float64Array, random: Random): void {
  for (let last = values.length - 1; last > 0; last--) {
    const other = (((random() + 1) / 2) * (last + 1)) | 0;
    const value = values[other];
    values[other] = values[last];
    values[last] = value;
  }
}

function* spectrumOf(matrix: Matrix): Work<Float64Array> {
  const products = yield* gram(matrix, matrix.rows <= matrix.columns ? 'rows' : 'columns');
  const { values } = yield* symmetricEigen(products, 0);
  return values.map((value) => Math.max(0, value));
}
