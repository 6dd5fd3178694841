// A stream has no second pass over its rows, but each chunk of it does. So every chunk is summarized to an accuracy
// that holds in all directions, and the sum of such summaries holds it too, however the data drifts.
import { PROMISE } from '../accuracy/promise.js';
import { smallestTrusted } from '../accuracy/rounding.js';
import type { Samples } from '../data/samples.js';
import { cholesky, invertLower, sandwich } from '../dense/cholesky.js';
import { diagonalOf, type Matrix, rowOf, rowVector, scaled, transpose } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import type { Work } from '../dense/work.js';
import { type Precision, runOnEngine, samplesFor } from '../engine/choose-engine.js';
import type { Engine } from '../engine/engine.js';
import { hostProfile, type Profile } from '../engine/profile.js';
import { PCAError } from '../errors.js';
import { Blocks, passCost, weightedSums } from '../sources/blocks.js';
import { DROPPED_ROUNDOFFS } from '../sources/centered-rows.js';
import { factorsFor, frameOf, shortenedShift } from '../sources/frames.js';
import { measure, type Moments } from '../sources/moments.js';
import { type Contents, summarizeOnHost, type Summary } from '../sources/summary.js';
import type { Task } from '../task.js';

export interface SummarySettings extends Contents {
  readonly precision: Precision;
  /** The number of leading components, if the summary need serve no others, and no scaling of its columns. */
  readonly leading?: number;
}

/** Added to the correlations' diagonal, the first that makes them definite despite float32's rounding. */
const RIDGES = [1e-6, 1e-5, 1e-4, 1e-3];

/** With the smallest trusted variance as the ridge, a direction of that variance is whitened to this. */
const LEAST_WHITENED = 1 / 2;

export function summarize(samples: Samples, settings: SummarySettings, task: Task): Promise<Summary> {
  const { rows, columns: size, count, table } = samples;
  const sides = { shortSide: size, longSide: rows };
  const cost = (profile: Profile) => {
    if (!settings.withProducts) return passCost(profile, sides, 0);
    if (profile.precision === 'float64') return passCost(profile, sides, size);
    const onHost = (2.5 * size ** 3) / hostProfile().flopsPerMs;
    return 2 * passCost(profile, sides, 2.4 * size) + onHost + 3 * profile.msPerReadback;
  };
  const isHostWork =
    count === 0 ||
    settings.withRoot ||
    (!settings.withProducts && settings.precision === 'auto' && table?.kind !== 'tensor');
  return runOnEngine({
    precision: isHostWork ? 'float64' : settings.precision,
    task,
    table,
    cost,
    run: async (engine) =>
      engine.profile.precision === 'float32'
        ? summarizeOnDevice(engine, samples, settings)
        : task.run(summarizeOnHost(await samplesFor(engine, samples), settings)),
  });
}

async function summarizeOnDevice(
  engine: Engine,
  samples: Samples,
  settings: SummarySettings,
): Promise<Summary> {
  const { rows, count, epsilon } = samples;
  const moments = await measure(engine, samples, {
    center: true,
    eachColumn: true,
    withScatter: settings.withProducts,
  });
  const { mean, spread } = moments;
  if (!spread.every((value) => value === 0 || (value > 1e-140 && value < 1e140))) {
    throw new PCAError('OUT_OF_RANGE', "A column's variance does not fit in float64. Rescale the data.");
  }
  const common = { rows, count, epsilon, backend: engine.profile.backend };
  if (settings.withProducts)
    return { ...common, ...(await accurateScatter(engine, samples, moments, settings)) };
  const scatter = rowVector(spread.map((value) => count * value ** 2));
  return { ...common, origin: mean, offset: mean.map(() => 0), scatter, noiseFloor: 0 };
}

/**
 * Whitens the rows by the Cholesky factor of their rough covariance, and forms the covariance again. That one is
 * near the identity, so its rounding is small in every direction. Float64 then undoes the whitening exactly.
 */
