// tfjs-node runs every product as a batch of one, which for a small result of long sums takes up to twice the time of
// libtensorflow's plain MatMul.
import * as tf from '@tensorflow/tfjs-core';
import type { Transposes } from './engine.js';
import { runOwnKernel } from './own-kernel.js';
import { SUM_LENGTH } from './profile.js';

/** What is used of tfjs-node's backend. */
interface Backend extends tf.KernelBackend {
  binding: Record<'TF_ATTR_TYPE' | 'TF_ATTR_BOOL' | 'TF_FLOAT', number>;
  executeSingleOutput(op: string, attributes: object[], inputs: tf.TensorInfo[]): tf.Tensor;
}

const kernelFunc: tf.KernelFunc = ({ inputs: { a, b }, backend, attrs }) => {
  const { binding } = backend as Backend;
  const attributes = [
    { name: 'T', type: binding.TF_ATTR_TYPE, value: binding.TF_FLOAT },
    { name: 'transpose_a', type: binding.TF_ATTR_BOOL, value: attrs!.transposeA },
    { name: 'transpose_b', type: binding.TF_ATTR_BOOL, value: false },
  ];
  return (backend as Backend).executeSingleOutput('MatMul', attributes, [a!, b!]);
};

/** From this many rows, a product with a few vectors is faster with those transposed first. */
const MANY_ROWS = 4096;
const FEW_VECTORS = 64;

/** `tf.matMul` on tfjs-node, by the fastest op that keeps its sums short. It has no gradient. */
export function nativeMatMul(
  a: tf.Tensor2D,
  b: tf.Tensor2D,
  { transposeA = false, transposeB = false }: Transposes,
): tf.Tensor2D {
  const plain = (right: tf.Tensor2D) =>
    runOwnKernel(
      { kernelName: 'PcaMatMul', backendName: 'tensorflow', kernelFunc },
      { a, b: right },
      { transposeA },
    ) as tf.Tensor2D;
  // The plain op cuts long sums into runs only in this case.
  if (transposeA && !transposeB && a.shape[1] > 1 && b.shape[1] > 1) return plain(b);
  if (!transposeA && transposeB && a.shape[0] >= MANY_ROWS && b.shape[0] <= FEW_VECTORS)
    return a.shape[1] <= SUM_LENGTH / 2 ? plain(tf.transpose(b)) : tf.matMul(a, tf.transpose(b));
  return tf.matMul(a, b, transposeA, transposeB);
}
