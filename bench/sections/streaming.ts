import * as tf from '@tensorflow/tfjs';
import { IncrementalPCA, PCA } from 'tfjs-pca';
import { planted, SPECTRA } from '../../test/support/planted.js';
import { tensorFor, useBackend } from '../backend.js';
import { loadData } from '../data-files.js';
import { extraPeak } from '../peak-memory.js';
import { python, truthOf } from '../python.js';
import { checkedError, printHeader, printRow, timed, times, varianceError } from '../timing.js';
import { fashion, nameOf, synthetic } from '../workloads.js';

await useBackend('tensorflow');

const BATCH_ROWS = 10_000;
const batch = planted(BATCH_ROWS, 64, SPECTRA['power law'](64));
const values = new Float32Array(batch.rows.flat());

/** Every batch has the planted scatter, so the stream's true variances are known exactly. */
async function* plantedStream(rows: number) {
  const data = new Float32Array(values.length);
  for (let done = 0; done < rows; done += BATCH_ROWS) {
    const cut = 64 * (done % 9973);
    data.set(values.subarray(cut));
    data.set(values.subarray(0, cut), values.length - cut);
    yield { data, shape: [BATCH_ROWS, 64] as const };
  }
}

printHeader('A stream of 64 columns', 'Rows', 'Time', 'Peak memory of the process, MiB', 'Error');
for (const rows of [1e6, 1e7]) {
  const before = process.memoryUsage.rss() / 2 ** 20;
  const { ms, extra, result } = await extraPeak(() => PCA.fit(plantedStream(rows)));
  const correction = (rows * (BATCH_ROWS - 1)) / BATCH_ROWS / (rows - 1);
  const truth = { ...batch, variances: batch.variances.map((value) => value * correction) };
  printRow(rows, ms, before + extra, checkedError(result, truth));
}

const workload = fashion(60_000, 50);
const images = loadData(workload);
const peer = python('sklearn_incremental', workload);
printHeader('Fashion-MNIST in batches of 2,000, k = 50', 'Way', 'Time', 'Error', 'Speed-up');
printRow("scikit-learn's IncrementalPCA", peer.ms, varianceError(peer.variances, truthOf(workload)), '');
for (const kind of ['tensors', 'flat arrays']) {
  const { ms, result } = await timed(async () => {
    const stream = new IncrementalPCA({ nComponents: 50 });
    for (let at = 0; at < images.length; at += 2000 * 784) {
      const flat = { data: images.subarray(at, at + 2000 * 784), shape: [2000, 784] as [number, number] };
      const tensor = kind === 'tensors' ? tf.tensor2d(flat.data, flat.shape) : undefined;
      await stream.partialFit(tensor ?? flat);
      tensor?.dispose();
    }
    return stream.toPCA();
  });
  printRow(`IncrementalPCA, ${kind}`, ms, checkedError(result, truthOf(workload)), times(peer.ms / ms));
}

printHeader('A dataset of 256-row tensors', 'Data', 'One tensor', 'Dataset', 'Error', 'Ratio of times');
for (const shape of [
  workload,
  synthetic(50_000, 512, 10),
  synthetic(100_000, 128, 32),
  synthetic(1_000_000, 32, 8),
]) {
  const { columns, k: nComponents } = shape;
  const [data, x] = [loadData(shape), tensorFor(shape)];
  const dataset = tf.data.generator(function* () {
    for (let at = 0; at < data.length; at += 256 * columns) {
      const rows = data.subarray(at, at + 256 * columns);
      yield tf.tensor2d(rows, [rows.length / columns, columns]);
    }
  });
  const whole = await timed(() => PCA.fit(x, { nComponents }));
  const { ms, result } = await timed(() => PCA.fit(dataset, { nComponents }));
  printRow(nameOf(shape), whole.ms, ms, checkedError(result, truthOf(shape)), times(ms / whole.ms));
  x.dispose();
}
