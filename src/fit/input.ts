// From whatever the user passed to rows or a summary, and on to the numbers that a model is made of.
import { type Reading, readingOf } from '../data/reading.js';
import { requireEnough, samplesOf } from '../data/samples.js';
import type { FitData } from '../data/types.js';
import { withTable } from '../engine/hold.js';
import { completeSamples } from '../missing/drop.js';
import type { Missing } from '../missing/method.js';
import { summaryProblem } from '../sources/from-summary.js';
import { rowsProblem } from '../sources/rows.js';
import { sparseProblem } from '../sources/sparse-rows.js';
import { isSparse } from '../sparse/read.js';
import { sparseSamples } from './sparse.js';
import { absorb, type Absorbed, type StreamSettings } from '../streaming/absorb.js';
import { ROUGH_SHARE } from '../streaming/leading.js';
import { isDataset, isStream } from '../streaming/source.js';
import type { SummarySettings } from '../streaming/summarize.js';
import { Task } from '../task.js';
import { fit } from './fit.js';
import { fitIncomplete } from './incomplete.js';
import type { FitOptions, PCAOptions } from './options.js';
import type { FittedParameters } from './parameters.js';
import { refuseFloat32Svd, requireFitForWidth } from './settings.js';

export async function fitComponents(
  x: FitData,
  options: PCAOptions,
  reading = readingOf(options),
): Promise<FittedParameters> {
  const { missing } = options;
  const task = new Task(options);
  const parameters = await (isSparse(x, reading)
    ? fit(sparseProblem(await sparseSamples(x, options, reading, task)), options, task)
    : missing === 'mean' || missing === 'estimate'
      ? fitIncomplete(x, options, reading, task)
      : fitDense(x, options, reading, task));
  task.complete();
  return parameters;
}

function fitDense(x: FitData, options: PCAOptions, reading: Reading, task: Task): Promise<FittedParameters> {
  const { nComponents, solver, scale } = options;
  const stream: StreamSettings = {
    reading,
    ...summarySettings(options),
    // These two solvers find every component on the way.
    wanted: typeof nComponents === 'number' && solver !== 'eig' && solver !== 'svd' ? nComponents : Infinity,
    leading: typeof nComponents === 'number' && nComponents >= 1 && !scale ? nComponents : undefined,
    prefersPasses: solver === 'svd',
    checkWidth(columns) {
      if (!isDataset(x)) refuseFloat32Svd(options);
      requireFitForWidth(options, columns);
    },
  };
  return withInput(x, options, task, stream, (input) =>
    fit(
      'samples' in input
        ? rowsProblem(input.samples)
        : {
            ...summaryProblem(input.summary, input.featureNames),
            spentShare: stream.leading && ROUGH_SHARE,
          },
      options,
      task,
    ),
  );
}

export function summarySettings({ precision = 'auto', solver }: PCAOptions): SummarySettings {
  const withRoot = precision === 'float64' || solver === 'svd';
  return { precision, withProducts: true, withRoot };
}

/** Lends a matrix to `use` as samples, or a stream as its summary. */
export function withInput<T>(
  x: FitData,
  { weights, ddof = 1, missing }: FitOptions<Missing>,
  task: Task,
  settings: StreamSettings,
  use: (input: Absorbed) => Promise<T>,
): Promise<T> {
  const drops = missing === 'drop';
  const useEnough = (input: Absorbed) => {
    requireEnough(
      'samples' in input ? input.samples : { ...input.summary, columns: input.summary.origin.length },
      ddof,
    );
    return use(input);
  };
  return isStream(x)
    ? absorb(x, { ...settings, weights, drops }, task).then(useEnough)
    : withTable(x, settings.reading, async (table) =>
        useEnough({
          samples: drops ? await completeSamples(table, weights, task) : samplesOf(table, weights),
        }),
      );
}
