import { nonNegative, readVector } from '../data/options.js';
import type { Reading } from '../data/reading.js';
import { requireEnough, type Samples } from '../data/samples.js';
import type { HostTable } from '../data/table.js';
import type { Stream, Vector } from '../data/types.js';
import { onHost } from '../engine/choose-engine.js';
import { PCAError } from '../errors.js';
import { completeRows, requireCompleteRows } from '../missing/drop.js';
import type { Summary } from '../sources/summary.js';
import type { Task } from '../task.js';
import { Accumulator } from './accumulator.js';
import { repeatableSamples } from './repeatable.js';
import { isDataset, mapBatches } from './source.js';
import type { SummarySettings } from './summarize.js';

/** A wider dataset is fitted faster in several passes than through a d × d summary. */
const WIDEST_SUMMARIZED_DATASET = 2048;

export interface StreamSettings extends SummarySettings {
  readonly weights?: Vector;
  readonly reading: Reading;
  /** Whether incomplete rows are left out. */
  readonly drops?: boolean;
  /** A count of components or a share, as far as the options tell. */
  readonly wanted: number;
  /** Whether the solver is better served by reading a dataset several times. */
  readonly prefersPasses: boolean;
  /** Refuses options that do not suit this width, before the rest is read. */
  checkWidth?(columns: number): void;
}

export type Absorbed = { samples: Samples } | { summary: Summary; featureNames?: readonly string[] };

/** Reads a stream into a summary; or into samples, where its rows are few or must be read again. */
export async function absorb(source: Stream, settings: StreamSettings, task: Task): Promise<Absorbed> {
  const weights =
    settings.weights && readVector('weights', settings.weights, settings.weights.length, nonNegative);
  const quiet = task.quiet();
  const state: { accumulator?: Accumulator; usesPasses?: boolean } = {};
  let rows = 0;
  let kept = 0;
  const batches = mapBatches(source, task, settings.reading, async (given) => {
    const { columns, featureNames } = given;
    if (rows === 0) {
      settings.checkWidth?.(columns);
      const isWide = settings.withProducts && columns > WIDEST_SUMMARIZED_DATASET;
      state.usesPasses = isDataset(source) && (isWide || settings.prefersPasses);
    }
    rows += given.rows;
    if (weights && rows > weights.length) throw wrongWeights(weights.length, 'more');
    const batch = { table: given, weights: weights?.subarray(rows - given.rows, rows) };
    const { table, weights: used } = settings.drops ? await completeRows(batch, quiet) : batch;
    // The weights of the rows that are kept move to the front.
    if (used && settings.drops) weights!.set(used, kept);
    kept += table.rows;
    if (state.usesPasses) return onHost(table, task);
    if (table.rows === 0) return undefined;
    const mayHold = settings.withProducts && given.kind === 'tensor';
    state.accumulator ??= new Accumulator(columns, featureNames, settings, mayHold);
    await state.accumulator.add(table, weights?.subarray(kept - table.rows, kept), quiet);
    return undefined;
  });

  /** For when the whole stream has been read. */
  const keptWeights = () => {
    if (weights && rows > 0 && rows < weights.length) throw wrongWeights(weights.length, rows);
    requireCompleteRows(kept, rows);
    return weights?.subarray(0, kept);
  };

  task.begin('measure', 0.7);
  for (let step = await batches.next(); !step.done; step = await batches.next()) {
    if (!state.usesPasses || !isDataset(source)) continue;
    const start = prepend(step.value, batches) as AsyncIterable<HostTable>;
    return { samples: await repeatableSamples(source, start, settings, keptWeights, task) };
  }
  const { accumulator } = state;
  keptWeights();
  if (!accumulator) requireEnough({ rows: 0, columns: 0, count: 0 }, 0);
  const { wholeData, featureNames } = accumulator!;
  return wholeData ? { samples: wholeData } : { summary: (await accumulator!.flush(quiet))!, featureNames };
}

async function* prepend<T>(first: T, rest: AsyncGenerator<T>): AsyncGenerator<T> {
  try {
    yield first;
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}

function wrongWeights(count: number, rows: number | string): PCAError {
  return new PCAError('INVALID_OPTION', `weights has ${count} numbers, but the stream has ${rows} rows.`);
}
