// The GPU benchmark, for Node and for a page alike.
import * as tf from '@tensorflow/tfjs-core';
import { tableOf } from '../../src/data/reading.js';
import { samplesOf } from '../../src/data/samples.js';
import { withEngine } from '../../src/engine/choose-engine.js';
import { activeProfile } from '../../src/engine/device.js';
import { PCA } from '../../src/index.js';
import { Blocks } from '../../src/sources/blocks.js';
import { sumGram } from '../../src/sources/products.js';
import { pairedSide } from '../../src/sources/rows.js';
import { Task } from '../../src/task.js';
import { printHeader, printRow, timed } from '../timing.js';
import { nameOf, type Workload } from '../workloads.js';
import { countWork } from './counts.js';

export interface Setting {
  load(workload: Workload): Float32Array;
  /** Gives the variances' error, and throws if the model breaks the accuracy promise. */
  check?(model: PCA, workload: Workload): string;
}

export async function runSuite(workloads: Workload[], { load, check }: Setting) {
  const counted = ['Launches', 'Readbacks', 'Shaders', 'New at second fit', 'MB up', 'MB down', 'G, TFLOP/s'];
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
      await gramSpeed(x),
    );
    results.push({ workload, ms });
    tf.dispose([x, corner]);
  }
  return results;
}

/** The speed of forming G from shifted data, with one readback. Only the half that symmetry does not repeat is counted. */
async function gramSpeed(x: tf.Tensor2D) {
  const samples = samplesOf(tableOf(x));
  const side = pairedSide(samples);
  const frame = { shift: new Float64Array(samples.columns).fill(0.5) };
  const form = () =>
    withEngine(activeProfile(), new Task(), true, async (engine) =>
      engine.download(engine.diagonal(await sumGram(engine, new Blocks(engine, samples, frame, side)))),
    );
  return (x.size * samples[side]) / (await timed(form, 300)).ms / 1e9;
}

async function validated(model: PCA, x: tf.Tensor) {
  const report = await model.validate(x);
  if (!report.ok) throw new Error(`The accuracy promise is broken: ${JSON.stringify(report)}`);
  return report.varianceError.toExponential(0);
}
