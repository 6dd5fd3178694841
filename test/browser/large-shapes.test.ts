import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { expect, test } from 'vitest';
import { expectPromiseKept, owned } from '../support/expectations.js';
import { waves } from '../support/large-data.js';
import { withFlags } from './devices.js';

const precision = 'float32';

test('2.5 million × 4 is fitted and transformed as a tensor', async () => {
  const { data, shape, ...truth } = waves(2_500_000, 4, [9, 4, 1]);
  const x = owned(tf.tensor2d(data, shape));
  const pca = owned(await PCA.fit(x, { nComponents: 2, precision }));
  expectPromiseKept(pca, truth, precision);
  const found = await owned(pca.transform(x)).data();
  const expected = pca.transform({ data, shape }).data;
  expect(found.length).toBe(expected.length);
  expect(found.findIndex((value, i) => !(Math.abs(value - expected[i]) < 1e-5))).toBe(-1);
});

// Minutes on a software GPU.
test.runIf(import.meta.env.VITE_LONG_TESTS)(
  '300 × 200,000 is fitted as a tensor, in memory linear in the data',
  { timeout: 1_800_000 },
  async () => {
    await withFlags({});
    const { data, shape, ...truth } = waves(300, 200_000, [9e4, 4e4, 1e4]);
    const pca = await PCA.fit(owned(tf.tensor2d(data, shape)), { nComponents: 2, precision });
    expectPromiseKept(pca, truth, precision);
    const { numBytesAllocatedInGPU, numBytesInGPUAllocated } = tf.memory() as any;
    expect(numBytesAllocatedInGPU ?? numBytesInGPUAllocated).toBeLessThan(8 * data.byteLength);
  },
);

test.runIf(import.meta.env.VITE_LONG_TESTS && tf.getBackend() === 'webgpu')(
  'rows longer than a WebGPU dispatch are fitted',
  async () => {
    const columns = 2_200_003;
    // The rows are 0, 1 and 2 times (1, 2, 1, 2, …).
    const data = new Float32Array(3 * columns).map(
      (_, at) => Math.floor(at / columns) * (1 + ((at % columns) % 2)),
    );
    const pca = await PCA.fit(owned(tf.tensor2d(data, [3, columns])), { nComponents: 1, precision });
    expect(pca.explainedVariance[0] / (columns + 3 * Math.floor(columns / 2))).toBeCloseTo(1, 4);
  },
);
