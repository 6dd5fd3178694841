import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { expect, test } from 'vitest';
import { disposeTensor } from '../../src/engine/device.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { planted, toFloat32 } from '../support/planted.js';

const backend = tf.getBackend();
const rows = toFloat32(planted(40, 4, [9, 4, 1, 1e-9]).rows);

/** As docs/backends.md tells users to. */
async function restart() {
  const factory = tf.findBackendFactory(backend);
  tf.removeBackend(backend);
  tf.registerBackend(backend, factory);
  expect(await tf.setBackend(backend)).toBe(true);
}

/** Fills the model's caches, and leaves no other tensor. */
const use = (pca: PCA) =>
  tf.tidy(() => {
    const x = tf.tensor2d(rows);
    pca.inverseTransform(pca.transform(x));
    pca.reconstructionError(x);
  });

function counts() {
  const { numTensors, numDataBuffers, numBytes } = tf.memory();
  return { numTensors, numDataBuffers, numBytes };
}

test.each([false, true])('a model works after each restart (whiten: %s)', async (whiten) => {
  const pca = owned(await PCA.fit(rows, { whiten }));
  use(pca);
  const before = counts();
  for (let i = 0; i < 2; i++) {
    await restart();
    use(pca);
    expect(counts()).toEqual(before);
  }
  expectClose(await read(pca.transform(tensorOf(rows))), pca.transform(rows), 1e-4);
});

test('a model that is disposed of after a restart frees only what was its own', async () => {
  const pca = await PCA.fit(rows);
  const before = counts();
  use(pca);
  await restart();
  const other = tf.tidy(() => tf.mul(tf.tensor2d(rows), 1));
  pca.dispose();
  tf.tidy(() => void tf.neg(tf.ones(other.shape)));
  expect(await other.array()).toEqual(rows);
  other.dispose();
  expect(counts()).toEqual(before);
});

// The other backends' tensors are ordinary memory, and outlive them.
test.runIf(backend.startsWith('w'))('a restart during a fit fails it, and leaves no tensor', async () => {
  let restarted: Promise<void> | undefined;
  const onProgress = ({ phase }) => void (phase === 'solve' && (restarted ??= restart()));
  const options = { nComponents: 2, solver: 'qr', precision: 'float32', onProgress } as const;
  await expectFailure(() => PCA.fit(rows, options), 'BACKEND_FAILURE', 'removed');
  await restarted;
});

test.runIf(backend.startsWith('w'))('a tensor from before a restart is refused', async () => {
  const pca = owned(await PCA.fit(rows));
  const x = tf.tidy(() => tf.mul<tf.Tensor2D>(tf.tensor2d(rows), 1));
  await restart();
  await expectFailure(() => pca.transform(x), 'BACKEND_FAILURE', 'make the tensors again');
  await expectFailure(() => PCA.fit(x), 'BACKEND_FAILURE', 'make the tensors again');
  disposeTensor(x);
});
