// A Standardizer's fit: each column's mean and standard deviation.
import type { Features } from '../data/features.js';
import { readingOf } from '../data/reading.js';
import type { Samples } from '../data/samples.js';
import type { FitData } from '../data/types.js';
import { runOnEngine, samplesFor } from '../engine/choose-engine.js';
import { type EngineInfo, HOST_INFO } from '../engine/profile.js';
import { unlessError } from '../missing/method.js';
import { passCost } from '../sources/blocks.js';
import { spreadsOf } from '../sources/from-summary.js';
import { measure } from '../sources/moments.js';
import type { SparseSamples } from '../sources/sparse-rows.js';
import { standardDeviations } from '../sources/spreads.js';
import type { Summary } from '../sources/summary.js';
import { measureSparse } from '../sparse/columns.js';
import { isSparse } from '../sparse/read.js';
import { Task } from '../task.js';
import { summarySettings, withInput } from './input.js';
import { type FitOptions, precisionFor } from './options.js';
import { sparseSamples } from './sparse.js';

export interface ColumnStatistics extends Features {
  readonly mean: Float64Array;
  readonly scale: Float64Array;
  readonly nSamples: number;
  readonly info: EngineInfo;
  readonly missing?: 'drop';
}

export async function fitColumns(x: FitData, options: FitOptions): Promise<ColumnStatistics> {
  const { center = true, ddof = 1 } = options;
  const task = new Task(options);
  const stream = {
    reading: readingOf(options),
    ...summarySettings(options),
    withProducts: false,
    withRoot: false,
    wanted: 1,
    prefersPasses: false,
  };
  const statistics = isSparse(x, stream.reading)
    ? await sparseStatistics(await sparseSamples(x, options, stream.reading, task), options, task)
    : await withInput(x, options, task, stream, async (input) => {
        const { spreads, info } =
          'samples' in input
            ? await measureColumns(input.samples, options, task)
            : { spreads: spreadsOf(input.summary, center, true), info: summaryInfo(input.summary) };
        const storage =
          'samples' in input ? input.samples : { ...input.summary, featureNames: input.featureNames };
        const scale = standardDeviations(spreads, storage, ddof);
        return {
          mean: spreads.mean,
          scale,
          nSamples: storage.count,
          featureNames: storage.featureNames,
          info,
        };
      });
  task.complete();
  return { ...statistics, sampleShape: stream.reading.sampleShape, missing: unlessError(options.missing) };
}

async function sparseStatistics(samples: SparseSamples, { center = true, ddof = 1 }: FitOptions, task: Task) {
  const spreads = await task.run(measureSparse(samples.matrix, center, samples.rootWeights));
  const { count: nSamples, featureNames } = samples;
  const scale = standardDeviations(spreads, samples, ddof);
  return { mean: spreads.mean, scale, nSamples, featureNames, info: { ...HOST_INFO } };
}

function measureColumns(samples: Samples, options: FitOptions, task: Task) {
  return runOnEngine({
    precision: precisionFor(options, samples.table!),
    task,
    table: samples.table,
    cost: (profile) => passCost(profile, { shortSide: samples.columns, longSide: samples.rows }, 0),
    async run(engine) {
      const { backend, precision } = engine.profile;
      const wanted = { center: options.center ?? true, eachColumn: true, withScatter: false };
      return {
        spreads: await measure(engine, await samplesFor(engine, samples), wanted),
        info: { backend, precision },
      };
    },
  });
}

function summaryInfo({ backend }: Summary): EngineInfo {
  return backend ? { backend, precision: 'float32' } : { ...HOST_INFO };
}
