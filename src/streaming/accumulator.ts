import { type Samples, samplesOf } from '../data/samples.js';
import type { Table } from '../data/table.js';
import { largestMagnitude, sum } from '../dense/vector.js';
import { finish, type Work } from '../dense/work.js';
import { onHost } from '../engine/choose-engine.js';
import { isOnFastCpuBackend } from '../engine/device.js';
import { PCAError } from '../errors.js';
import { MAX_SUMMARY_SIDE, requireAtMost } from '../limits.js';
import { FEW_COMPONENTS } from '../sources/sketch.js';
import { merged, scatterDiagonal, summarizeOnHost, type Summary } from '../sources/summary.js';
import type { Task } from '../task.js';
import { LeadingSummarizer } from './leading.js';
import { RowBuffer } from './row-buffer.js';
import { summarize, type SummarySettings } from './summarize.js';

export const SMALLEST_CHUNK = 2 ** 21;
const LARGEST_CHUNK = 2 ** 26;

/** Rows that are held and fitted as one matrix have their covariance formed only once. That is worth a few chunks of memory. */
const HELD = { chunks: 3, leastSize: 2 ** 24 };

/** Each waiting row may have a weight, which takes more room than a few numbers. */
const MOST_HELD_ROWS = 2 ** 20;

/** With this many rows for each column, a chunk's factorizations cost about as much as its products. */
const ROWS_PER_COLUMN = 40;

/** Reading back a smaller tensor costs less than the readbacks of summarizing it where it is. */
const SMALLEST_DEVICE_BATCH = 2 ** 18;

/** Waiting rows cannot be rejected later, so weights that could make their sums overflow do not wait. */
const HEAVIEST_WAITING = 1e15;

/** A summary that grows batch by batch. A call that fails leaves it standing for the same rows as before. */
export class Accumulator {
  private summary?: Summary;
  private readonly buffer: RowBuffer;
  private leading?: LeadingSummarizer;
  private readonly heldRows: number;

  /** With `mayHold`, the first rows wait even beyond a chunk, unless a rough summary will do for them. */
  constructor(
    readonly columns: number,
    readonly featureNames: readonly string[] | undefined,
    private readonly settings: SummarySettings,
    mayHold = false,
  ) {
    if (settings.withProducts) {
      const advice = 'Pass PCA.fit the whole matrix, or a tf.data.Dataset, which it can read several times.';
      requireAtMost(columns, MAX_SUMMARY_SIDE, 'The width of rows that are read only once', advice);
    }
    const wanted = settings.withProducts ? ROWS_PER_COLUMN * columns ** 2 : 0;
    const size = Math.min(LARGEST_CHUNK, Math.max(SMALLEST_CHUNK, wanted));
    this.buffer = new RowBuffer(columns, Math.min(2 ** 18, Math.ceil(size / columns)));
    const heldSize = Math.min(LARGEST_CHUNK, Math.max(HELD.leastSize, HELD.chunks * size));
    this.heldRows = mayHold ? Math.min(MOST_HELD_ROWS, Math.floor(heldSize / columns)) : 0;
    const { leading = columns, withRoot, precision } = settings;
    if (leading < columns && !withRoot) this.leading = new LeadingSummarizer(leading, precision);
  }

  /** The sum of the weights so far. */
  get count(): number {
    return (this.summary?.count ?? 0) + this.buffer.count;
  }

  /** All the rows so far, while none has been summarized. */
  get wholeData(): Samples | undefined {
    return this.summary || this.buffer.rows === 0 ? undefined : this.buffer.samples(this.featureNames);
  }

  async add(table: Table, weights: Float64Array | undefined, task: Task): Promise<void> {
    const { rows, columns } = table;
    const isLargeTensor = table.kind === 'tensor' && rows * columns >= SMALLEST_DEVICE_BATCH;
    // A CPU backend's tensor is cheap to read, so it waits too if the rows may be held.
    const isWorthReading = isLargeTensor && this.heldRows > 0 && isOnFastCpuBackend(table.tensor);
    const staysOnDevice =
      isLargeTensor && !isWorthReading && (this.settings.precision === 'float32' || rows >= 4 * columns);
    const isHeavy = weights && largestMagnitude(weights) > HEAVIEST_WAITING;
    if (staysOnDevice || isHeavy || rows > this.buffer.capacity / 2) {
      await this.addChunk(samplesOf(table, weights), task);
      return;
    }
    if (this.buffer.rows + rows > this.buffer.capacity) await this.makeRoom(rows, task);
    this.buffer.append(table.kind === 'tensor' ? await onHost(table, task) : table, weights);
  }

  absorb(summary: Summary): void {
    if (this.settings.withRoot && !summary.root) {
      throw new PCAError(
        'PRECISION_LOSS',
        "precision: 'float64' and solver: 'svd' need the root that only a summary made with one of them has.",
      );
    }
    const root = this.settings.withRoot ? summary.root : undefined;
    this.summary = finish(mergedWithinRange(this.summary, { ...summary, root }));
  }

  async flush(task: Task): Promise<Summary | undefined> {
    if (this.buffer.rows > 0) {
      await this.addChunk(this.buffer.samples(), task);
      this.buffer.clear();
    }
    return this.summary;
  }

  /** `flush` at once, and so in float64. The rows stop waiting, so that no later call summarizes them again. */
  snapshot(): Summary | undefined {
    if (this.buffer.rows > 0) {
      const waiting = finish(summarizeOnHost(this.buffer.samples(), this.settings));
      this.summary = finish(mergedWithinRange(this.summary, waiting));
      this.buffer.clear();
    }
    return this.summary;
  }

  private async makeRoom(rows: number, task: Task): Promise<void> {
    const { buffer, heldRows, settings } = this;
    const canHold = !this.summary && buffer.rows + rows <= heldRows;
    const isWorthTrying = this.leading && (!canHold || settings.leading! <= FEW_COMPONENTS);
    if (isWorthTrying && (await this.addRoughly(buffer.samples(), task))) buffer.clear();
    else if (canHold) buffer.capacity = heldRows;
    else await this.flush(task);
  }

  private async addChunk(samples: Samples, task: Task): Promise<void> {
    if (await this.addRoughly(samples, task)) return;
    const chunk = await summarize(samples, this.settings, task);
    this.summary = await task.run(mergedWithinRange(this.summary, chunk));
  }

  /** False if a rough summary will not do. That try was wasted, so it is the last. */
  private async addRoughly(samples: Samples, task: Task): Promise<boolean> {
    const chunk = await this.leading?.summarize(samples, this.summary, task);
    if (chunk) this.summary = await task.run(mergedWithinRange(this.summary, chunk));
    else this.leading = undefined;
    return !!chunk;
  }
}

function* mergedWithinRange(a: Summary | undefined, b: Summary): Work<Summary> {
  const summary = yield* merged(a, b);
  if (Number.isFinite(summary.count + sum(scatterDiagonal(summary)))) return summary;
  throw new PCAError(
    'OUT_OF_RANGE',
    'The sums of squares overflow float64. Rescale the data or the weights.',
  );
}
