// Control limits and plots are given at once, so they must read tensors without waiting.
import * as tf from '@tensorflow/tfjs-core';
import { isTensor } from '../data/table.js';
import { valuesOf } from '../engine/device.js';
import { PCAError } from '../errors.js';

/** WebGPU reads through a canvas, which Node lacks and which in some browsers gives only zeros. A 1 after the values shows that. */
export function readNow(tensor: tf.Tensor): Float32Array {
  let cause;
  try {
    const values = valuesOf(() => tf.concat([tf.reshape(tensor, [-1]), tf.ones([1], tensor.dtype)]));
    if (values.at(-1) === 1) return values.subarray(0, -1);
  } catch (error) {
    cause = error;
  }
  throw new PCAError(
    'BACKEND_FAILURE',
    'This backend cannot read a tensor synchronously here. Pass await tensor.array() instead.',
    { cause },
  );
}

/** The numbers of a model's result, row after row. A tensor is disposed of. */
export function numbersOf(result: unknown): number[] | Float64Array {
  if (typeof result === 'number') return [result];
  if (Array.isArray(result)) return (result as number[]).flat();
  if (!isTensor(result)) return new Float64Array((result as { data: ArrayLike<number> }).data);
  try {
    return new Float64Array(readNow(result));
  } finally {
    result.dispose();
  }
}
