// Needs Rscript and NumPy.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { contributions, controlLimits, parallelAnalysis, rotate } from 'tfjs-pca/analysis';
import { useBackend } from '../backend.js';
import { runPython } from '../python.js';
import { printHeader, printRow, timed, times } from '../timing.js';
import { powerLaw, toRows } from '../workloads.js';

const EXCHANGE = '.cache/bench/analysis.bin';

const generated = (rows: number, columns: number) => ({
  data: powerLaw(rows, columns),
  shape: [rows, columns],
});

mkdirSync('.cache/bench', { recursive: true });
await useBackend('tensorflow');

printHeader('Varimax', 'Columns', 'k', "R's default", 'Its error', 'R, converged', 'rotate', 'Speed-up');
for (const [columns, k] of [
  [64, 10],
  [784, 10],
  [784, 50],
]) {
  const pca = await PCA.fit(generated(2000, columns), { nComponents: k });
  writeFileSync(EXCHANGE, Float64Array.from(pca.loadings.flat()));
  const printed = execFileSync('Rscript', ['bench/varimax.R', EXCHANGE, `${k}`, `${columns}`]);
  const [quick, error, converged] = String(printed).split(' ').map(Number);
  const { ms } = await timed(() => rotate(pca));
  printRow(`${columns}`, k, quick, error.toExponential(0), converged, ms, times(converged / ms));
}

printHeader('Parallel analysis, 100 shuffles', 'Data', 'NumPy', 'parallelAnalysis', 'Speed-up');
for (const [rows, columns] of [
  [200, 20],
  [2000, 64],
  [5000, 256],
  [200, 5000],
]) {
  const x = generated(rows, columns);
  writeFileSync(EXCHANGE, x.data);
  const peer = runPython('bench/shuffles.py', EXCHANGE, `${rows}`);
  const { ms } = await timed(() => parallelAnalysis(x, { scale: true }));
  printRow(`${rows} × ${columns}`, peer, ms, times(peer / ms));
}

printHeader(
  '20,000 × 256, k = 10',
  'Data',
  'controlLimits',
  'contributions',
  'transform',
  'transform, rotated',
);
const flat = generated(20_000, 256);
const pca = await PCA.fit(flat, { nComponents: 10 });
const rotated = rotate(pca);
const forms = {
  'Arrays of rows': toRows(flat.data, 256),
  Flat: flat,
  Tensor: tf.tensor(flat.data, flat.shape),
};
for (const [name, x] of Object.entries(forms)) {
  const calls = [
    () => controlLimits(pca, x),
    () => contributions(pca, x),
    () => pca.transform(x),
    () => rotated.transform(x),
  ];
  const found = [];
  for (const call of calls) found.push((await timed(() => tf.tidy(() => void call()), 500)).ms);
  printRow(name, ...found);
}
