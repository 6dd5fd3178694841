import * as tf from '@tensorflow/tfjs';
import '@tensorflow/tfjs-backend-wasm';
import { PCA, Whitener } from 'tfjs-pca';
import { expect, test } from 'vitest';
import { expectClose, expectFailure, expectPromiseKept } from '../support/expectations.js';
import { planted, tabulate, uniform } from '../support/planted.js';
import { batchesOf, covarianceOf, identity, streamOf } from '../support/streams.js';

await tf.setBackend('wasm');

// Wider than any summary, and too many numbers to be simply held.
const truth = planted(
  240,
  9000,
  tabulate(30, (i) => 0.6 ** i),
);
const batches = batchesOf(truth.rows, 32);

/** A dataset that is told which pass it is on. */
function inPasses(elements: (pass: number) => unknown[]) {
  const counter = { passes: 0 };
  const dataset = tf.data.generator(() => elements(counter.passes++).values() as Iterator<any>);
  return Object.assign(dataset, { counter });
}

test.each(['auto', 'float32', 'float64'] as const)(
  "is fitted in several passes with '%s'",
  async (precision) => {
    const dataset = inPasses(() => batches);
    const fractions: number[] = [];
    const pca = await PCA.fit(dataset, {
      nComponents: 4,
      precision,
      onProgress: ({ fraction }) => fractions.push(fraction),
    });
    expectPromiseKept(pca, truth, precision);
    // Packing each block again on every pass makes wasm the slower of the two.
    expect(pca.info).toMatchObject({ solver: 'qr', precision: precision === 'auto' ? 'float64' : precision });
    expect(dataset.counter.passes).toBeGreaterThan(2);
    expect(fractions).toEqual([...fractions].sort((a, b) => a - b));
    expect(tf.memory().numTensors).toBe(0);
  },
);

test('may come as tensors, in a new order on each pass', async () => {
  const stored = batches.map((batch) => Float32Array.from(batch.flat()));
  const dataset = tf.data
    .array([...stored.keys()])
    .shuffle(8, 'seed')
    .map((i) => tf.tensor2d(stored[i], [batches[i].length, 9000]));
  const pca = await PCA.fit(dataset, { nComponents: 0.9 });
  expect(pca.nComponents).toBe(5);
  expectPromiseKept(pca, truth);
  expect(tf.memory().numTensors).toBe(0);
});

test('is read only twice for a share, which may take most of the components', async () => {
  const dataset = inPasses(() => batches);
  expect((await PCA.fit(dataset, { nComponents: 0.9999 })).nComponents).toBe(19);
  expect(dataset.counter.passes).toBe(2);
});

test('takes weights and scaling', async () => {
  const options = { nComponents: 3, scale: true, weights: tabulate(240, (i) => (i < 20 ? 0 : i % 3)) };
  const pca = await PCA.fit(
    inPasses(() => batches),
    options,
  );
  expect((await pca.validate(truth.rows, { weights: options.weights })).ok).toBe(true);
});

test('is held in memory where every component is needed anyway', async () => {
  for (const solver of ['eig', 'svd'] as const)
    expectPromiseKept(
      await PCA.fit(
        inPasses(() => batches),
        { nComponents: 4, solver },
      ),
      truth,
    );
  const whitener = await Whitener.fit(
    inPasses(() => batches),
    { method: 'pca' },
  );
  expectClose(covarianceOf(whitener.transform(truth.rows)), identity(30), 1e-3);
});

test('is refused from a source that can be read only once', async () => {
  await expectFailure(() => PCA.fit(streamOf(batches), { nComponents: 4 }), 'TOO_LARGE', 'tf.data.Dataset');
});

const noise = uniform(1);
test.each([
  ['ends for good', (pass) => (pass > 0 ? [] : batches), '240 rows at first and 0 later'],
  ['grows', (pass) => [...batches, ...batches.slice(0, pass)], 'more later'],
  ['narrows', (pass) => (pass > 0 ? [[1, 2]] : batches), '9000 columns at first and 2 later'],
  [
    'adds fresh noise',
    () => truth.rows.map((row) => row.map((value) => value + 1e-3 * noise())),
    'other values',
  ],
])('is refused from a dataset that %s', async (_, elements, message) => {
  await expectFailure(() => PCA.fit(inPasses(elements), { nComponents: 4 }), 'INVALID_INPUT', message);
  expect(tf.memory().numTensors).toBe(0);
});

test('names a bad value, and stops at an abort in a later pass', async () => {
  const bad = truth.rows.map((row, i) => (i === 200 ? row.map((value, j) => (j === 77 ? NaN : value)) : row));
  await expectFailure(
    () =>
      PCA.fit(
        inPasses(() => bad),
        { nComponents: 4 },
      ),
    'NON_FINITE',
    'row 200, column 77',
  );
  const controller = new AbortController();
  const dataset = inPasses((pass) => (pass === 2 && controller.abort(), batches));
  await expectFailure(() => PCA.fit(dataset, { nComponents: 4, signal: controller.signal }), 'ABORTED');
  expect([dataset.counter.passes, tf.memory().numTensors]).toEqual([3, 0]);
});
