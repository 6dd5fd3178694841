// From whatever the user passed to rows or a summary, and on to the numbers that a model is made of.
import { requireEnough, samplesOf, tableOf } from '../data/samples.js';
import type { FitData } from '../data/types.js';
import { withHeld } from '../engine/hold.js';
import { summaryProblem } from '../sources/from-summary.js';
import { rowsProblem } from '../sources/rows.js';
import { absorb, type Absorbed, type StreamSettings } from '../streaming/absorb.js';
import { isDataset, isStream } from '../streaming/source.js';
import type { SummarySettings } from '../streaming/summarize.js';
import { Task } from '../task.js';
import { fit } from './fit.js';
import type { FitOptions, PCAOptions } from './options.js';
import type { FittedParameters } from './parameters.js';
import { refuseFloat32Svd, requireFitForWidth } from './settings.js';

/** Records are read by `featureNames`, if given. */
export function fitComponents(
  x: FitData,
  options: PCAOptions,
  featureNames?: readonly string[],
): Promise<FittedParameters> {
  const { nComponents, solver } = options;
  const task = new Task(options);
  return withHeld(x, async (held) => {
    const input = await readInput(held, options, task, {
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
    });
    const problem =
      'samples' in input ? rowsProblem(input.samples) : summaryProblem(input.summary, input.featureNames);
    const parameters = await fit(problem, options, task);
    task.complete();
    return parameters;
  });
}

export function summarySettings({ precision = 'auto', solver }: PCAOptions): SummarySettings {
  const withRoot = precision === 'float64' || solver === 'svd';
  return { precision, withProducts: true, withRoot };
}

/** A matrix as samples, or a stream as its summary. A tensor must be held for as long as the result is used. */
export async function readInput(
  x: FitData,
  { weights, ddof = 1 }: FitOptions,
  task: Task,
  settings: StreamSettings,
): Promise<Absorbed> {
  const input = isStream(x)
    ? await absorb(x, { ...settings, weights }, task)
    : { samples: samplesOf(tableOf(x, settings.featureNames), weights) };
  requireEnough(
    'samples' in input ? input.samples : { ...input.summary, columns: input.summary.origin.length },
    ddof,
  );
  return input;
}
