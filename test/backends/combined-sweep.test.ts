// Matrices that combine traits. `test/rerun-case.ts` reruns a case from the mode and seed that a failure prints.
import * as tf from '@tensorflow/tfjs-core';
import { expect, test } from 'vitest';
import type { ModeName } from '../support/combined/modes.js';
import { outcomes, sweepCombined } from '../support/combined/run.js';
import { count, isGpu, isLong, timeout } from '../support/run-sweep.js';

const backend = tf.getBackend();
const isFast = backend === 'tensorflow' || backend === 'wasm';

async function expectNoBreach(mode: ModeName, wanted: number) {
  const result = await sweepCombined(mode, wanted);
  if (isLong) console.log(`${backend}, ${result.summary}`);
  expect(result.tally.breaches.join('\n')).toBe('');
  return result;
}

test.runIf(isFast)("'auto' keeps the promise where it takes float32", { timeout }, async () => {
  const wanted = isLong ? count : backend === 'wasm' ? 24 : 60;
  const { inFloat32 } = await expectNoBreach(`auto-${backend}` as ModeName, wanted);
  expect(inFloat32, 'cases in float32; too few mean that the shapes no longer suit the plan').toBe(wanted);
});

test("'float32' keeps the promise, or refuses", { timeout }, async () => {
  const wanted = isLong ? count : isGpu ? 6 : 90;
  const { inFloat32 } = await expectNoBreach(isFast ? 'float32' : isGpu ? 'gpu' : 'small', wanted);
  expect(inFloat32, 'cases that were not refused').toBeGreaterThanOrEqual(wanted / 3);
});

// Whitening with long runs of equal terms or at the limit of float64, a close pair of variances across the cut, and a rounded mean.
const FOUND = { wasm: [352, 1041, 200_953, 202_311], tensorflow: [2529, 4365, 5016, 5830, 6783, 20_242] };

test.runIf(isFast).each<number>(FOUND[backend] ?? [0])(
  'seed %i, which the long sweep found, keeps it',
  async (seed) => {
    const { ratios } = (await outcomes(`auto-${backend}` as ModeName, seed).next()).value!;
    expect(Object.entries(ratios!).filter(([, ratio]) => !(ratio <= 1))).toEqual([]);
  },
);

// One-hot rows of 5,000 classes, whose components have long runs of equal entries.
test.runIf(isFast).each([660, 662])("seed %i keeps wide data's components orthogonal", async (seed) => {
  const { ratios } = (await outcomes('float32', seed).next()).value!;
  expect(ratios!.orthogonality).toBeLessThanOrEqual(1);
});
