import '@tensorflow/tfjs-backend-cpu';
import '@tensorflow/tfjs-backend-webgl';
import '@tensorflow/tfjs-backend-webgpu';
import * as tf from '@tensorflow/tfjs-core';
import { powerLaw, synthetic, TOP_K } from '../workloads.js';
import { runSuite } from './suite.js';

const SMALL = [
  synthetic(6000, 392, 25),
  synthetic(4000, 768, 2),
  synthetic(200_000, 32, 8),
  synthetic(250, 6000, 12),
];
const buttons = [...document.querySelectorAll('button')];
console.log = (line: string) => document.querySelector('#output')!.append(`${line}\n`);

for (const button of buttons) {
  button.onclick = async () => {
    for (const each of buttons) each.disabled = true;
    try {
      if (!(await tf.setBackend(button.value))) throw new Error(`${button.value} did not start.`);
      const isSmall = document.querySelector<HTMLInputElement>('#small')!.checked;
      // The page has no Fashion-MNIST, so it takes synthetic data of that shape.
      const workloads = isSmall ? SMALL : TOP_K.map(({ rows, columns, k }) => synthetic(rows, columns, k));
      await runSuite(workloads, { load: ({ rows, columns }) => powerLaw(rows, columns) });
      console.log('Done.');
    } catch (error) {
      console.log(String(error));
    }
    for (const each of buttons) each.disabled = false;
  };
}
