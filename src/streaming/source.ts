// Reading datasets and async iterables.
import * as tf from '@tensorflow/tfjs-core';
import type { Table } from '../data/table.js';
import type { DatasetLike, Stream } from '../data/types.js';
import { featuresOf, type Layout, withBatch } from '../engine/batch.js';
import type { Task } from '../task.js';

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

/**
 * Reads the source once, and yields what `use` makes of each batch that has rows. A dataset's tensors are disposed
 * after use, as `model.fitDataset` does; an iterable's stay the caller's.
 */
export async function* mapBatches<T>(
  source: Stream,
  task: Task,
  featureNames: readonly string[] | undefined,
  use: (table: Table) => Promise<T>,
): AsyncGenerator<T> {
  const owns = isDataset(source);
  const iterator: AsyncIterator<unknown> = owns
    ? ((await task.wait(source.iterator())) as AsyncIterator<unknown>)
    : source[Symbol.asyncIterator]();
  const release = (element: unknown) => owns && tf.dispose(tensorsIn(element));
  let layout: Layout = {
    featureNames,
    columns: featureNames?.length,
    firstRow: 0,
    picksColumns: !!featureNames,
  };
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
        return;
      }
      try {
        yield* await withBatch(featuresOf(step.value), layout, async (table) => {
          if (table.rows === 0) return [];
          const { columns, featureNames: names = layout.featureNames } = table;
          layout = { ...layout, columns, featureNames: names, firstRow: layout.firstRow! + table.rows };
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
    // Not awaited: a source that is stuck must not hold up an abort.
    if (!isDone) {
      const close = () => releaseReadAhead(iterator as ReadAhead);
      Promise.resolve(owns ? next?.then(close, close) : iterator.return?.()).catch(ignore);
    }
  }
}

/** The fields through which the iterators of tfjs-data hold one another, and the elements that they read ahead. */
interface ReadAhead {
  upstream?: ReadAhead;
  buffer?: { isEmpty(): boolean; shift(): Promise<IteratorResult<unknown>> };
}

/** A dataset's iterator cannot be closed, so the tensors that `prefetch` and `shuffle` hold would leak. */
async function releaseReadAhead({ buffer, upstream }: ReadAhead): Promise<void> {
  while (buffer && !buffer.isEmpty())
    await buffer.shift().then(({ value }) => tf.dispose(tensorsIn(value)), ignore);
  if (upstream) await releaseReadAhead(upstream);
}

function ignore(): void {}

/** `tf.dispose` alone would visit every number of a plain batch. */
function tensorsIn(element: unknown): tf.Tensor[] {
  if (element instanceof tf.Tensor) return [element];
  if (typeof element !== 'object' || element === null || ArrayBuffer.isView(element)) return [];
  if (Array.isArray(element) && !(element[0] instanceof tf.Tensor)) return [];
  return Object.values(element).flatMap(tensorsIn);
}
