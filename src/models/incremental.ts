import { copyOfTable } from '../data/host-table.js';
import * as rule from '../data/options.js';
import { type Reading, readingOf } from '../data/reading.js';
import { requireEnough } from '../data/samples.js';
import { isVector } from '../data/table.js';
import type { Batch } from '../data/types.js';
import { holdTable } from '../engine/hold.js';
import { describe, PCAError } from '../errors.js';
import { fit } from '../fit/fit.js';
import { summarySettings } from '../fit/input.js';
import { FIT_RULES, type FitOptions, PCA_RULES, type PCAOptions } from '../fit/options.js';
import { refuseFloat32Svd, requireFitForWidth } from '../fit/settings.js';
import { completeRows } from '../missing/drop.js';
import { Fields } from '../saving/fields.js';
import type { Description, SavedModel } from '../saving/format.js';
import { type BytesInput, fieldsOfBytes } from '../saving/from-bytes.js';
import { describeSummary, loadSummary } from '../saving/summary-fields.js';
import { type Bytes, bytesOf, type BytesOptions } from '../saving/to-bytes.js';
import { jsonOf } from '../saving/to-json.js';
import { summaryProblem } from '../sources/from-summary.js';
import { reordered } from '../sources/summary.js';
import { Accumulator } from '../streaming/accumulator.js';
import { requireLabelForEachRow, requireSameColumns, splitElement } from '../streaming/elements.js';
import { Task, type TaskOptions } from '../task.js';
import { PCA } from './pca.js';

/** Options of {@link IncrementalPCA}. Weights go with each batch. */
export type IncrementalOptions = Omit<PCAOptions, 'weights' | 'missing'> & Pick<FitOptions, 'missing'>;

/** Options of {@link IncrementalPCA.partialFit}. */
export type BatchOptions = Pick<FitOptions, 'weights' | 'signal' | 'onProgress'>;

const { weights, ...RULES } = { ...PCA_RULES, missing: FIT_RULES.missing };
const { signal, onProgress, nComponents } = PCA_RULES;

/**
 * PCA of rows that arrive in batches. It keeps a d × d summary, so the result does not depend on the batching.
 *
 * ```ts
 * const stream = new IncrementalPCA({ nComponents: 10 });
 * for (const batch of batches) await stream.partialFit(batch);
 * const pca = await stream.toPCA();
 * ```
 */
export class IncrementalPCA {
  readonly #options: IncrementalOptions;
  readonly #reading: Reading;
  #accumulator?: Accumulator;
  /** The names of the first batch, while it waits for its turn. Later ones must be read in the same order. */
  #waitingNames?: readonly string[];
  #queue: Promise<unknown> = Promise.resolve();
  #unfinished = 0;

