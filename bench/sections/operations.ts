import * as tf from '@tensorflow/tfjs-core';
import { linalg, PCA } from 'tfjs-pca';
import { tensorFor, useBackend } from '../backend.js';
import { printHeader, printRow, timed, times } from '../timing.js';
import { fashion, nameOf, synthetic } from '../workloads.js';

const backend = process.argv[2] as 'tensorflow' | 'wasm';
await useBackend(backend);
const time = async (call: () => tf.TensorContainer) => (await timed(() => tf.dispose(call()), 1000)).ms;

printHeader(`Beside bare tfjs ops, on ${backend}`, 'Call', 'tfjs', 'tfjs-pca', 'Ratio of times');
for (const workload of [fashion(20_000, 50), synthetic(20_000, 1536, 128), synthetic(100_000, 128, 32)]) {
  const x = tensorFor(workload);
  const pca = await PCA.fit(x, { nComponents: workload.k });
  const back = tf.tensor2d(pca.components as number[][]);
  const forth = tf.transpose(back);
  const scores = pca.transform(x);
  for (const [name, input, weights] of [
    ['transform', x, forth],
    ['inverseTransform', scores, back],
  ] as const) {
    const [bare, ours] = [await time(() => tf.matMul(input, weights)), await time(() => pca[name](input))];
    printRow(`${name}, ${nameOf(workload)}`, bare, ours, times(ours / bare));
  }
  tf.dispose([x, back, forth, scores]);
  pca.dispose();
}

const tall = tensorFor(synthetic(2000, 64));
const stock = await time(() => tf.linalg.qr(tall));
const { ms } = await timed(async () => tf.dispose(await linalg.qr(tall)));
printRow('qr, 2,000 × 64', stock, ms, `1/${(stock / ms).toFixed(0)}`);
