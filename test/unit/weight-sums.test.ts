import { IncrementalPCA, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { expectClose, expectFailure } from '../support/expectations.js';
import { randomRows, tabulate } from '../support/planted.js';
import { batchesOf, streamOf } from '../support/streams.js';

const rows = randomRows(1000, 3);
const equal = (total: number) => tabulate(1000, () => total / 1000);

function float32Softmax(logits: number[]) {
  const powers = Float32Array.from(logits, Math.exp);
  const total = powers.reduce((sum, power) => Math.fround(sum + power));
  return powers.map((power) => power / total);
}

describe.each([
  ['PCA', (options) => PCA.fit(rows, options)],
  ['Standardizer', (options) => Standardizer.fit(rows, options)],
  ['Whitener', (options) => Whitener.fit(rows, options)],
  ['a stream', (options) => PCA.fit(streamOf(batchesOf(rows, 64)), options)],
  [
    'IncrementalPCA',
    async ({ weights, ddof }) => (await new IncrementalPCA({ ddof }).partialFit(rows, { weights })).toPCA(),
  ],
] as [string, (options: any) => Promise<any>][])('%s', (_, fit) => {
  test('refuses weights that exceed ddof only by rounding', async () => {
    const softmaxes = randomRows(6, 1000).map(float32Softmax);
    for (const weights of [equal(1), Float32Array.from(equal(1)), equal(1).map(Math.fround), ...softmaxes]) {
      await expectFailure(() => fit({ weights }), 'INVALID_OPTION', 'ddof: 0');
      expectClose((await fit({ weights, ddof: 0 })).nSamples, 1, 1e-5);
    }
    await expectFailure(
      () => fit({ weights: Float32Array.from(equal(2)), ddof: 2 }),
      'INVALID_OPTION',
      'ddof: 0',
    );
  });

  test('takes a small true excess, and tiny weights with ddof: 0', async () => {
    expectClose((await fit({ weights: equal(1.001) })).nSamples, 1.001, 1e-12);
    expectClose((await fit({ weights: equal(1e-20), ddof: 0 })).nSamples, 1e-20, 0, 1e-12);
  });
});

test('says why a sum above ddof is too small', async () => {
  await expect(PCA.fit(rows, { weights: equal(1) })).rejects.toThrow(
    '1.0000000000000007 in all, which must exceed ddof (1) by more than 0.01%',
  );
});
