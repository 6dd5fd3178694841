// Probabilistic PCA of incomplete rows by maximum likelihood, from the components of the rows filled with means.
import { type Matrix, rowRange, transpose } from '../dense/matrix.js';
import { normalizingFactor, sumOfSquares } from '../dense/runs.js';
import { fixSigns } from '../dense/signs.js';
import { thinSvd } from '../dense/thin-svd.js';
import { PCAError } from '../errors.js';
import type { Task } from '../task.js';
import { ascend, type Limits } from './ascent.js';
import { blocksOf } from './e-step.js';
import { Likelihood } from './likelihood.js';
import { type LatentModel, weightsFor } from './posterior.js';

/** A Gaussian of the centred, scaled rows, by its leading components and the variance that they leave. */
export interface Gaussian {
  readonly components: Matrix;
  readonly variances: Float64Array;
  readonly residualVariance: number;
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
}

export interface EstimateSettings extends Limits {
  readonly center: boolean;
  /** What turns a variance of maximum likelihood into one with the fit's ddof. */
  readonly correction: number;
  readonly shares: Float64Array;
  /** Each column's spread about its mean, over the cells that it has. */
  readonly spread: Float64Array;
}

/** Noise below this share of the variance counts as none. The likelihood of data without any has no maximum. */
const LEAST_NOISE = 1e-12;

/** Takes over `data`, in which NaN marks a missing cell. */
export async function estimate(
  data: Matrix,
  start: Gaussian,
  settings: EstimateSettings,
  task: Task,
): Promise<Gaussian & { columnVariances: Float64Array; iterations: number }> {
  const { center, correction, shares, spread, maxEvaluations } = settings;
  const { rows: k, columns: d } = start.components;
  const gain = normalizingFactor(Math.sqrt(start.variances[0]));
  const factors = start.mean.map((_, j) => gain / (start.scale?.[j] ?? 1));
  // One huge column, such as a timestamp, must not hide the others' noise, so the floor goes by the median column.
  const varying = spread.map((value, j) => value * factors[j]).filter((value) => value > 0);
  const leastNoise = LEAST_NOISE * d * (varying.sort()[(varying.length - 1) >> 1] ?? 1) ** 2;

  const unit = correction / gain ** 2;
  const deviations = start.variances.map((variance) => Math.sqrt(variance / unit));
  const first: LatentModel = {
    weights: weightsFor(start.components, deviations),
    noise: start.residualVariance / unit / (d - k),
  };
  const blocks = await task.run(blocksOf(data, { shift: start.mean, factor: factors }, shares));
  const likelihood = new Likelihood(blocks, first.weights, center, leastNoise);
  task.begin('solve', 0.95);
  const found = await ascend(
    likelihood.pointOf(first),
    (point) => task.run(likelihood.evaluate(point)),
    settings,
    (done) => task.advance(done),
  ).finally(() => likelihood.release());
  if (!found) {
    throw new PCAError(
      'NOT_CONVERGED',
      `missing: 'estimate' did not converge within maxIterations (${maxEvaluations}). ` +
        'The observed cells may not determine so many components. Ask for fewer, or raise that or tolerance.',
    );
  }

  const { weights, noise } = likelihood.modelAt(found.point);
  const { values, right: components } = await task.run(thinSvd(rowRange(transpose(weights), 0, k)));
  fixSigns(components);
  const isExact = noise < 2 * leastNoise;
  const left = isExact ? 0 : noise;
  return {
    components,
    variances: values.map((value) => (isExact && value ** 2 < noise ? 0 : unit * (value ** 2 + left))),
    residualVariance: unit * left * (d - k),
    columnVariances: start.mean.map((_, j) => unit * (sumOfSquares(weights.data, j * (k + 1), k) + left)),
    mean: start.mean.map((value, j) => value + weights.data[j * (k + 1) + k] / factors[j]),
    scale: start.scale,
    iterations: found.evaluations,
  };
}
