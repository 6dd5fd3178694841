// What the iterators of tfjs-data show of a dataset's making. They have no public way to ask, or to be closed.
import * as tf from '@tensorflow/tfjs-core';
import { isPlainObject, isRecord, isTensor } from '../data/table.js';

/** The fields through which those iterators hold one another, and the elements that they have read ahead. */
export interface LazyIterator {
  next(): Promise<IteratorResult<unknown>>;
  upstream?: LazyIterator;
  /** The current part of `concatenate` or `repeat`. */
  iterator?: LazyIterator | null;
  /** The parts of `zip`, in an array or a record. */
  iterators?: object;
  batchSize?: number;
  transform?: unknown;
  buffer?: { isEmpty(): boolean; shift(): Promise<IteratorResult<unknown>> };
}

/** What tells apart elements that look alike. */
export interface Origin {
  /** Whether they come straight from `batch`, so that their first axis counts samples. */
  readonly isBatched?: boolean;
  /** The keys of the `zip` that they come from, with no `batch` since. */
  readonly zipped?: readonly string[];
}

/** Call it after the first element, since `concatenate` and `repeat` start their parts only then. */
export function originOf(iterator: LazyIterator): Origin {
  let maps = 0;
  for (let step: LazyIterator | null | undefined = iterator; step; step = step.upstream ?? step.iterator) {
    // One map is part of `batch` itself.
    if (step.batchSize) return { isBatched: maps === 1 };
    if (step.iterators) return { zipped: Object.keys(step.iterators) };
    if (step.transform) maps++;
  }
  return {};
}

/** Disposes of the tensors that `prefetch` and `shuffle` hold, anywhere upstream. */
export async function releaseReadAhead(part: object | null | undefined): Promise<void> {
  if (!part) return;
  const { next, buffer, upstream, iterator, iterators } = part as Partial<LazyIterator>;
  while (next && buffer && !buffer.isEmpty())
    await buffer.shift().then(({ value }) => disposeElement(value), ignore);
  const parts = typeof next === 'function' ? [upstream, iterator, iterators] : Object.values(part);
  await Promise.all(parts.map(releaseReadAhead));
}

export function ignore(): void {}

/** `tf.dispose` would visit every number of a plain batch. */
export function disposeElement(element: unknown): void {
  if (isTensor(element)) tf.dispose(element);
  else if (Array.isArray(element)) {
    // Only the few parts of a zip, which may be of different kinds, can be or hold tensors.
    if ([element[0], element.at(-1)].some((part) => isTensor(part) || holdsTensor(part)))
      element.forEach(disposeElement);
  } else if (
    isRecord(element) &&
    !ArrayBuffer.isView(element) &&
    (isPlainObject(element) || holdsTensor(element))
  )
    Object.values(element).forEach(disposeElement);
}

function holdsTensor(value: unknown): boolean {
  return isRecord(value) && Object.values(value).some(isTensor);
}
