// When only leading components are wanted, one float32 covariance of a chunk may do. More rows never lower an eigenvalue
// of the scatter, so errors that are small beside the wanted eigenvalues so far stay small however the stream goes on.
import { PROMISE } from '../accuracy/promise.js';
import type { Samples } from '../data/samples.js';
import { rowOf } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { length } from '../dense/vector.js';
import { type Precision, runOnEngine } from '../engine/choose-engine.js';
import type { Engine } from '../engine/engine.js';
import { passCost } from '../sources/blocks.js';
import { measure } from '../sources/moments.js';
import { SKETCH_MARGIN, sketchOf } from '../sources/sketch.js';
import { merged, type Summary } from '../sources/summary.js';
import type { Task } from '../task.js';
import { covarianceFrom } from './summarize.js';

/** The part of the promise that rough chunks may use up. The solver is held to the rest. */
export const ROUGH_SHARE = 1 / 2;

const ALLOWED_ERROR = ROUGH_SHARE * PROMISE.auto.relative;

interface RoughSummary {
  readonly summary: Summary;
  /** The least eigenvalue of a scatter that bears this chunk's errors. Those of several chunks add up. */
  readonly need: number;
}

/** Summarizes the chunks of one stream roughly, for as long as its `count` leading components can bear that. */
export class LeadingSummarizer {
  private needed = 0;
  /** A lower bound on the first eigenvalue that is not wanted, so that the variance left outside is right too. */
  private eigenvalue = 0;

  constructor(
    private readonly count: number,
    private readonly precision: Precision,
  ) {}

  /** Nothing, if the chunk needs an accurate summary. `before` is that of all earlier rows. */
  async summarize(samples: Samples, before: Summary | undefined, task: Task): Promise<Summary | undefined> {
    const { rows, columns, table } = samples;
    if (samples.count === 0) return undefined;
    const sides = { shortSide: columns, longSide: rows };
    const rough = await runOnEngine({
      precision: this.precision,
      task,
      table,
      cost: (profile) =>
        passCost(profile, sides, profile.precision === 'float64' ? columns : 2 * columns) +
        3 * profile.msPerReadback,
      run: async (engine) =>
        engine.profile.precision === 'float32' ? roughSummary(engine, samples) : undefined,
    });
    if (!rough) return undefined;
    const needed = this.needed + rough.need;
    if (needed > this.eigenvalue) {
      const { scatter } = await task.run(merged(before, rough.summary));
      // Sums that overflow are reported when they are merged.
      if (Number.isFinite(length(scatter.data)))
        this.eigenvalue = (await task.run(symmetricEigen(scatter, 0))).values[this.count];
    }
    if (!(needed <= this.eigenvalue)) return undefined;
    this.needed = needed;
    return rough.summary;
  }
}

/** One covariance, whose errors a sketch measures. Nothing for data that had to be rescaled, or that has no sketch. */
async function roughSummary(engine: Engine, samples: Samples): Promise<RoughSummary | undefined> {
  const { rows, count, epsilon } = samples;
  const { backend, roundoff } = engine.profile;
  const options = { center: true, eachColumn: false, withScatter: true, withProbes: true };
  const { mean, spread, offset, sizes, factor, scatter, probed } = await measure(engine, samples, options);
  const sketch = sketchOf(probed!.probes, probed!.means, offset, factor);
  if (!sketch || factor.some((value) => value !== 1)) return undefined;
  const covariance = covarianceFrom(await engine.download(scatter!), offset, rows);
  // Rounding could leave a negligible column with a negative variance.
  spread.forEach((value, j) => (rowOf(covariance, j)[j] = value ** 2));

  const images = await engine.task.run(multiply(sketch.probes, covariance));
  const residual = SKETCH_MARGIN * length(images.data.map((value, i) => value - sketch.images.data[i]));
  const covarianceError = residual / Math.sqrt(images.rows);
  // The error of the mean's sums shows in the residual, times the probes' constants.
  const { constants, weights } = probed!.probes;
  const meanError = (residual * weights[0]) / length(constants.subarray(1)) + Number.EPSILON * length(mean);
  // Like the rounding of the centred numbers, it moves the rows, and so each spread by no more than that.
  const rowError = meanError + roundoff * length(sizes);
  const need = count * (covarianceError / ALLOWED_ERROR + ((2 * rowError) / ALLOWED_ERROR) ** 2);

  const { data } = covariance;
  for (let i = 0; i < data.length; i++) data[i] *= count;
  const center = { origin: mean, offset: mean.map(() => 0) };
  return { need, summary: { rows, count, epsilon, backend, ...center, scatter: covariance, noiseFloor: 0 } };
}
