// A backend may store float32 and still multiply with fewer digits. tfjs-node-gpu does so on recent NVIDIA cards,
// where TensorFlow rounds the operands to 10 bits (TF32). Nothing in tfjs says so, so each backend is measured once.
import * as tf from '@tensorflow/tfjs-core';
import { asBackendFailure, isWebGl, readTensor, shaderDigits, valuesOf } from './device.js';

/** Large enough that a library gives the product to the kernel that it uses for real work. */
const SIDE = 128;

/** The float32 next above 1, which any shorter format rounds to 1. */
const ABOVE_ONE = 1 + 2 ** -23;

const measured = new WeakMap<tf.KernelBackend, boolean>();

/** Each entry is one such number times 1, so it comes out unchanged in float32. */
function probe(): tf.Tensor {
  const diagonal = new Float32Array(SIDE * SIDE).map((_, at) => (at % (SIDE + 1) === 0 ? ABOVE_ONE : 0));
  const ones = new Float32Array(SIDE * SIDE).fill(1);
  const product = tf.matMul(tf.tensor2d(diagonal, [SIDE, SIDE]), tf.tensor2d(ones, [SIDE, SIDE]));
  return tf.slice(product, [0, 0], [1, 4]);
}

function isUnchanged(values: Float32Array | Int32Array): boolean {
  return values.every((value) => value === ABOVE_ONE);
}

export async function multipliesInFloat32(): Promise<boolean> {
  // WebGL tells, which saves the shaders of a measurement.
  if (isWebGl()) return shaderDigits() >= 23;
  const backend = tf.backend();
  if (!measured.has(backend)) {
    let product: tf.Tensor | undefined;
    try {
      product = tf.tidy(probe);
      measured.set(backend, isUnchanged(await readTensor(product)));
    } catch (error) {
      throw asBackendFailure(error);
    } finally {
      product?.dispose();
    }
  }
  return measured.get(backend)!;
}

/** Whether tfjs-node is running, and multiplies in float32. It can be read without waiting. */
export function hasNativeBackend(): boolean {
  if (tf.getBackend() !== 'tensorflow' || !('tensorflow' in tf.engine().registry)) return false;
  if (!measured.has(tf.backend())) measured.set(tf.backend(), isUnchanged(valuesOf(probe)));
  return measured.get(tf.backend())!;
}
