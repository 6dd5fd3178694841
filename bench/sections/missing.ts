// Needs Rscript with pcaMethods, which is Debian's r-bioc-pcamethods.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import * as tf from '@tensorflow/tfjs-core';
import { PCA, Standardizer } from 'tfjs-pca';
import { hider, restorationError } from '../../test/support/holes.js';
import { useBackend } from '../backend.js';
import { loadData } from '../data-files.js';
import { printHeader, printRow, timed, times } from '../timing.js';
import { fashion, toRows } from '../workloads.js';

const HIDDEN = 0.2;
const FASHION_ROWS = 1500;
const EXCHANGE = '.cache/bench/holes.f64';

function completeTable(name: string) {
  if (name === 'Fashion-MNIST') return toRows(loadData(fashion(FASHION_ROWS)), 784);
  const [, ...lines] = readFileSync(`test/data/${name}.csv`, 'utf8').trim().split('\n');
  return lines.map((line) => line.split(',').slice(0, -1).map(Number));
}

/** Rows that end up empty are left out, since R refuses them. */
function withHoles(name: string) {
  const hide = hider(HIDDEN);
  const pairs = completeTable(name)
    .map((row) => [row, row.map(hide)])
    .filter(([, row]) => row.some(Number.isFinite));
  return { truth: pairs.map(([row]) => row), rows: pairs.map(([, row]) => row) };
}

function inR(rows: number[][], k: number, scale: boolean) {
  mkdirSync('.cache/bench', { recursive: true });
  writeFileSync(EXCHANGE, Float64Array.from(rows.flat()));
  const args = ['bench/ppca.R', EXCHANGE, rows.length, rows[0].length, k, scale ? 'uv' : 'none'];
  const ms = Number(execFileSync('Rscript', args.map(String), { encoding: 'utf8', stdio: 'pipe' }));
  return { ms, cells: new Float64Array(new Uint8Array(readFileSync(EXCHANGE)).buffer) };
}

await useBackend('tensorflow');
printHeader(
  `missing: 'estimate' with ${100 * HIDDEN}% hidden. A scaled fit's error is in standard deviations`,
  ...['Data', 'k', 'ppca', 'tfjs-pca', 'Speed-up', 'Steps', "ppca's RMS error", "tfjs-pca's"],
);
for (const [name, nComponents, scale] of [
  ['iris', 2, false],
  ['wine', 3, true],
  ['wine', 3, false],
  ['digits', 5, false],
  ['digits', 10, false],
  ['digits', 20, false],
  ['Fashion-MNIST', 10, false],
  ['Fashion-MNIST', 20, false],
] as const) {
  const { truth, rows } = withHoles(name);
  const peer = inR(rows, nComponents, scale);
  const own = await timed(() => PCA.fit(rows, { nComponents, scale, missing: 'estimate' }));
  const units = scale ? (await Standardizer.fit(truth)).scale : [1];
  const inUnits = (cells: ArrayLike<number>) =>
    Float64Array.from(cells, (value, at) => value / units[at % units.length]);
  const error = (cells: ArrayLike<number>) =>
    restorationError(inUnits(cells), rows.flat(), inUnits(truth.flat())).toPrecision(4);
  printRow(
    `${name}, ${rows.length} × ${rows[0].length}${scale ? ', scaled' : ''}`,
    nComponents,
    ...[peer.ms, own.ms, times(peer.ms / own.ms), own.result.info.iterations],
    ...[error(peer.cells), error(own.result.impute(rows).flat())],
  );
}

printHeader(
  `Incomplete rows of Fashion-MNIST, ${FASHION_ROWS} × 784, k = 10`,
  ...['missing', 'transform, arrays', 'impute, arrays', 'transform, tensor', 'impute, tensor'],
);
const { truth, rows } = withHoles('Fashion-MNIST');
const x = tf.tensor2d(rows);
for (const missing of ['mean', 'estimate'] as const) {
  // The time of a transform does not depend on what the model learnt from.
  const pca = await PCA.fit(truth, { nComponents: 10, missing });
  const calls = [
    () => pca.transform(rows),
    () => pca.impute(rows),
    () => tf.tidy(() => void pca.transform(x).dataSync()),
    () => tf.tidy(() => void pca.impute(x).dataSync()),
  ];
  const found = [];
  for (const call of calls) found.push((await timed<unknown>(call, 500)).ms);
  printRow(`'${missing}'`, ...found);
}
