// What the iterators of tfjs-data show of a dataset's making. They have no public way to ask, or to be closed.
import * as tf from '@tensorflow/tfjs-core';
import { firstOf, isPlainObject, isRecord, isTensor } from '../data/table.js';

/** The fields through which those iterators hold one another, and the elements that they have read ahead. */
export interface LazyIterator {
  next(): Promise<IteratorResult<unknown>>;
  upstream?: LazyIterator;
  /** The current part of `concatenate` or `repeat`, and what gives the parts. */
  iterator?: LazyIterator | null;
  moreIterators?: LazyIterator;
  /** The parts of `zip`, in an array or a record. */
  iterators?: object;
  batchSize?: number;
  transform?: unknown;
  buffer?: { isEmpty(): boolean; shift(): Promise<IteratorResult<unknown>> };
}

/** What tells apart elements that look alike. */
export interface Origin {
  /** Whether they have been through `batch`. After a later `map` or `zip`, their first axis may not count samples. */
  batch?: 'last' | 'earlier';
  /** The last `zip` that they have been through: one of its elements, and whether a `map` follows it. */
  zip?: { readonly element: object; readonly isMapped: boolean };
}

/** Call it before the first element is asked for. The result is filled in as the steps of the dataset start. */
export function traceOrigin(iterator: LazyIterator): Origin {
  const origin: Origin = {};
  const trace = (step: LazyIterator, isMapped: boolean, isZipped: boolean): void => {
    const { upstream, moreIterators, iterators, transform } = step;
    // `batch` is two steps: one gathers the elements, and a map stacks them.
    if (upstream?.batchSize) origin.batch ??= isMapped || isZipped ? 'earlier' : 'last';
    if (upstream) trace(upstream, isMapped || (!!transform && !upstream.batchSize), isZipped);
    // These parts start late, and a long `shuffle` may have used them up before it gives anything.
    if (moreIterators) observe(moreIterators, (part) => trace(part as LazyIterator, isMapped, isZipped));
    if (!iterators) return;
    if (!isZipped) observe(step, (element) => (origin.zip ??= { element: element as object, isMapped }));
    for (const part of Object.values(iterators)) trace(part as LazyIterator, isMapped, true);
  };
  trace(iterator, false, false);
  return origin;
}

/** Shows `see` what an iterator gives. Each pass over a dataset has iterators of its own, so nobody else is affected. */
function observe(iterator: LazyIterator, see: (value: unknown) => void): void {
  const next = iterator.next.bind(iterator);
  iterator.next = async () => {
    const step = await next();
    if (!step.done) see(step.value);
    return step;
  };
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

/** A longer array is taken for a batch, whose entries are all of one kind. */
const MOST_ZIPPED_PARTS = 8;

/** `tf.dispose` would visit every number of a plain batch. */
export function disposeElement(element: unknown): void {
  if (isTensor(element)) tf.dispose(element);
  else if (Array.isArray(element)) {
    if (element.length <= MOST_ZIPPED_PARTS || holdsTensor(firstOf(element))) element.forEach(disposeElement);
  } else if (isRecord(element) && !ArrayBuffer.isView(element)) {
    if (isPlainObject(element) || holdsTensor(element)) Object.values(element).forEach(disposeElement);
  }
}

function holdsTensor(value: unknown): boolean {
  return isTensor(value) || (isRecord(value) && Object.values(value).some(isTensor));
}