async function accurateScatter(
  engine: Engine,
  samples: Samples,
  moments: Moments,
  { precision }: SummarySettings,
) {
  const { task, profile } = engine;
  const { rows, count } = samples;
  const { mean, spread } = moments;
  const rough = covarianceFrom(await engine.download(moments.scatter!), moments.offset, rows);
  const units = spread.map((value, j) => (value > 0 ? 1 / (value * moments.factor[j]) : 0));
  // Scaled to unit variance, no direction's scores have a magnitude above the root of the number of columns.
  const ridges = precision === 'auto' ? [smallestTrusted(profile, Math.sqrt(samples.columns))] : RIDGES;
  const { inverse, ridge } = await task.run(whitening(scaled(rough, units, units), ridges));

  const origin = shortenedShift(engine, mean, spread, DROPPED_ROUNDOFFS * profile.roundoff);
  const factor = factorsFor(spread);
  const forward = scaled(
    inverse,
    undefined,
    spread.map((value, j) => (value > 0 ? 1 / (value * factor[j]) : 1)),
  );
  forward.data.forEach((value, i) => (forward.data[i] = Math.fround(value)));
  const onEngine = engine.upload(transpose(forward));
  const [sums, ...parts] = await new Blocks(engine, samples, frameOf(origin, factor)).sum(
    async ({ values, rootWeights }) => {
      const scores = await engine.multiply(values, onEngine);
      return [
        weightedSums(engine, { values: scores, rootWeights }),
        ...(await engine.gramParts(scores, 'columns')),
      ];
    },
  );
  const center = (await engine.download(sums)).data.map((total) => total / rows);
  const whitened = covarianceFrom(await engine.download(engine.joinGram(parts)), center, rows);

  // Explicit float32 has nothing to fall back on, so it need only keep its sums' rounding within its promise.
  const { relative, floor } = PROMISE.float32;
  const least = (variance: number) =>
    precision === 'auto' ? LEAST_WHITENED : (profile.sumError * variance - floor / ridge) / relative;
  if (!(await task.run(exceedsEverywhere(whitened, least)))) {
    throw new PCAError(
      'PRECISION_LOSS',
      "The smallest variances of these rows cannot be resolved in float32. Use precision: 'auto' or 'float64'.",
    );
  }
  const back = scaled(
    await task.run(invertLower(forward)),
    factor.map((value) => 1 / value),
  );
  const offset = (await task.run(multiply(rowVector(center), back, { transposeB: true }))).data;
  const scatter = await task.run(
    sandwich(back, { ...whitened, data: whitened.data.map((value) => value * count) }),
  );
  return { origin, offset, scatter, noiseFloor: precision === 'auto' ? 0 : PROMISE.auto.floor };
}

/** Overwrites the sums of products. */
export function covarianceFrom(products: Matrix, mean: Float64Array, rows: number): Matrix {
  for (let i = 0; i < products.rows; i++) {
    const row = rowOf(products, i);
    for (let j = 0; j < row.length; j++) row[j] = row[j] / rows - mean[i] * mean[j];
  }
  return products;
}

function* whitening(correlations: Matrix, ridges: number[]): Work<{ inverse: Matrix; ridge: number }> {
  for (const ridge of ridges) {
    for (let i = 0; i < correlations.rows; i++) rowOf(correlations, i)[i] = 1 + ridge;
    const { lower, dropped } = yield* cholesky(correlations, ridge / 4);
    if (dropped.length === 0) return { inverse: yield* invertLower(lower), ridge };
  }
  throw new PCAError(
    'PRECISION_LOSS',
    "These rows cannot be summarized in float32. Use precision: 'float64'.",
  );
}

/** Whether every direction has more variance than `least` asks of its columns. Constant columns are let by. */
function* exceedsEverywhere(whitened: Matrix, least: (variance: number) => number): Work<boolean> {
  const margin = { ...whitened, data: whitened.data.slice() };
  diagonalOf(whitened).forEach((value, i) => (rowOf(margin, i)[i] = value === 0 ? 1 : value - least(value)));
  return (yield* cholesky(margin, 0)).dropped.length === 0;
}
