import * as tf from '@tensorflow/tfjs-core';
import { expect, inject } from 'vitest';
import { runCase, type sweepCase } from './sweep.js';

export const isGpu = tf.getBackend().startsWith('web');
export const isLong = inject('sweepCases') !== undefined;
export const count = inject('sweepCases') ?? (isGpu ? 30 : 300);

export async function sweep(cases: ReturnType<typeof sweepCase>[]) {
  const worst = {};
  const failures = [];
  let refused = 0;
  for (const item of cases) {
    const ratios = await runCase(item).catch((error) => ({ [String(error)]: Infinity }));
    if (!ratios) refused++;
    for (const [name, ratio] of Object.entries(ratios ?? {})) {
      const key = `${item.options.precision} ${name}`;
      worst[key] = Math.max(worst[key] ?? 0, ratio);
      if (!(ratio <= 1)) failures.push(`${name} ${ratio}: ${JSON.stringify(item)}`);
    }
  }
  if (isLong)
    console.log(
      `${tf.getBackend()}: ${cases.length} cases, ${refused} refused`,
      JSON.stringify(worst, Object.keys(worst).sort()),
    );
  expect(failures).toEqual([]);
  expect(refused).toBeLessThan(1 + 0.05 * cases.length);
}
