import * as tf from '@tensorflow/tfjs';
import { beforeEach, expect } from 'vitest';

declare module 'vitest' {
  interface ProvidedContext {
    /** The name of the test project, which says what backend to start. */
    project: string;
    /** How many cases the long sweep runs, if it was asked for. */
    sweepCases?: number;
  }
}

/** Runs every test of the file on this backend, and fails one that leaks a tensor or leaves another active. */
export async function activate(backend: string) {
  // By default the GPU backends hand small ops to the CPU, and most test data is small.
  if (backend === 'webgl') tf.env().set('WEBGL_CPU_FORWARD', false);
  if (backend === 'webgpu') tf.env().set('WEBGPU_CPU_FORWARD', false);

  expect(await tf.setBackend(backend), `the ${backend} backend starts`).toBe(true);
  expect(tf.getBackend()).toBe(backend);
  if (backend === 'webgl') expect(tf.env().getBool('WEBGL_RENDER_FLOAT32_ENABLED')).toBe(true);

  beforeEach(({ onTestFinished }) => {
    const before = tf.memory().numTensors;
    // Unlike afterEach, this runs after the clean-up that the test itself registers.
    onTestFinished(({ task }) => {
      if (task.result?.state === 'fail') return;
      expect(tf.getBackend(), 'the active backend after the test').toBe(backend);
      expect(tf.memory().numTensors - before, 'tensors leaked by the test').toBe(0);
    });
  });
}
