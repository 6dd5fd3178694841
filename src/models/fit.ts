// From whatever the user passed to the numbers that a model is made of.
import { requireEnough, type Samples, samplesOf, withTable } from '../data/samples.js';
import type { FitData } from '../data/types.js';
import { runOnEngine, samplesFor } from '../engine/choose-engine.js';
import { PCAError } from '../errors.js';
import { decompose } from '../solvers/decompose.js';
import type { FitInfo } from '../solvers/decomposition.js';
import { measure, standardDeviations } from '../solvers/moments.js';
import { passCost } from '../solvers/plan.js';
import { absorb, type StreamSettings } from '../streaming/absorb.js';
import { isDataset, isStream } from '../streaming/source.js';
import type { SummarySettings } from '../streaming/summarize.js';
import type { Summary } from '../streaming/summary.js';
import { Task } from '../task.js';
import { momentsOf, parametersFromSummary, refuseFloat32Svd } from './from-summary.js';
import { type FitOptions, type PCAOptions, precisionFor } from './options.js';
import { type FittedParameters, parametersOf, settingsFor } from './parameters.js';

export interface ColumnStatistics {
  readonly mean: Float64Array;
  readonly scale: Float64Array;
  readonly nSamples: number;
  readonly featureNames?: readonly string[];
  readonly info: Pick<FitInfo, 'backend' | 'precision'>;
}

/** Records are read by `featureNames`, if given. */
export function fitComponents(
  x: FitData,
  options: PCAOptions,
  featureNames?: readonly string[],
): Promise<FittedParameters> {
  const { nComponents, solver } = options;
  return fitEither(x, options, {
    stream: {
      featureNames,
      ...summarySettings(options),
      // These two solvers find every component on the way.
      wanted:
        typeof nComponents === 'number' && solver !== 'eig' && solver !== 'svd' ? nComponents : Infinity,
      prefersPasses: solver === 'svd',
      checkWidth(columns) {
        if (!isDataset(x)) refuseFloat32Svd(options);
        requireFitForWidth(options, columns);
      },
    },
    fromSummary: (summary, names, task) => parametersFromSummary(summary, names, options, task),
    async fromSamples(samples, task) {
      const settings = settingsFor(options, samples);
      return parametersOf(await decompose(samples, settings, task), options, settings, samples);
    },
  });
}

export function fitColumns(x: FitData, options: FitOptions): Promise<ColumnStatistics> {
  const { center = true, ddof = 1 } = options;
  return fitEither<ColumnStatistics>(x, options, {
    stream: {
      ...summarySettings(options),
      withProducts: false,
      withRoot: false,
      wanted: 1,
      prefersPasses: false,
    },
    fromSummary(summary, featureNames) {
      const { count: nSamples, backend } = summary;
      const moments = momentsOf(summary, options, true);
      const info = { backend: backend ?? 'cpu', precision: backend ? 'float32' : 'float64' } as const;
      return {
        mean: moments.mean,
        scale: standardDeviations(moments, summary, ddof),
        nSamples,
        featureNames,
        info,
      };
    },
    fromSamples: (samples, task) =>
      runOnEngine({
        precision: precisionFor(options, samples.table!),
        task,
        table: samples.table,
        cost: (profile) => passCost(profile, { size: samples.columns, length: samples.rows }, 0),
        async run(engine) {
          const readable = await samplesFor(engine, samples);
          const moments = await measure(engine, readable, { center, eachColumn: true, withScatter: false });
          return {
            mean: moments.mean,
            scale: standardDeviations(moments, samples, ddof),
            nSamples: samples.count,
            featureNames: samples.featureNames,
            info: { backend: engine.profile.backend, precision: engine.profile.precision },
          };
        },
      }),
  });
}

/** Refuses options that do not suit rows of this width, however many of them are to come. */
export function requireFitForWidth(options: PCAOptions, columns: number): void {
  const { nComponents } = options;
  if (typeof nComponents === 'number' && nComponents > columns) {
    throw new PCAError(
      'INVALID_OPTION',
      `nComponents is ${nComponents}, but the rows have only ${columns} columns.`,
    );
  }
  settingsFor(options, { rows: Infinity, columns });
}

export function summarySettings({
  precision = 'auto',
  solver,
  whiten,
  nComponents,
}: PCAOptions): SummarySettings {
  const withRoot = precision === 'float64' || solver === 'svd';
  return { precision, withProducts: true, withRoot, whiten: whiten || nComponents === 'mle' };
}

interface Ways<Result> {
  readonly stream: StreamSettings;
  fromSamples(samples: Samples, task: Task): Promise<Result>;
  fromSummary(
    summary: Summary,
    featureNames: readonly string[] | undefined,
    task: Task,
  ): Result | Promise<Result>;
}

async function fitEither<Result>(x: FitData, options: FitOptions, ways: Ways<Result>): Promise<Result> {
  const { weights, ddof = 1 } = options;
  const task = new Task(options);
  const fromSamples = (samples: Samples) => {
    requireEnough(samples, ddof);
    return ways.fromSamples(samples, task);
  };
  let result;
  if (isStream(x)) {
    const read = await absorb(x, { ...ways.stream, weights }, task);
    result = await ('samples' in read
      ? fromSamples(read.samples)
      : ways.fromSummary(read.summary, read.featureNames, task));
  } else {
    result = await withTable(x, (table) => fromSamples(samplesOf(table, weights)), ways.stream.featureNames);
  }
  task.complete();
  return result;
}
