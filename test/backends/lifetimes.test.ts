import * as tf from '@tensorflow/tfjs';
import { IncrementalPCA, kabsch, linalg, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  expectClose,
  expectFailure,
  expectPromiseKept,
  owned,
  read,
  tensorOf,
} from '../support/expectations.js';
import { planted } from '../support/planted.js';

const precision = 'float32';
const data = planted(40, 4, [9, 4, 1, 0.5]);
const { rows } = data;
const backend = tf.getBackend();

function restoreBackendAfterwards() {
  onTestFinished(async () => void (await tf.setBackend(backend)));
}

test('concurrent fits keep apart, also when one fails and one is aborted', async () => {
  const sets = [1, 2, 3].map((seed) => planted(40, 4, [9 * seed, 4, 1, 0.5], seed));
  const solvers = ['eig', 'svd', 'qr'] as const;
  const stop = new AbortController();
  const fits = sets.map((set, i) =>
    PCA.fit(tensorOf(set.rows), { nComponents: 2, solver: solvers[i], precision }),
  );
  const broken = rows.map((row, i) => (i === 30 ? [1, NaN, 1, 1] : row));
  await Promise.all([
    expectFailure(() => PCA.fit(tensorOf(broken), { precision }), 'NON_FINITE', 'column 1'),
    expectFailure(
      () => PCA.fit(tensorOf(rows), { precision, signal: stop.signal, onProgress: () => stop.abort() }),
      'ABORTED',
    ),
    ...fits.map(async (fit, i) => expectPromiseKept(await fit, sets[i], precision)),
  ]);
});

test('a model first used inside tf.tidy works after it, and caches only once', async () => {
  const pca = owned(await PCA.fit(rows));
  const x = tensorOf(rows);
  tf.tidy(() => void pca.inverseTransform(pca.transform(x)));
  const cached = tf.memory().numTensors;
  const restored = tf.tidy(() => pca.inverseTransform(pca.transform(x)));
  expect(tf.memory().numTensors).toBe(cached + 1);
  expectClose(await read(restored), rows, 1e-5);
});

test('dispose frees the cache, may be repeated, and leaves the model usable', async () => {
  const pca = owned(await PCA.fit(rows));
  const x = tensorOf(rows);
  const before = tf.memory().numTensors;
  const first = pca.transform(x);
  pca.dispose();
  pca.dispose();
  expect(tf.memory().numTensors).toBe(before + 1);
  expect(await read(pca.transform(x))).toEqual(await read(first));
});

test('a model follows tf.setBackend, there and back', async () => {
  const pca = owned(await PCA.fit(tensorOf(rows), { precision }));
  restoreBackendAfterwards();
  for (const name of [backend, 'cpu', backend]) {
    await tf.setBackend(name);
    // A new tensor each time: tfjs moves one off WebGPU through a canvas, which a software GPU does not survive.
    expectClose(await read(pca.transform(tensorOf(rows))), pca.transform(rows), 1e-5);
  }
});

test.runIf(backend !== 'cpu')('a change of backend during a fit is refused', async () => {
  restoreBackendAfterwards();
  const onProgress = () => void tf.setBackend('cpu');
  await expectFailure(() => PCA.fit(tensorOf(rows), { precision, onProgress }), 'BACKEND_FAILURE', 'changed');
});

describe.each(['float32', 'float64'] as const)('in %s', (precision) => {
  const calls: Record<string, (x: tf.Tensor2D) => Promise<unknown>> = {
    'PCA.fit': async (x) => (await PCA.fit(x, { precision })).explainedVariance,
    'PCA.fitTransform': async (x) => read((await PCA.fitTransform(x, { precision })).scores),
    'Standardizer.fit': async (x) => (await Standardizer.fit(x, { precision })).scale,
    'Whitener.fit': async (x) => (await Whitener.fit(x, { precision })).transform(rows),
    kabsch: async (x) =>
      (
        await kabsch(
          x,
          rows.map(([a, b, c, d]) => [b, -a, c, d]),
          { precision },
        )
      ).rotation,
    'linalg.svd': (x) => linalg.svd(x, { precision }).then(({ u, s, v }) => (tf.dispose([u, v]), read(s))),
    async partialFit(x) {
      const stream = new IncrementalPCA({ precision });
      await stream.partialFit(x);
      return (await stream.toPCA()).explainedVariance;
    },
  };

  test.each(Object.entries(calls))(
    '%s outlives the tidy that made its input, and refuses it afterwards',
    async (_, call) => {
      let x!: tf.Tensor2D;
      let pending!: Promise<unknown>;
      tf.tidy(() => void (pending = call((x = tf.mul(tf.tensor2d(rows), 1)))));
      expect(x.isDisposed).toBe(true);
      expectClose(await pending, await call(tensorOf(rows)), 1e-4);
      await expectFailure(() => call(x), 'DISPOSED');
    },
  );

  test('a variable that is assigned during a fit counts as it was', async () => {
    const x = owned(tf.variable(tensorOf(rows)));
    const pending = PCA.fit(x, { precision });
    x.assign(owned(tf.zerosLike(x)));
    expectClose((await pending).explainedVariance, data.variances, 0, 1e-4);
  });
});

test('transform refuses a disposed tensor', async () => {
  const pca = await PCA.fit(rows);
  const x = tf.tensor2d(rows);
  x.dispose();
  await expectFailure(() => pca.transform(x), 'DISPOSED');
});

// A software GPU takes tens of milliseconds for each, so there the full count runs only on request.
const fits = backend.startsWith('web') && !import.meta.env.VITE_LONG_TESTS ? 30 : 1000;

test(`${fits} fits leave the count of tensors and the backend's memory as they were`, async () => {
  const x = tensorOf(rows);
  const round = async () => {
    const pca = await PCA.fit(x, { nComponents: 2, precision });
    const scores = pca.transform(x);
    await scores.data();
    tf.dispose(scores);
    pca.dispose();
  };
  const usage = () => ({
    ...tf.memory(),
    dataIds: tf.backend().numDataIds(),
    wasmHeap: (tf.backend() as any).wasm?.HEAPU8.length,
  });
  for (let i = 0; i < 5; i++) await round();
  const before = usage();
  for (let i = 0; i < fits; i++) await round();
  expect(usage()).toEqual(before);
});
