import type * as tf from '@tensorflow/tfjs-core';

/**
 * The values of a tensor that `holder` holds. tfjs waits for WebGL by polling on timers, which a hidden tab slows to one
 * a second or fewer. So there the read blocks instead, which freezes no page that anyone sees.
 */
export async function download(
  tensor: tf.Tensor,
  holder?: tf.KernelBackend,
): Promise<Float32Array | Int32Array> {
  const shouldBlock = globalThis.document?.hidden && holder && 'gpgpu' in holder;
  return shouldBlock ? tensor.dataSync<'float32' | 'int32'>() : tensor.data<'float32' | 'int32'>();
}
