import * as tf from '@tensorflow/tfjs-core';
import { expect, inject } from 'vitest';
import { runCase, type sweepCase } from './sweep.js';
import { Tally } from './tally.js';

export const isGpu = tf.getBackend().startsWith('web');
export const isLong = inject('sweepCases') !== undefined;
export const count = inject('sweepCases') ?? (isGpu ? 30 : 300);

/** For a whole sweep, in milliseconds. Each case has a time-out of its own too. */
export const timeout = 600_000 + count * (isGpu ? 10_000 : 1000);

const MOST_REFUSED = 0.01;

export async function sweep(cases: ReturnType<typeof sweepCase>[], fit?: Parameters<typeof runCase>[1]) {
  const tally = new Tally();
  for (const item of cases) {
    const ratios = await runCase(item, fit).catch((error) => ({ [String(error)]: Infinity }));
    tally.add(ratios, item.options.precision, JSON.stringify(item));
  }
  if (isLong) console.log(`${tf.getBackend()}: ${tally}`);
  expect(tally.breaches).toEqual([]);
  expect(tally.refused).toBeLessThanOrEqual(Math.ceil(MOST_REFUSED * cases.length));
}
