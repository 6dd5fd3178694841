import * as tf from '@tensorflow/tfjs-core';

/** Runs one of this library's tfjs kernels. Registering it at its first use leaves nothing for a bundler to drop. */
export function runOwnKernel(
  config: tf.KernelConfig,
  inputs: tf.NamedTensorMap,
  attributes: object = {},
): tf.Tensor {
  const { kernelName, backendName, kernelFunc } = config;
  const registered = tf.getKernel(kernelName, backendName);
  if (registered?.kernelFunc !== kernelFunc) {
    // Another copy of this library may have come first.
    if (registered) tf.unregisterKernel(kernelName, backendName);
    tf.registerKernel(config);
  }
  return tf.engine().runKernel<tf.Tensor>(kernelName, inputs, attributes as tf.NamedAttrMap);
}
