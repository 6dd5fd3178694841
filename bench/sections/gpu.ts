// WebGPU through Dawn. With PYTHON set, it also times scikit-learn and PyTorch.
import * as tf from '@tensorflow/tfjs-core';
import { useDawn } from '../../test/setup/dawn.js';
import { loadData } from '../data-files.js';
import { runSuite } from '../gpu/suite.js';
import { python, truthOf } from '../python.js';
import { checkedError, geometricMean, printHeader, printRow, times } from '../timing.js';
import { nameOf, TOP_K, type Workload } from '../workloads.js';

const { vendor, device, description } = await useDawn();
console.log(`\nAdapter: ${vendor} ${device}, ${description}`);
const hasPeers = process.env.PYTHON !== undefined;
const check = (model: Parameters<typeof checkedError>[0], workload: Workload) =>
  checkedError(model, truthOf(workload));
const results = await runSuite(TOP_K, { load: loadData, check: hasPeers ? check : undefined });

if (hasPeers) {
  printHeader(
    `Beside ${python('versions', TOP_K[0])} and PyTorch`,
    'Data',
    'scikit-learn',
    'Speed-up',
    'pca_lowrank',
    'Speed-up',
  );
  const ratios = results.map(({ workload, ms }) => {
    const [cpu, gpu] = ['sklearn_fit', 'torch_lowrank'].map((task) => python(task, workload)?.ms ?? NaN);
    printRow(nameOf(workload), cpu, times(cpu / ms), gpu, times(gpu / ms));
    return [cpu / ms, gpu / ms];
  });
  const mean = (column: number) => times(geometricMean(ratios.map((pair) => pair[column])));
  printRow('Geometric mean', '', mean(0), '', mean(1));
}
// Dawn keeps the process alive while a device exists.
tf.removeBackend('webgpu');
process.exit();
