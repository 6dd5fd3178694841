// Reruns a case of the combined sweep, or `count` of them from that seed on:
//   npx tsx test/rerun-case.ts <backend> <mode> <seed> [count]
import * as tf from '@tensorflow/tfjs';
import { type ModeName, MODES } from './support/combined/modes.js';
import { outcomes, sweepCombined } from './support/combined/run.js';

const [backend, mode, seed, count] = process.argv.slice(2) as [string, ModeName, string, string?];
if (!(mode in MODES) || !(Number(seed) >= 0)) {
  throw new Error(
    `Give a backend (tensorflow, wasm, webgpu or cpu), a mode (${Object.keys(MODES).join(', ')}) and a seed.`,
  );
}
if (backend === 'wasm') await import('@tensorflow/tfjs-backend-wasm');
if (backend === 'webgpu') await (await import('./setup/dawn.js')).useDawn();
if (backend === 'tensorflow') {
  await import('@tensorflow/tfjs-node');
  await (await import('tfjs-pca/node')).useFastestBackend();
}
if (!(await tf.setBackend(backend))) throw new Error(`The ${backend} backend did not start.`);

if (count) {
  const { tally, summary } = await sweepCombined(mode, Number(count), Number(seed));
  console.log([...tally.breaches, summary].join('\n'));
} else {
  const { description, ratios } = (await outcomes(mode, Number(seed)).next()).value!;
  console.log(description, ratios ?? 'Refused with PRECISION_LOSS');
}
// Dawn keeps the process alive while a device exists.
if (backend === 'webgpu') process.exit();
