import * as tf from '@tensorflow/tfjs';
import { IncrementalPCA, kabsch, linalg, PCA } from 'tfjs-pca';
import { describe, test } from 'vitest';
import { expectClose, owned, read } from '../support/expectations.js';
import { waves } from '../support/large-data.js';
import { device, isWebGl, withFlags } from './devices.js';

const STORAGE_AND_COPY_BOTH_WAYS = 0x8c;
const { data: first, shape } = waves(4096, 4, [9, 4, 1]);
const second = first.map((value) => 2 * value + 1);

function shared(values: Float32Array | Int32Array) {
  const buffer = device().createBuffer({ size: values.byteLength, usage: STORAGE_AND_COPY_BOTH_WAYS });
  const write = (contents: typeof values) => device().queue.writeBuffer(buffer, 0, contents);
  write(values);
  const dtype = values instanceof Int32Array ? 'int32' : 'float32';
  return { x: owned(tf.tensor({ buffer, zeroCopy: true }, shape, dtype)) as tf.Tensor2D, write };
}

const variances = async (x, options = {}) =>
  (await PCA.fit(x, { nComponents: 3, ...options })).explainedVariance;

/** Each gives numbers that tell the two contents apart. */
const READERS: Record<string, (x: any) => Promise<unknown>> = {
  'a default fit': variances,
  'a float32 fit': (x) => variances(x, { precision: 'float32' }),
  'a float64 fit': (x) => variances(x, { precision: 'float64' }),
  async partialFit(x) {
    const model = new IncrementalPCA({ nComponents: 3 });
    await model.partialFit(x);
    return (await model.toPCA()).explainedVariance;
  },
  kabsch: async (x) => (await kabsch(x, { data: first, shape })).rmsd,
  async svd(x) {
    const result: any = await linalg.svd(x, { k: 3 });
    const values = result.s instanceof tf.Tensor ? await result.s.array() : result.s;
    if (x instanceof tf.Tensor) tf.dispose(result);
    return values;
  },
  async validate(x) {
    const model = await PCA.fit({ data: second, shape }, { nComponents: 3 });
    return Number((await model.validate(x)).ok);
  },
};

describe.skipIf(isWebGl)('after the buffer of a zeroCopy tensor is rewritten', () => {
  describe.each(['the library', 'the user'])('and %s had read it', (reader) => {
    test.each(Object.entries(READERS))('%s sees the new contents', async (_, run) => {
      const { x, write } = shared(first);
      await (reader === 'the user' ? x.data() : run(x));
      write(second);
      expectClose(await run(x), await run({ data: second, shape }), 0, 1e-3);
    });
  });

  test('integers are read as integers', async () => {
    const integers = Int32Array.from(first, (value) => 1000 * value);
    const { x, write } = shared(new Int32Array(first.length));
    await x.data();
    write(integers);
    const options = { precision: 'float64' };
    expectClose(await variances(x, options), await variances({ data: integers, shape }, options), 0, 1e-12);
  });

  test("an earlier fit has not spoiled it for the user's ops, transforms or reads", async () => {
    await withFlags({ WEBGPU_CPU_FORWARD: true });
    const { x, write } = shared(first);
    const pca = owned(await PCA.fit(x, { nComponents: 3, precision: 'float64' }));
    write(second);
    expectClose(await read(tf.mul(x, 1)), second, 0);
    expectClose(await read(pca.transform(x)), pca.transform({ data: second, shape }).data, 1e-5);
    expectClose(await x.data(), second, 0);
  });
});
