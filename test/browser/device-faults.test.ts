import * as tf from '@tensorflow/tfjs';
import { linalg, PCA, type Progress, Standardizer } from 'tfjs-pca';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  expectClose,
  expectFailure,
  expectPromiseKept,
  owned,
  read,
  tensorOf,
} from '../support/expectations.js';
import { planted } from '../support/planted.js';
import { context, device, isWebGl, prepareLoss, restartBackend } from './devices.js';

const precision = 'float32';
const { rows, ...truth } = planted(48, 8, [9, 4, 1]);
const LOST = /(context|device) was lost/;

/** A tensor with no copy on the host. */
const onGpu = () => owned(tf.mul<tf.Tensor2D>(tensorOf(rows), 1));

/** An `onProgress` that acts once, at the first report in this phase. */
function once(phase: string, act: () => unknown) {
  let isDone = false;
  return (progress: Progress) => {
    if (isDone || progress.phase !== phase) return;
    isDone = true;
    act();
  };
}

describe('a lost device', () => {
  test.each(['measure', 'solve'])('fails a fit that is in the phase %s', async (phase) => {
    const onProgress = once(phase, prepareLoss().lose);
    const options = { solver: 'qr', nComponents: 2, precision, onProgress } as const;
    await expectFailure(() => PCA.fit(onGpu(), options), 'BACKEND_FAILURE', LOST);
  });

  test.each(['float32', 'float64'] as const)(
    'fails a %s fit that is waiting for a read',
    async (precision) => {
      const { lose } = prepareLoss();
      const source = tf.backend();
      const { read } = source;
      source.read = (id) => {
        const pending = read.call(source, id);
        void lose();
        return pending;
      };
      await expectFailure(() => PCA.fit(onGpu(), { precision }), 'BACKEND_FAILURE', LOST);
    },
  );

  test('fails every later call that needs it, and spares plain arrays in float64', async () => {
    const { lose } = prepareLoss();
    const x = onGpu();
    const pca = owned(await PCA.fit(x, { nComponents: 3, precision }));
    await lose();
    await expectFailure(() => PCA.fit(x), 'BACKEND_FAILURE', LOST);
    await expectFailure(() => pca.transform(x), 'BACKEND_FAILURE', LOST);
    await expectFailure(() => pca.validate(x), 'BACKEND_FAILURE', LOST);
    await expectFailure(() => PCA.fit(rows, { precision }), 'BACKEND_FAILURE', LOST);
    await expectFailure(() => Standardizer.fit(x), 'BACKEND_FAILURE', LOST);
    await expectFailure(() => linalg.svd(x), 'BACKEND_FAILURE', LOST);
    expect((await pca.validate(rows)).ok).toBe(true);
  });

  test('takes its tensors with it, whichever backend is active afterwards', async () => {
    const { lose } = prepareLoss();
    const x = onGpu();
    const pca = await PCA.fit(x, { nComponents: 3, precision });
    await lose();
    await tf.setBackend('cpu');
    await expectFailure(() => pca.transform(x), 'BACKEND_FAILURE', LOST);
    await expectFailure(() => PCA.fit(x), 'BACKEND_FAILURE', LOST);
  });

  test('leaves a model that works once the backend is restarted', async () => {
    const { lose } = prepareLoss();
    const pca = owned(await PCA.fit(rows, { nComponents: 3, precision }));
    const before = await read(pca.transform(tensorOf(rows)));
    await lose();
    await restartBackend();
    expectClose(await read(pca.transform(tensorOf(rows))), before, 1e-6);
    expectPromiseKept(await PCA.fit(onGpu(), { nComponents: 3, precision }), truth, precision);
  });

  test.runIf(isWebGl).each([true, false])(
    'stays lost when the browser restores it (used before: %s)',
    async (used) => {
      const { lose, restore } = prepareLoss();
      const x = onGpu();
      if (used) await PCA.fit(x, { nComponents: 3, precision });
      await lose();
      await restore();
      expect(context().isContextLost()).toBe(false);
      await expectFailure(() => PCA.fit(x), 'BACKEND_FAILURE', LOST);
    },
  );
});

