import * as tf from '@tensorflow/tfjs-core';

/** The fields of the two GPU backends that show their work. */
interface Backend extends tf.KernelBackend {
  pipelineCache?: object;
  binaryCache?: object;
  queue?: { writeBuffer(buffer: object, offset: number, data: ArrayBufferView, ...rest: number[]): void };
  runWebGPUProgram?(...args: unknown[]): unknown;
  runWebGLProgram?(...args: unknown[]): unknown;
}

/** What decides a GPU's speed, and can be counted on any renderer. */
export async function countWork(work: () => Promise<unknown>) {
  const backend = tf.backend() as Backend;
  const shaders = () => Object.keys(backend.pipelineCache ?? backend.binaryCache ?? {}).length;
  const counts = { launches: 0, readbacks: 0, bytesUp: 0, bytesDown: 0, shaders: -shaders() };
  const run = backend.runWebGPUProgram ? 'runWebGPUProgram' : 'runWebGLProgram';
  const original = { read: backend.read, write: backend.write, [run]: backend[run] } as Backend;
  backend[run] = (...args) => (counts.launches++, original[run]!.apply(backend, args));
  backend.write = (values, ...rest) => {
    counts.bytesUp += 4 * (values?.length ?? 0);
    return original.write.call(backend, values, ...rest);
  };
  backend.read = async (dataId) => {
    const values = await original.read.call(backend, dataId);
    counts.readbacks++;
    counts.bytesDown += 4 * values.length;
    return values;
  };
  // The fused kernels send their numbers straight to the device's queue.
  const { queue } = backend;
  const writeBuffer = queue?.writeBuffer;
  if (queue) {
    queue.writeBuffer = (buffer, offset, data, ...rest) => {
      counts.bytesUp += data.byteLength;
      writeBuffer!.call(queue, buffer, offset, data, ...rest);
    };
  }
  try {
    await work();
  } finally {
    Object.assign(backend, original);
    if (queue) queue.writeBuffer = writeBuffer!;
  }
  return { ...counts, shaders: counts.shaders + shaders() };
}
