import * as tf from '@tensorflow/tfjs-core';
import { onTestFinished, vi } from 'vitest';

/** From now to the end of the test, lists how many numbers each read takes from the backend. */
export function countReads() {
  const sizes: number[] = [];
  // A GPU kernel that falls back to the CPU reads from its backend directly. The CPU backends' own kernels do
  // that for free, so there only what goes through the engine counts.
  const source: any = tf.getBackend().startsWith('web') ? tf.backend() : tf.engine();
  const { read, readSync } = source;
  const counted = (values: ArrayLike<number>) => (sizes.push(values.length), values);
  source.read = async (id: object) => counted(await read.call(source, id));
  source.readSync = (...args: unknown[]) => counted(readSync.apply(source, args));
  onTestFinished(() => {
    delete source.read;
    delete source.readSync;
  });
  return sizes;
}

/** In headless Chromium, WebGPU's `dataSync` gives zeros and costs the device. In Node it throws. */
export const canReadAtOnce = () => tf.getBackend() !== 'webgpu';

/** Gives those zeros on any backend, until the test ends. */
export function readOnlyZeros() {
  const read = vi.spyOn(tf.Tensor.prototype, 'dataSync').mockImplementation(function (this: tf.Tensor) {
    return new Float32Array(this.size);
  });
  onTestFinished(() => read.mockRestore());
}