describe.skipIf(isWebGl)('a WebGPU error', () => {
  /** Makes the next buffer that tfjs asks for really fail, by asking the device for this size instead. */
  function spoilNextBuffer(size: number, isTarget = (descriptor) => !descriptor.mappedAtCreation) {
    const gpu = device();
    // A failed buffer stays in the backend's pool.
    onTestFinished(restartBackend);
    gpu.createBuffer = (descriptor) => {
      const create = (changes) =>
        Object.getPrototypeOf(gpu).createBuffer.call(gpu, { ...descriptor, ...changes });
      if (!isTarget(descriptor)) return create({});
      delete gpu.createBuffer;
      return Object.defineProperty(create({ size }), 'size', { value: descriptor.size });
    };
  }

  test.each(['auto', 'float32'] as const)('from the input fails a fit under %s', async (precision) => {
    await restartBackend();
    spoilNextBuffer(2 * device().limits.maxBufferSize);
    const x = onGpu();
    await expectFailure(() => PCA.fit(x, { precision }), 'BACKEND_FAILURE', /buffer/i);
  });

  test.each(['measure', 'solve'])('from an allocation in the phase %s fails the fit', async (phase) => {
    await restartBackend();
    const onProgress = once(phase, () => spoilNextBuffer(2 * device().limits.maxBufferSize));
    const options = { solver: 'qr', nComponents: 2, precision, onProgress } as const;
    await expectFailure(() => PCA.fit(onGpu(), options), 'BACKEND_FAILURE', /buffer/i);
  });

  test("in someone else's op fails the fits that share its batch, but no later one", async () => {
    const x = onGpu();
    const buffer = device().createBuffer({ size: 16, usage: 0x84 });
    const destroyed = owned(tf.tensor({ buffer, zeroCopy: true }, [4], 'float32'));
    buffer.destroy();
    const onProgress = once('measure', () => tf.tidy(() => void tf.neg(destroyed)));
    const options = { nComponents: 3, precision } as const;
    await Promise.all([
      expectFailure(() => PCA.fit(x, { ...options, onProgress }), 'BACKEND_FAILURE', /destroyed/),
      expectFailure(() => PCA.fit(x, options), 'BACKEND_FAILURE', /destroyed/),
    ]);
    expectPromiseKept(await PCA.fit(x, options), truth, precision);
  });
});

// A software GPU would take the machine's memory with it, so here only the browser's report is made up.
test('a device that runs out of memory between two reads fails the fit', async () => {
  onTestFinished(restartBackend);
  const { GPUUncapturedErrorEvent, GPUOutOfMemoryError } = globalThis as any;
  const onProgress = once('measure', () => {
    if (isWebGl) return vi.spyOn(context(), 'getError').mockReturnValueOnce(context().OUT_OF_MEMORY);
    const error = new GPUOutOfMemoryError('Out of memory');
    device().dispatchEvent(new GPUUncapturedErrorEvent('uncapturederror', { error }));
  });
  await expectFailure(() => PCA.fit(onGpu(), { precision, onProgress }), 'BACKEND_FAILURE', /out of memory/i);
});

test.skipIf(isWebGl)('a tensor left on WebGPU is refused until its values have been fetched', async () => {
  const x = onGpu();
  const model = owned(await PCA.fit(rows));
  onTestFinished(async () => void (await tf.setBackend('webgpu')));
  await tf.setBackend('cpu');
  await expectFailure(() => PCA.fit(x), 'BACKEND_FAILURE', /await tensor\.data/);
  await expectFailure(() => model.transform(x), 'BACKEND_FAILURE', /await tensor\.data/);
  await x.data();
  expectClose(await read(model.transform(x)), model.transform(rows), 1e-5);
  expectClose((await PCA.fit(x)).explainedVariance.slice(0, 3), truth.variances.slice(0, 3), 0, 1e-5);
});
