import * as tf from '@tensorflow/tfjs-core';
import { useFastestBackend } from 'tfjs-pca/node';
import { loadData } from './data-files.js';
import type { Workload } from './workloads.js';

export async function useBackend(name: 'tensorflow' | 'wasm') {
  await (name === 'wasm' ? import('@tensorflow/tfjs-backend-wasm') : import('@tensorflow/tfjs-node'));
  // For its repair of tfjs-node.
  if (name === 'tensorflow') await useFastestBackend();
  if (!(await tf.setBackend(name))) throw new Error(`The ${name} backend did not start.`);
}

/** The workload's data, already on the backend: tfjs-node copies a tensor in at its first use. */
export function tensorFor(workload: Workload) {
  const x = tf.tensor2d(loadData(workload), [workload.rows, workload.columns]);
  tf.tidy(() => void tf.max(x).dataSync());
  return x;
}
