import * as tf from '@tensorflow/tfjs';
import { chain, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { affineLayer } from 'tfjs-pca/layers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { stack } from '../support/models.js';
import { planted, tabulate, toFloat32 } from '../support/planted.js';
import { countReads } from '../support/readbacks.js';

const WIDTH = 64;
const MIB = 2 ** 20;
const variances = tabulate(WIDTH, (i) => (i === 0 ? 1e8 : 1 / i));
/** A prime count of rows, so that no block begins where the pattern does. */
const rows = toFloat32(planted(101, WIDTH, variances).rows.map((row) => row.map((value) => value + 1e4)));
const integers = rows.map((row) => row.map((value) => Math.round(value) + 1.7e9));

/** `count` rows that repeat the pattern. */
function repeated(pattern: number[][], count: number, dtype: 'float32' | 'int32' = 'float32') {
  const values = new (dtype === 'int32' ? Int32Array : Float32Array)(count * WIDTH);
  for (let i = 0; i < count; i++) values.set(pattern[i % pattern.length], i * WIDTH);
  return owned(tf.tensor2d(values, [count, WIDTH], dtype));
}

/** The large result repeats the small one, to the last bit. */
function expectRepeats(large: tf.Tensor, small: tf.Tensor) {
  const [found, pattern] = [owned(large).dataSync(), owned(small).dataSync()];
  expect(found.findIndex((value, i) => value !== pattern[i % pattern.length])).toBe(-1);
}

/** Until the test ends, takes up all of the heap but one stretch. None of it is touched, so it costs no memory. */
function leaveOnly(bytes: number) {
  const { _malloc, _free } = (tf.backend() as any).wasm;
  const spared = _malloc(bytes);
  const taken: number[] = [];
  for (let size = 512 * MIB; size >= MIB; size /= 2)
    for (let address = _malloc(size); address !== 0; address = _malloc(size)) taken.push(address);
  _free(spared);
  onTestFinished(() => taken.forEach((address) => _free(address)));
}

describe.runIf(tf.getBackend() === 'wasm')('on wasm', () => {
  test('2²⁷ numbers are scored beside another such tensor', async () => {
    const pca = owned(await PCA.fit(rows, { nComponents: 2 }));
    const x = repeated(rows, 2 ** 27 / WIDTH);
    owned(tf.clone(x));
    const errors = pca.reconstructionError(x);
    expect(errors.shape).toEqual([x.shape[0]]);
    expectRepeats(errors, pca.reconstructionError(tensorOf(rows)));
    await expectFailure(() => tf.grad((input) => pca.reconstructionError(input))(x), 'TOO_LARGE', 'gradient');
  });

  const MAPS: Record<string, (data: number[][]) => Promise<(x: any) => any>> = {
    async 'a split product'(data) {
      const model = owned(await Whitener.fit(data));
      return (x) => model.transform(x);
    },
    async 'a score'(data) {
      const model = owned(await PCA.fit(data, { nComponents: 8 }));
      return (x) => model.logLikelihood(x);
    },
    async 'a chain'(data) {
      const [first, second] = [await Standardizer.fit(data), await Whitener.fit(rows, { epsilon: 1e4 })];
      const model = owned(chain(first, second, first));
      return (x) => model.transform(x);
    },
  };

  describe.each(['float32', 'int32'] as const)('with less room than the steps take, for %s', (dtype) => {
    test.each(Object.entries(MAPS))('%s runs in blocks and reads nothing', async (_, make) => {
      const data = dtype === 'int32' ? integers : rows;
      const map = await make(data);
      const x = tf.reshape(repeated(data, 100_002, dtype), [2, -1, WIDTH]);
      owned(x);
      leaveOnly(128 * MIB);
      const reads = countReads();
      const y = map(x);
      expect(reads).toEqual([]);
      expect(y.shape.slice(0, 2)).toEqual([2, 50_001]);
      expectRepeats(y, map(repeated(data, data.length, dtype)));
    });
  });

  test('a layer runs in blocks too', async () => {
    const layer = affineLayer(await Whitener.fit(rows, { method: 'pca' }));
    stack(layer);
    const x = repeated(rows, 200_000);
    leaveOnly(176 * MIB);
    expectRepeats(layer.apply(x) as tf.Tensor, layer.apply(tensorOf(rows)) as tf.Tensor);
  });

  test('a split product has its gradient with less room than its steps take', async () => {
    const model = owned(await Whitener.fit(rows, { method: 'pca' }));
    const gradient = tf.grad((input) => model.transform(input));
    const x = repeated(rows, 100_000);
    leaveOnly(160 * MIB);
    expectRepeats(gradient(x), gradient(tensorOf(rows)));
  });

  test('a result that the heap cannot hold is refused, and the backend lives on', async () => {
    const pca = owned(await PCA.fit(rows, { nComponents: 1 }));
    const scores = owned(tf.ones([2 ** 20, 1]));
    leaveOnly(128 * MIB);
    await expectFailure(() => pca.inverseTransform(scores), 'TOO_LARGE', 'heap');
    expectClose(await read(pca.transform(tensorOf(rows))), pca.transform(rows), 1e-2);
  });

  test('a gradient is right, or else refused, whatever room there is', async () => {
    const pca = owned(await PCA.fit(rows, { nComponents: 2 }));
    const gradient = tf.grad((input) => pca.reconstructionError(input));
    const x = repeated(rows, 2 ** 14);
    const outcomes = new Set<string>();
    for (let room = 64; room >= 8; room -= 4) {
      leaveOnly(room * MIB);
      try {
        const large = gradient(x);
        expectRepeats(large, gradient(tensorOf(rows)));
        large.dispose();
        outcomes.add('right');
      } catch (error) {
        outcomes.add(error.code ?? String(error));
      }
    }
    expect([...outcomes]).toEqual(['right', 'TOO_LARGE']);
  });
});
