// The GPU benchmark, for Node and for a page alike.
import * as tf from '@tensorflow/tfjs-core';
import { PCA } from '../../src/index.js';
import { printHeader, printRow, timed } from '../timing.js';
import { nameOf, type Workload } from '../workloads.js';
import { countWork } from './counts.js';

export interface Setting {
  load(workload: Workload): Float32Array;
  /** Gives the variances' error, and throws if the model breaks the accuracy promise. */
  check?(model: PCA, workload: Workload): string;
}

export async function runSuite(workloads: Workload[], { load, check }: Setting) {
  const counted = ['Launches', 'Readbacks', 'Shaders', 'New at second fit', 'MB up', 'MB down'];
  printHeader(`Fit of a tensor on ${tf.getBackend()}`, 'Data', 'Time', 'First fit', 'Error', ...counted);
  const results = [];
  for (const workload of workloads) {
    const x = tf.tensor2d(load(workload), [workload.rows, workload.columns]);
    // Any op moves the data to the GPU, and the readback waits for that.
    const corner = tf.tidy(() => tf.slice(tf.neg(x), [0, 0], [1, 1]));
    await corner.data();
    const fit = () => PCA.fit(x, { nComponents: workload.k });
    const start = performance.now();
    const first = await countWork(fit);
    const coldMs = performance.now() - start;
    const second = await countWork(fit);
    const { ms, result } = await timed(fit, 1000);
    const error = check ? check(result, workload) : await validated(result, x);
    const name = nameOf(workload) + (result.info.precision === 'float64' ? ', in float64' : '');
    printRow(
      name,
      ms,
      coldMs,
      error,
      second.launches,
      second.readbacks,
      first.shaders,
      second.shaders,
      second.bytesUp / 1e6,
      second.bytesDown / 1e6,
    );
    results.push({ workload, ms });
    tf.dispose([x, corner]);
  }
  return results;
}

async function validated(model: PCA, x: tf.Tensor) {
  const report = await model.validate(x);
  if (!report.ok) throw new Error(`The accuracy promise is broken: ${JSON.stringify(report)}`);
  return report.varianceError.toExponential(0);
}
