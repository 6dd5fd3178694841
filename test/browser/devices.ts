// The GPU behind the active backend.
import * as tf from '@tensorflow/tfjs';
import { expect, onTestFinished } from 'vitest';

export const backend = tf.getBackend();
export const isWebGl = backend === 'webgl';

export const context = (): WebGL2RenderingContext => (tf.backend() as any).gpgpu.gl;
export const device = (): any => (tf.backend() as any).device;

/** Starts the backend afresh, as docs/backends.md tells users to. */
export async function restartBackend() {
  const factory = tf.findBackendFactory(backend);
  tf.removeBackend(backend);
  tf.registerBackend(backend, factory);
  expect(await tf.setBackend(backend)).toBe(true);
}

/** Runs the rest of the test on a new backend with these flags. An `undefined` one is derived anew. */
export async function withFlags(flags: Record<string, number | boolean | undefined>) {
  const before = { ...tf.env().getFlags() };
  onTestFinished(async () => {
    tf.env().setFlags(before);
    await restartBackend();
  });
  const set = Object.entries({ ...before, ...flags }).filter(([, value]) => value !== undefined);
  tf.env().setFlags(Object.fromEntries(set) as typeof before);
  await restartBackend();
}

/** Really loses the context or device. The backend is restarted when the test ends. */
export function prepareLoss() {
  onTestFinished(restartBackend);
  const [gl, gpu] = isWebGl ? [context()] : [undefined, device()];
  const extension = gl?.getExtension('WEBGL_lose_context');
  const event = (name: string) => new Promise((resolve) => gl!.canvas.addEventListener(name, resolve));
  return {
    /** Resolves when the page has been told. */
    lose(): Promise<unknown> {
      if (gpu) return (gpu.destroy(), gpu.lost);
      extension!.loseContext();
      return event('webglcontextlost');
    },
    async restore() {
      // The browser allows it only after the event of the loss has run its course.
      await new Promise((resolve) => setTimeout(resolve));
      extension!.restoreContext();
      await event('webglcontextrestored');
    },
  };
}