  constructor(options: IncrementalOptions = {}) {
    rule.checkOptions(options, RULES);
    refuseFloat32Svd(options);
    this.#reading = { ...readingOf(options), takesSample: true };
    const copies = Object.entries(options).map(([name, value]) => [
      name,
      isVector(value) ? Array.from<unknown>(value) : value,
    ]);
    this.#options = Object.fromEntries(copies) as IncrementalOptions;
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): IncrementalPCA {
    const { options, summary, featureNames } = loadSummary(Fields.parse(json));
    try {
      const stream = new IncrementalPCA(options as IncrementalOptions);
      if (summary) (stream.#accumulator = stream.#start(summary.origin.length, featureNames)).absorb(summary);
      return stream;
    } catch (cause) {
      if (!(cause instanceof PCAError)) throw cause;
      throw new PCAError('INVALID_MODEL', `The saved options and summary cannot be used. ${cause.message}`, {
        cause,
      });
    }
  }

  /** Restores what `toBytes` saved. */
  static fromBytes(bytes: BytesInput): IncrementalPCA {
    return IncrementalPCA.fromJSON(fieldsOfBytes(bytes));
  }

  /** The number of rows so far, or the sum of their weights. */
  get nSamples(): number {
    return this.#accumulator?.count ?? 0;
  }

  /** The width of the rows, once one has come. */
  get nFeatures(): number | undefined {
    return this.#accumulator?.columns;
  }

  /** The column names, if the rows are records or were given names. */
  get featureNames(): readonly string[] | undefined {
    return this.#accumulator?.featureNames?.slice();
  }

  /** Adds a row or a batch of any size, as it is at the call. If it is rejected, the summary stays as it was. */
  async partialFit(batch: Batch, options: BatchOptions = {}): Promise<this> {
    rule.checkOptions(options, { weights, signal, onProgress });
    const task = this.#task(options);
    const names = this.#accumulator?.featureNames ?? this.#waitingNames;
    const reading = names ? { ...this.#reading, featureNames: names, needsNames: false } : this.#reading;
    const element = splitElement(batch, reading);
    const held = holdTable(element.features, reading);
    try {
      const { rows, kind } = held.table;
      if (!this.#accumulator) requireLabelForEachRow(held.table, element, reading);
      const checked = options.weights && rule.readVector('weights', options.weights, rows, rule.nonNegative);
      const copy = kind === 'host' && !held.fetch ? copyOfTable(held.table) : held.table;
      if (rows > 0) this.#waitingNames ??= copy.featureNames;
      await this.#inTurn(async () => {
        await task.pause();
        if (rows === 0) return;
        requireSameColumns(copy, this.#accumulator);
        const accumulator = this.#accumulator ?? this.#start(copy.columns, copy.featureNames);
        await held.fetch?.();
        const all = { table: copy, weights: checked };
        const used = this.#options.missing === 'drop' ? await completeRows(all, task) : all;
        if (used.table.rows > 0) await accumulator.add(used.table, used.weights, task);
        this.#accumulator = accumulator;
      });
    } finally {
      held.release();
      if (this.#unfinished === 0) this.#waitingNames = undefined;
    }
    // Not task.complete(): an abort must not reject a batch that has been counted.
    options.onProgress?.({ phase: 'finish', fraction: 1 });
    return this;
  }

  /** Summarizes the rows that are still waiting, on the backend. `toJSON` and `merge` would do it on the CPU. */
  async flush(options: TaskOptions = {}): Promise<this> {
    rule.checkOptions(options, { signal, onProgress });
    const task = this.#task(options);
    await this.#inTurn(async () => this.#accumulator?.flush(task));
    task.complete();
    return this;
  }

  /** Adds the rows that `other` has seen, and leaves it unchanged. This one's options stay. */
  merge(other: IncrementalPCA): this {
    if (!(other instanceof IncrementalPCA)) {
      throw new PCAError(
        'INVALID_INPUT',
        `merge takes an IncrementalPCA, but got ${describe(other)}. Use IncrementalPCA.fromJSON on a saved one.`,
      );
    }
    this.#requireIdle('merge');
    other.#requireIdle('merge');
    const theirs = other.#accumulator;
    if (!theirs) return this;
    const ours = this.#accumulator ?? this.#start(theirs.columns, theirs.featureNames);
    const order = matchColumns(ours, theirs);
    // There is none if all their rows were dropped.
    const summary = theirs.snapshot();
    if (summary) ours.absorb(reordered(summary, order));
    this.#accumulator = ours;
    return this;
  }

  /** The PCA of all rows so far. More may be added afterwards. */
  async toPCA(options: Pick<PCAOptions, 'nComponents' | 'signal' | 'onProgress'> = {}): Promise<PCA> {
    rule.checkOptions(options, { nComponents, signal, onProgress });
    const task = this.#task({ onProgress: this.#options.onProgress, ...options });
    const summary = await this.#inTurn(async () => this.#accumulator?.flush(task));
    const settings = { ...this.#options, nComponents: options.nComponents ?? this.#options.nComponents };
    requireEnough({ rows: 0, count: 0, ...summary, columns: this.nFeatures ?? 0 }, settings.ddof ?? 1);
    const pca = new PCA(await fit(summaryProblem(summary!, this.featureNames), settings, task));
    task.complete();
    return pca;
  }

  /** The summary and the options, as plain data for a file or another thread. */
  toJSON(): SavedModel {
    return jsonOf(this.#describe('toJSON'));
  }

  /** The same as a safetensors file. It stays in float64, since rounding a summary would break the accuracy promise. */
  toBytes(options: BytesOptions = {}): Bytes {
    return bytesOf(this.#describe('toBytes'), options, () => false);
  }

  #describe(caller: string): Description {
    this.#requireIdle(caller);
    return describeSummary({
      options: this.#options,
      summary: this.#accumulator?.snapshot(),
      featureNames: this.featureNames,
    });
  }

  #start(columns: number, featureNames?: readonly string[]): Accumulator {
    requireFitForWidth(this.#options, columns);
    // A summary that is merged or loaded has not been read by the options.
    const { featureNames: names = featureNames, sampleShape } = this.#reading;
    new Fields({ featureNames: names, sampleShape }, 'INVALID_SHAPE').features(columns);
    return new Accumulator(columns, names, summarySettings(this.#options));
  }

  #task({ signal = this.#options.signal, onProgress }: TaskOptions): Task {
    return new Task({ signal, onProgress });
  }

  /** Calls that overlap take effect in the order in which they were made. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    this.#unfinished++;
    const result = this.#queue.then(work).finally(() => this.#unfinished--);
    this.#queue = result.catch(() => {});
    return result;
  }

  #requireIdle(name: string): void {
    if (this.#unfinished === 0) return;
    throw new PCAError(
      'INVALID_INPUT',
      `${name} would miss a batch that is still being added. Await partialFit first.`,
    );
  }
}

/** For each of our columns, its place among theirs. */
function matchColumns(ours: Accumulator, theirs: Accumulator): number[] {
  if (ours.columns !== theirs.columns) {
    throw new PCAError(
      'INVALID_SHAPE',
      `This summary has ${ours.columns} columns, but the other has ${theirs.columns}.`,
    );
  }
  return Array.from({ length: ours.columns }, (_, j) => {
    const name = ours.featureNames?.[j];
    const place = name !== undefined && theirs.featureNames ? theirs.featureNames.indexOf(name) : j;
    if (place < 0)
      throw new PCAError('INVALID_SHAPE', `The other summary lacks the column ${describe(name)}.`);
    return place;
  });
}
