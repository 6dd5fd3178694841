import * as tf from '@tensorflow/tfjs-core';
import { chain, IncrementalPCA, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { expectClose, owned, tensorOf } from '../support/expectations.js';
import { waves } from '../support/large-data.js';
import { randomRows } from '../support/planted.js';
import { countReads } from '../support/readbacks.js';

const precision = 'float32';

describe.each([
  ['tall', 16_384, 16],
  ['wide', 256, 4096],
])('a float32 fit of a %s tensor reads back only a small share of it', (shape, rows, columns) => {
  const { data, variances } = waves(rows, columns, [9, 4, 1]);
  const input = () => owned(tf.tensor2d(data, [rows, columns]));
  const expectFewReads = (sizes: number[]) => {
    expect(sizes.length).toBeGreaterThan(0);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(data.length / 8);
    expect(sizes.reduce((total, size) => total + size)).toBeLessThan(data.length / 2);
  };

  test.each(['eig', 'svd', 'qr'] as const)('with %s', async (solver) => {
    const x = input();
    const reads = countReads();
    const { model, scores } = await PCA.fitTransform(x, { nComponents: 2, solver, precision });
    scores.dispose();
    expect(model.info).toMatchObject({ solver, precision, backend: tf.getBackend() });
    expectClose(model.explainedVariance, variances.slice(0, 2), 0, 1e-4);
    expectFewReads(reads);
  });

  test('to standardize', async () => {
    const x = input();
    const reads = countReads();
    expectClose((await Standardizer.fit(x, { precision })).mean.slice(0, 2), [1, 1], 1e-5);
    expectFewReads(reads);
  });

  test.runIf(shape === 'tall')('as a batch', async () => {
    const x = input();
    const reads = countReads();
    const stream = new IncrementalPCA({ nComponents: 2, precision });
    await stream.partialFit(x);
    expectClose((await stream.toPCA()).explainedVariance, variances.slice(0, 2), 0, 1e-4);
    expectFewReads(reads);
  });
});

test('no map of a tensor reads anything back, the first time included', async () => {
  const rows = randomRows(20, 6).map((row) => row.map((value) => value + 50));
  const pca = await PCA.fit(rows, { nComponents: 2, whiten: true });
  const standardizer = await Standardizer.fit(rows);
  const transforms = [pca, standardizer, await Whitener.fit(rows), chain(standardizer, pca)].map(owned);
  const x = owned(tf.reshape(tensorOf(rows), [4, 5, 6]));
  const reads = countReads();
  for (const transform of transforms) {
    const restored = tf.tidy(() => transform.inverseTransform(transform.transform(x)));
    expect(owned(restored).shape).toEqual(x.shape);
  }
  for (const score of [pca.logLikelihood(x), pca.reconstructionError(x), pca.hotellingT2(x)]) {
    expect(owned(score).shape).toEqual([4, 5]);
  }
  expect(reads).toEqual([]);

  await x.data();
  expect(reads, 'the count does see a read').toEqual([x.size]);
});
