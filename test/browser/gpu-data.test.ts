import * as tf from '@tensorflow/tfjs';
import { PCA, Standardizer } from 'tfjs-pca';
import { describe, expect, onTestFinished, test } from 'vitest';
import { expectClose, expectPromiseKept, owned, tensorOf } from '../support/expectations.js';
import { waves } from '../support/large-data.js';
import { planted } from '../support/planted.js';
import { countReads } from '../support/readbacks.js';
import { backend, context, device, isWebGl, withFlags } from './devices.js';

const SIDE = 64;
const { data, shape, ...truth } = waves(SIDE * SIDE, 4, [9, 4, 1]);
const STORAGE_AND_COPY_SOURCE = 0x84;
const MAP_READ_AND_COPY_TARGET = 0x09;

/** The data as a tensor that an application made from its own texture or buffer. */
function fromGpu(dimensions: number[], spareBytes = 0) {
  if (isWebGl) {
    const gl = context();
    const texture = gl.createTexture();
    onTestFinished(() => gl.deleteTexture(texture));
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, SIDE, SIDE, 0, gl.RGBA, gl.FLOAT, data);
    return owned(tf.tensor({ texture, width: SIDE, height: SIDE, channels: 'RGBA' }, dimensions, 'float32'));
  }
  const size = data.byteLength + spareBytes;
  const buffer = device().createBuffer({ size, usage: STORAGE_AND_COPY_SOURCE, mappedAtCreation: true });
  new Float32Array(buffer.getMappedRange()).fill(NaN).set(data);
  buffer.unmap();
  return owned(tf.tensor({ buffer, zeroCopy: true }, dimensions, 'float32'));
}

/** What an application finds in the texture or buffer that `dataToGPU` hands it. */
async function throughGpu(tensor: tf.Tensor) {
  const { tensorRef, texture, texShape, buffer } = owned(tensor).dataToGPU() as any;
  owned(tensorRef);
  if (isWebGl) {
    const gl = context();
    const [height, width] = texShape;
    const values = new Float32Array(4 * width * height);
    const previous = gl.getParameter(gl.FRAMEBUFFER_BINDING);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, values);
    gl.bindFramebuffer(gl.FRAMEBUFFER, previous);
    return values.subarray(0, tensor.size);
  }
  const copy = device().createBuffer({ size: buffer.size, usage: MAP_READ_AND_COPY_TARGET });
  const encoder = device().createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
  device().queue.submit([encoder.finish()]);
  await copy.mapAsync(1);
  return new Float32Array(copy.getMappedRange());
}

describe.each([false, true])('with small ops forwarded to the CPU: %s', (forwards) => {
  test("the application's own GPU data is fitted and transformed without a download", async () => {
    if (forwards) await withFlags({ [`${backend.toUpperCase()}_CPU_FORWARD`]: true });
    const [x, image] = [fromGpu(shape), fromGpu([SIDE, SIDE, 4])];
    const reads = countReads();
    const pca = owned(await PCA.fit(x, { nComponents: 3, precision: 'float32' }));
    const standardizer = owned(await Standardizer.fit(x, { precision: 'float32' }));
    expectPromiseKept(pca, truth, 'float32');
    expect(reads.reduce((total, size) => total + size)).toBeLessThan(data.length / 10);

    reads.length = 0;
    const scores = pca.transform(image);
    expect(scores.shape).toEqual([SIDE, SIDE, 3]);
    expectClose(await throughGpu(scores), pca.transform({ data, shape }).data, 1e-5);
    expectClose(await throughGpu(pca.inverseTransform(scores)), data, 1e-5);
    expectClose(
      await throughGpu(standardizer.transform(x)),
      standardizer.transform({ data, shape }).data,
      1e-5,
    );
    expect(reads).toEqual([]);
  });
});

test('large GPU data stays there under default options too', async () => {
  const x = owned(tf.tidy(() => tf.tile(fromGpu(shape), [4, 1]))) as tf.Tensor2D;
  const reads = countReads();
  const pca = await PCA.fit(x, { nComponents: 2 });
  expect(pca.info).toMatchObject({ backend, precision: 'float32' });
  expectClose(pca.explainedVariance, [9, 4], 0, 1e-3);
  expect(Math.max(...reads)).toBeLessThan(x.size / 50);
});

test.skipIf(isWebGl).each(['float32', 'float64'] as const)(
  'what a buffer holds beyond the tensor is ignored in %s',
  async (precision) => {
    expectPromiseKept(await PCA.fit(fromGpu(shape, 256), { nComponents: 3, precision }), truth);
  },
);

test.each([
  [301, 7],
  [7, 301],
])('a %i × %i tensor is fitted whatever an earlier op left in its padding', async (n, d) => {
  const { rows, ...truth } = planted(n, d, [0.09, 0.04, 0.01]);
  // The logarithm of the zeros that WebGL pads with is infinite.
  const x = owned(tf.log(tensorOf(rows.map((row) => row.map(Math.exp)))));
  const pca = await PCA.fit(x, { nComponents: 2, precision: 'float32' });
  expectClose(pca.explainedVariance, truth.variances.slice(0, 2), 0, 5e-3);
});

test('a slice is fitted from its own rows, whatever its parent holds', async () => {
  const values = new Float32Array(2 * data.length).fill(NaN);
  values.set(data, data.length);
  const parent = owned(tf.tensor2d(values, [2 * shape[0], shape[1]]));
  // After an upload and a read, WebGL's slices share the parent's texture and its values.
  tf.slice(parent, [0, 0], [10, shape[1]]).dispose();
  await parent.data();
  const pca = await PCA.fit(owned(tf.slice(parent, [shape[0], 0], shape)), {
    nComponents: 3,
    precision: 'float32',
  });
  expectPromiseKept(pca, truth, 'float32');
});
