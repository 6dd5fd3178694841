// Taking hold of a user's tensor, once its device is known to be sound.
import * as tf from '@tensorflow/tfjs-core';
import { tableOf } from '../data/samples.js';
import { isTensor, type Table } from '../data/table.js';
import { PCAError } from '../errors.js';
import { requireLiveDevice } from './device.js';

export function checkTensor(tensor: tf.Tensor): void {
  if (tensor.isDisposed) throw new PCAError('DISPOSED', 'The input tensor has been disposed.');
  requireLiveDevice(tensor);
  if (tensor.dtype !== 'float32' && tensor.dtype !== 'int32') {
    throw new PCAError(
      'INVALID_INPUT',
      `The tensor's dtype is ${tensor.dtype}. Cast it to float32 or int32.`,
    );
  }
}

/**
 * Holds a tensor through a second handle on its data, so the caller may dispose of theirs, or leave `tf.tidy`,
 * while the work goes on. Other input is passed as it is.
 */
export async function withHeld<Input, T>(input: Input, use: (held: Input) => Promise<T>): Promise<T> {
  if (!isTensor(input)) return use(input);
  checkTensor(input);
  // A clone would copy the data on wasm; a reshape shares it everywhere.
  const held = tf.keep(tf.reshape(input, input.shape));
  try {
    return await use(held as Input);
  } finally {
    held.dispose();
  }
}

/** Lends the input to `use` as a matrix. */
export function withTable<T>(
  input: unknown,
  use: (table: Table) => Promise<T>,
  featureNames?: readonly string[],
): Promise<T> {
  return withHeld(input, (held) => use(tableOf(held, featureNames)));
}
