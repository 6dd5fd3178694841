import { execFileSync } from 'node:child_process';
import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { tensorFor, useBackend } from '../backend.js';
import { extraPeak } from '../peak-memory.js';
import { printHeader, printRow } from '../timing.js';
import { nameOf, synthetic, TOP_K } from '../workloads.js';

const WORKLOADS = [...TOP_K.slice(0, 4), synthetic(10_000_000, 32, 8), synthetic(200_000, 1536, 2)];
const [backend, index] = process.argv.slice(2);

if (!backend) {
  printHeader(
    'Extra peak memory of a first fit, in MiB',
    'Data',
    'Backend',
    'Its size',
    'Extra',
    'Share',
    'Time',
  );
  // A fresh process each, or freed memory from one fit would hide the next one's.
  for (const [name, count] of [
    ['tensorflow', 6],
    ['wasm', 4],
  ] as const) {
    for (let i = 0; i < count; i++)
      execFileSync(process.execPath, [...process.execArgv, process.argv[1], name, String(i)], {
        stdio: 'inherit',
      });
  }
} else {
  await useBackend(backend as 'tensorflow' | 'wasm');
  const workload = WORKLOADS[Number(index)];
  await PCA.fit(tf.randomNormal([3000, 200]), { nComponents: 5 });
  const x = tensorFor(workload);
  const { ms, extra } = await extraPeak(() => PCA.fit(x, { nComponents: workload.k }));
  const size = x.size / 2 ** 18;
  printRow(nameOf(workload), backend, size, extra, `${((100 * extra) / size).toFixed(0)}%`, ms);
}
