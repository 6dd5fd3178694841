// Kernel PCA with the Gaussian kernel and the default gamma, beside scikit-learn's default solver.
import * as tf from '@tensorflow/tfjs-core';
import { KernelPCA, type MatrixData } from 'tfjs-pca';
import { useBackend } from '../backend.js';
import { loadData } from '../data-files.js';
import { python } from '../python.js';
import { printHeader, printRow, timed, times } from '../timing.js';
import { fashion, nameOf, synthetic, toRows, type Workload } from '../workloads.js';

const WORKLOADS = [
  fashion(5000, 10),
  fashion(5000, 2),
  synthetic(2000, 64, 10),
  synthetic(400, 2, 2),
  synthetic(150, 4, 2),
];

/** As in peers.py. */
const TRANSFORMED_ROWS = 1000;

interface Peer {
  fit: number;
  transform: number;
  eigenvalues: number[];
}

/** Pixels are brought between 0 and 1, as in peers.py. */
function rowsOf(workload: Workload) {
  const data = loadData(workload);
  return toRows(workload.source === 'power law' ? data : data.map((value) => value / 255), workload.columns);
}

/** A figure counts only if the eigenvalues keep the accuracy promise. */
async function timedFit(x: MatrixData, { eigenvalues }: Peer) {
  const { ms, result: model } = await timed(() => KernelPCA.fit(x, { nComponents: eigenvalues.length }));
  const error = Math.max(...eigenvalues.map((value, i) => Math.abs(model.eigenvalues[i] / value - 1)));
  if (!(error <= 1e-4)) throw new Error(`The accuracy promise is broken: an eigenvalue errs by ${error}.`);
  return { ms, model, error: error.toExponential(0) };
}

// Float64 goes first, while there is no backend.
const withoutBackend = [];
for (const workload of WORKLOADS) {
  const [peer, rows] = [python('sklearn_kernel', workload) as Peer, rowsOf(workload)];
  const { ms, model } = await timedFit(rows, peer);
  const first = rows.slice(0, TRANSFORMED_ROWS);
  withoutBackend.push({ peer, fit: ms, transform: (await timed(() => model.transform(first), 300)).ms });
}

await useBackend('tensorflow');
const transforms: (string | number)[][] = [];
printHeader(
  'Kernel PCA: fit',
  'Data',
  'scikit-learn',
  'tfjs-node',
  'Precision',
  'Error',
  'Speed-up',
  'No backend',
);
for (const [i, workload] of WORKLOADS.entries()) {
  const [{ peer, ...plain }, rows] = [withoutBackend[i], rowsOf(workload)];
  const first = rows.slice(0, TRANSFORMED_ROWS);
  const [x, tensor] = [tf.tensor2d(rows), tf.tensor2d(first)];
  const { ms, model, error } = await timedFit(x, peer);
  printRow(nameOf(workload), peer.fit, ms, model.info.precision, error, times(peer.fit / ms), plain.fit);
  const ofTensor = await timed(() => tf.tidy(() => void model.transform(tensor).dataSync()), 300);
  const ofArrays = await timed(() => model.transform(first), 300);
  transforms.push([nameOf(workload), peer.transform, ofTensor.ms, ofArrays.ms, plain.transform]);
  model.dispose();
  tf.dispose([x, tensor]);
}

printHeader(
  'Kernel PCA: transform of up to 1,000 rows',
  'Model',
  'scikit-learn',
  'Tensor on tfjs-node',
  'Arrays on tfjs-node',
  'No backend',
);
for (const cells of transforms) printRow(...cells);
