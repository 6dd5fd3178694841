import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { afterEach, expect, test, vi } from 'vitest';
import { expectFailure, expectPromiseKept, owned, tensorOf } from '../support/expectations.js';
import { planted } from '../support/planted.js';
import { slowMachine } from '../support/turns.js';
import { backend, isWebGl, prepareLoss } from './devices.js';

const { rows, ...truth } = planted(48, 8, [9, 4, 1]);
const options = { nComponents: 3, precision: 'float32' } as const;

/** A tensor with no copy on the host. */
const onGpu = () => owned(tf.mul<tf.Tensor2D>(tensorOf(rows), 1));
const hideTab = () => vi.spyOn(document, 'hidden', 'get').mockReturnValue(true);

afterEach(() => void vi.restoreAllMocks());

test('a fit in a hidden tab waits for no timer', async () => {
  hideTab();
  slowMachine();
  const timers = vi.spyOn(globalThis, 'setTimeout');
  const pca = owned(await PCA.fit(onGpu(), options));
  expect(timers).not.toHaveBeenCalled();
  expect(pca.info).toMatchObject({ backend, precision: 'float32' });
  expectPromiseKept(pca, truth);
});

test.each([false, true])('only a hidden tab on WebGL blocks to read (hidden: %s)', async (isHidden) => {
  if (isHidden) hideTab();
  const blockingReads = vi.spyOn(tf.backend(), 'readSync');
  owned(await PCA.fit(onGpu(), options));
  expect(blockingReads.mock.calls.length > 0).toBe(isHidden && isWebGl);
});

test.runIf(isWebGl)('a context that is lost during a blocking read fails the fit', async () => {
  hideTab();
  const { lose } = prepareLoss();
  const source = tf.backend();
  const { readSync } = source;
  source.readSync = (id) => (void lose(), readSync.call(source, id));
  await expectFailure(
    () => PCA.fit(onGpu(), { precision: 'float64' }),
    'BACKEND_FAILURE',
    /context was lost/,
  );
});
