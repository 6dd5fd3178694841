// On recent NVIDIA cards TensorFlow rounds the operands of a product to 10 bits (TF32). This imitates it on the CPU.
// A backend's precision is measured at its first use, so the kernel is replaced before any fit, in a file of its own.
import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { expectClose } from '../support/expectations.js';
import { expectRightFit, lowRank } from '../support/hard-samples.js';
import { noise } from '../support/large-data.js';

/** Rounds away the last 13 of float32's 23 bits of mantissa. */
function toTf32(values: Float32Array) {
  const bits = new Uint32Array(values.slice().buffer);
  for (let i = 0; i < bits.length; i++) bits[i] = (bits[i] + 0x1000) & ~0x1fff;
  return new Float32Array(bits.buffer);
}

function replaceKernel(config: tf.KernelConfig) {
  tf.unregisterKernel(config.kernelName, config.backendName);
  tf.registerKernel(config);
}

function withRoundedOperands(config: tf.KernelConfig): tf.KernelConfig {
  const kernelFunc: tf.KernelFunc = ({ inputs, backend, attrs }) => {
    const [a, b] = [inputs.a!, inputs.b!].map(({ dataId, shape }) =>
      tf.tensor(toTf32((backend as tf.KernelBackend).readSync(dataId) as Float32Array), shape),
    );
    try {
      return config.kernelFunc({ inputs: { ...inputs, a, b }, backend, attrs });
    } finally {
      tf.dispose([a, b]);
    }
  };
  return { ...config, kernelFunc };
}

describe.runIf(tf.getBackend() === 'tensorflow')('where products round their operands to 10 bits', () => {
  // tfjs-node's _FusedMatMul calls this kernel too.
  const original = tf.getKernel('BatchMatMul', 'tensorflow');
  beforeAll(() => replaceKernel(withRoundedOperands(original)));
  afterAll(() => replaceKernel(original));

  test('the imitation rounds plain and fused products', () => {
    tf.tidy(() => {
      const [a, b] = [tf.tensor2d([[1 + 2 ** -10 + 2 ** -12]]), tf.tensor2d([[1]])];
      expect(tf.matMul(a, b).dataSync()[0]).toBe(1 + 2 ** -10);
      expect(tf.fused.matMul({ a, b }).dataSync()[0]).toBe(1 + 2 ** -10);
    });
  });

  describe.each(['auto', 'float32'] as const)("'%s' gives no wrong model", (precision) => {
    test.each([
      [20_000, 64, 0, 64, 'tensor'],
      [20_000, 64, 1e-2, 64, 'tensor'],
      [40_000, 64, 1e-2, 20, 'flat'],
      [40_000, 128, 1e-2, 20, 'batches'],
      [200, 4000, 1e-2, 20, 'flat'],
      [1500, 700, 1e-1, 14, 'tensor'],
    ] as const)(
      'of %i × %i, of rank 12 with noise of %d, k = %i, as %s',
      async (n, d, size, nComponents, kind) => {
        await expectRightFit(lowRank([n, d], 12, size, Float32Array), { nComponents, precision }, kind);
      },
    );
  });

  test("whitened rows have identity covariance under 'auto'", async () => {
    await expectRightFit(lowRank([40_000, 64], 12, 0.1, Float32Array), { whiten: true });
  });

  test('large plain data is transformed as accurately as a single row', async () => {
    const x = noise(40_000, 64);
    // A model that says it was fitted in float32, as one from another machine may, allows the backend to multiply.
    const saved = (await PCA.fit(x, { nComponents: 32, precision: 'float64' })).toJSON() as any;
    const info = { ...saved.info, backend: 'tensorflow', precision: 'float32' };
    const rowOf = (values, i: number, width: number) => values.subarray(i * width, (i + 1) * width);
    for (const pca of [await PCA.fit(x, { nComponents: 32 }), PCA.fromJSON({ ...saved, info })]) {
      const scores = pca.transform(x);
      const restored = pca.inverseTransform(scores);
      for (const i of [0, 20_000, 39_999]) {
        expectClose(rowOf(scores.data, i, 32), pca.transform(rowOf(x.data, i, 64)), 1e-5);
        expectClose(rowOf(restored.data, i, 64), pca.inverseTransform(rowOf(scores.data, i, 32)), 1e-5);
      }
      pca.dispose();
    }
  });
});
