// Reading datasets and async iterables.
import { type Reading, tableOf } from '../data/reading.js';
import { isTensor, type Table } from '../data/table.js';
import type { DatasetLike, Stream } from '../data/types.js';
import { checkTensor, withTable } from '../engine/hold.js';
import type { Task } from '../task.js';
import {
  isBareSquare,
  requireLabelForEachRow,
  requireSameColumns,
  splitElement,
  unclearSamples,
} from './elements.js';
import { disposeElement, ignore, releaseReadAhead, traceOrigin } from './iterators.js';

export function isStream(input: unknown): input is Stream {
  return isDataset(input) || (typeof input === 'object' && input !== null && Symbol.asyncIterator in input);
}

/** By its methods, so that tfjs-data need not be imported. */
export function isDataset(input: unknown): input is DatasetLike {
  return (
    typeof (input as Partial<DatasetLike> | null | undefined)?.iterator === 'function' &&
    'mapAsync' in (input as object)
  );
}

/** Nobody else disposes of a dataset's matrix, so it needs no second handle, for which tfjs-node would copy it in and out. */
function withOwnTable<T>(input: unknown, reading: Reading, use: (table: Table) => Promise<T>): Promise<T> {
  if (!isTensor(input) || input.rank !== 2 || reading.sampleShape) return withTable(input, reading, use);
  checkTensor(input);
  return use(tableOf(input, reading));
}

/**
 * Reads the source once, and yields what `use` makes of each batch that has rows. A dataset's tensors are disposed
 * after use, as `model.fitDataset` does; an iterable's stay the caller's.
 */
export async function* mapBatches<T>(
  source: Stream,
  task: Task,
  given: Reading,
  use: (table: Table) => Promise<T>,
): AsyncGenerator<T> {
  const owns = isDataset(source);
  const iterator: AsyncIterator<unknown> = owns
    ? ((await task.wait(source.iterator())) as AsyncIterator<unknown>)
    : source[Symbol.asyncIterator]();
  const release = (element: unknown) => owns && disposeElement(element);
  const origin = owns ? traceOrigin(iterator) : {};
  // Changed in place, since a copy for each element slows a stream of single rows.
  const reading = { ...given, takesSample: true, firstRow: 0 };
  let first: Pick<Table, 'columns' | 'featureNames'> | undefined;
  let areSquare = true;
  let isDone = false;
  let next: Promise<IteratorResult<unknown>> | undefined;
  try {
    for (let elements = 1; ; elements++) {
      await task.pause();
      next = Promise.resolve(iterator.next());
      const step = await task.wait(next).catch((error: unknown) => {
        next!.then(({ value }) => release(value), ignore);
        throw error;
      });
      if (step.done) {
        isDone = true;
        // A lone matrix can only be a batch, since one sample cannot be fitted.
        if (!first || !areSquare || reading.firstRow === first.columns) return;
        const { columns } = first;
        throw unclearSamples(
          `Every element is a ${columns} x ${columns} matrix, which may be an image or a batch.`,
          { rows: columns, columns },
        );
      }
      try {
        const element = splitElement(step.value, reading, origin);
        yield* await (owns ? withOwnTable : withTable)(element.features, reading, async (table) => {
          if (table.rows === 0) return [];
          requireSameColumns(table, first);
          if (!first) requireLabelForEachRow(table, element, reading);
          areSquare &&= isBareSquare(table, element, reading, origin);
          first ??= { columns: table.columns, featureNames: table.featureNames };
          reading.featureNames = table.featureNames;
          reading.needsNames = false;
          reading.firstRow += table.rows;
          return [await use(table)];
        });
      } finally {
        release(step.value);
      }
      // Without a known length, the share done only creeps towards 1.
      const size = owns && source.size !== Infinity && source.size;
      if (elements < 64 || elements % 64 === 0) task.advance(elements / (size || elements + 256));
    }
  } finally {
    // Not awaited: a source that is stuck must not hold up an abort. Behind `take`, a finished one has read ahead too.
    const close = () => releaseReadAhead(iterator);
    Promise.resolve(owns ? next?.then(close, close) : isDone || iterator.return?.()).catch(ignore);
  }
}
