import { readFinite } from '../data/frame.js';
import { flatTable } from '../data/host-table.js';
import type { Reading } from '../data/reading.js';
import { type Samples, samplesOf, weighted } from '../data/samples.js';
import { type HostTable, type Table, wholeOf } from '../data/table.js';
import type { DatasetLike, Vector } from '../data/types.js';
import { onHost } from '../engine/choose-engine.js';
import { PCAError } from '../errors.js';
import { requireModelRoom } from '../limits.js';
import { completeRows } from '../missing/drop.js';
import type { Task } from '../task.js';
import { SMALLEST_CHUNK } from './accumulator.js';
import { RowBuffer } from './row-buffer.js';
import { mapBatches } from './source.js';

const FIRST_ROWS = 16;

/** Rows that are no more than this many times the components take little more memory than the model. */
const ROWS_PER_COMPONENT = 4;

/** A share may take nearly all the components, so its rows are held if they have no more numbers than this. */
const LARGEST_HELD = 2 ** 26;

/**
 * A dataset as samples that solvers read in several passes. `start` is a first pass that has yet to be read, and
 * `weightsOfRows` is asked after it.
 */
export async function repeatableSamples(
  dataset: DatasetLike,
  start: AsyncIterable<HostTable>,
  { wanted, reading, drops }: { wanted: number; reading: Reading; drops?: boolean },
  weightsOfRows: () => Vector | undefined,
  task: Task,
): Promise<Samples> {
  let rows = 0;
  let epsilon = 0;
  let first: HostTable | undefined;
  let expected: Fingerprint | undefined;
  for await (const chunk of inChunks(start)) {
    const { data, ...head } = readFinite(chunk, {
      ...wholeOf(chunk),
      rows: Math.min(FIRST_ROWS, chunk.rows),
    });
    first ??= { ...flatTable(data, [head.rows, head.columns]), featureNames: chunk.featureNames };
    (expected ??= new Fingerprint(data.subarray(0, head.columns))).add(chunk);
    rows += chunk.rows;
    epsilon = Math.max(epsilon, chunk.epsilon);
  }
  const weights = weightsOfRows();
  const { columns, featureNames } = first!;

  async function* batches(): AsyncGenerator<HostTable> {
    let seen = 0;
    const found = new Fingerprint(expected!.origin);
    const tables = mapBatches(dataset, task.quiet(), { ...reading, featureNames }, async (table) =>
      onHost(drops ? (await completeRows({ table }, task)).table : table, task),
    );
    for await (const chunk of inChunks(tables)) {
      if (chunk.columns !== columns) throw changed(`${columns} columns at first and ${chunk.columns} later`);
      if ((seen += chunk.rows) > rows) throw changed(`${rows} rows at first and more later`);
      found.add(chunk);
      yield chunk;
    }
    if (seen < rows) throw changed(`${rows} rows at first and ${seen} later`);
    if (!found.matches(expected!)) throw changed('other values on a later pass');
  }

  const mayNeedMost = wanted < 1 ? rows * columns <= LARGEST_HELD : rows <= ROWS_PER_COMPONENT * wanted;
  if (rows * columns > SMALLEST_CHUNK && (rows > columns || !mayNeedMost)) {
    return weighted({ rows, columns, epsilon, featureNames, count: rows, first, batches }, weights);
  }
  requireModelRoom(Math.min(rows, columns, Math.ceil(wanted)), columns);
  const whole = new RowBuffer(columns, rows);
  for await (const chunk of batches()) whole.append(chunk);
  return samplesOf(whole.samples(featureNames).table as Table, weights);
}

/** Column sums, which tell whether two passes gave the same rows, in whatever order. */
class Fingerprint {
  private readonly sums: Float64Array;
  private readonly magnitudes: Float64Array;

  constructor(readonly origin: Float64Array) {
    this.sums = new Float64Array(origin.length);
    this.magnitudes = new Float64Array(origin.length);
  }

  add({ data, rows, columns }: HostTable): void {
    const { origin, sums, magnitudes } = this;
    for (let i = 0, at = 0; i < rows; i++) {
      for (let j = 0; j < columns; j++, at++) {
        const value = data![at] - origin[j];
        sums[j] += value;
        magnitudes[j] += Math.abs(value);
      }
    }
  }

  /** With room for rounding, since rows that a GPU computes can differ in their last bits. */
  matches(other: Fingerprint): boolean {
    return this.sums.every((total, j) => Math.abs(total - other.sums[j]) <= 1e-5 * this.magnitudes[j]);
  }
}

/** Checked rows in tables of a useful size. Each lasts until the next is asked for. */
async function* inChunks(batches: AsyncIterable<HostTable>): AsyncGenerator<HostTable> {
  let buffer: RowBuffer | undefined;
  let names: readonly string[] | undefined;
  for await (const batch of batches) {
    if (batch.rows === 0) continue;
    buffer ??= new RowBuffer(batch.columns, Math.ceil(SMALLEST_CHUNK / batch.columns));
    names ??= batch.featureNames;
    if (buffer.rows > 0 && buffer.rows + batch.rows > buffer.capacity) {
      yield buffer.samples(names).table as HostTable;
      buffer.clear();
    }
    buffer.append(batch);
  }
  if (buffer) yield buffer.samples(names).table as HostTable;
}

function changed(how: string): PCAError {
  return new PCAError(
    'INVALID_INPUT',
    `This fit reads the dataset several times, but it gave ${how}. Make every pass give the same rows.`,
  );
}
