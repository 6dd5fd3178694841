// Plain data that is large enough to be multiplied on tfjs-node. A few rows, and any on wasm, stay in float64.
import * as tf from '@tensorflow/tfjs-core';
import { chain, kabsch, kabschSync, PCA, Standardizer } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { expectClose, expectFailure, expectPromiseKept, owned } from '../support/expectations.js';
import { noise, waves } from '../support/large-data.js';
import { tabulate } from '../support/planted.js';
import { countReads } from '../support/readbacks.js';

const [n, d] = [12_000, 64];
const { data } = noise(n, d);
const rowsWith = (entry: (value: number, j: number) => number) =>
  tabulate(n, (i) => tabulate(d, (j) => entry(data[i * d + j], j)));
const CHECKED = [0, 8191, 8192, n - 1];
const pick = <T>(rows: T[]) => CHECKED.map((i) => rows[i]);
const options = { nComponents: 24, precision: 'float32' } as const;
const isNative = tf.getBackend() === 'tensorflow';

describe.runIf(['tensorflow', 'wasm'].includes(tf.getBackend()))('on a fast backend', () => {
  test('rows far from zero keep their digits, there and back', async () => {
    const rows = rowsWith((value) => value + 1e9);
    const pca = await PCA.fit(rows, options);
    const reads = countReads();
    const scores = pca.transform(rows);
    expect(reads.length > 0).toBe(isNative);
    expectClose(pick(scores), pca.transform(pick(rows)), 2e-6);
    expectClose(pick(pca.inverseTransform(scores)), pca.inverseTransform(pick(scores)), 2e-6);
  });

  test('so do rows that are still far from zero after the first step of a chain', async () => {
    const rows = rowsWith((value) => value + 1e6);
    const first = await Standardizer.fit(rows, { center: false });
    const both = chain(first, await PCA.fit(first.transform(rows), { ...options, whiten: true }));
    const scores = both.transform(rows);
    expectClose(pick(scores), both.transform(pick(rows)), 1e-5);
    expectClose(pick(both.inverseTransform(scores)), both.inverseTransform(pick(scores)), 1e-5);
  });

  test.each([Float32Array, Float64Array, Int16Array])('%o gives what its rows give', async (Storage) => {
    const flat = { data: Storage.from(data, (value) => 100 * value + 7), shape: [n, d] } as const;
    const pca = await PCA.fit(flat, options);
    const rowAt = (values, i: number, width: number) => values.subarray(i * width, (i + 1) * width);
    const scores = pca.transform(flat).data;
    for (const i of CHECKED) expectClose(rowAt(scores, i, 24), pca.transform(rowAt(flat.data, i, d)), 2e-4);
  });

  test("float32 scores are restored into an array that is the caller's own", async () => {
    const pca = await PCA.fit(
      { data: data.map((value) => value + 7), shape: [n, d] },
      { ...options, nComponents: 32 },
    );
    const scores = { data: data.slice(0, n * 32), dims: [n / 100, 100, 32] };
    const reads = countReads();
    const restored = pca.inverseTransform(scores);
    expect(reads.includes(n * d)).toBe(isNative);
    expect(restored).toMatchObject({
      data: expect.any(Float32Array),
      shape: [n / 100, 100, d],
      dims: [n / 100, 100, d],
    });
    const { buffer } = restored.data;
    const moved = new Float32Array(structuredClone(buffer, { transfer: [buffer] }));
    expect([moved.length, buffer.byteLength]).toEqual([n * d, 0]);
    for (const i of CHECKED) {
      const row = Array.from(scores.data.subarray(i * 32, (i + 1) * 32));
      expectClose(moved.subarray(i * d, (i + 1) * d), pca.inverseTransform(row), 1e-5);
    }
    scores.data[11_000 * 32 + 5] = NaN;
    await expectFailure(() => pca.inverseTransform(scores), 'NON_FINITE', 'row 11000, column 5');
  });

  test.each(['logLikelihood', 'reconstructionError', 'hotellingT2'])(
    '%s agrees with float64',
    async (score) => {
      const rows = rowsWith((value) => value + 1e6);
      const pca = await PCA.fit(rows, options);
      const reads = countReads();
      expectClose(pick(pca[score](rows)), pca[score](pick(rows)), 1e-5, 1e-5);
      expect(reads.length > 0).toBe(isNative);
    },
  );

  test('a tiny residual is still measured in float64', async () => {
    const rows = rowsWith((value, j) => (j < 24 ? value : 1e-4 * value));
    const pca = await PCA.fit(rows, options);
    expectClose(pick(pca.reconstructionError(rows)), pca.reconstructionError(pick(rows)), 0, 1e-12);
  });

  test.each([1e-37, 1e36])('a column on the scale %d keeps its digits', async (size) => {
    const rows = rowsWith((value, j) => (j === 3 ? size * value : value));
    const pca = await PCA.fit(rows, { ...options, scale: true });
    const scores = pca.transform(rows);
    expectClose(pick(scores), pca.transform(pick(rows)), 1e-5);
    const column = (restored: number[][]) => restored.map((row) => row[3] / size);
    expectClose(column(pick(pca.inverseTransform(scores))), column(pca.inverseTransform(pick(scores))), 1e-5);
  });

  test.each([1e-42, 1e42])('rows of size %d, which float32 cannot hold, keep their digits', async (size) => {
    const pca = await PCA.fit(
      rowsWith((value) => value),
      { ...options, center: false },
    );
    const rows = rowsWith((value) => size * value);
    expectClose(pick(pca.transform(rows)), pca.transform(pick(rows)), 1e-14 * size);
  });

  test('a model fitted in float64 is never multiplied in float32', async () => {
    const rows = rowsWith((value) => value);
    const pca = await PCA.fit(rows, { ...options, precision: 'float64' });
    expectClose(pick(pca.transform(rows)), pca.transform(pick(rows)), 1e-14);
  });

  test.each([NaN, Infinity, '3'])('%s in a late row is reported with its place', async (bad) => {
    const rows: any[][] = rowsWith((value) => value);
    const pca = await PCA.fit(rows, options);
    rows[11_000][5] = bad;
    const code = bad === '3' ? 'INVALID_INPUT' : 'NON_FINITE';
    await expectFailure(() => pca.transform(rows), code, /row 11000, column 5/);
  });

  test.each([1e-10, 1e-3, 0.3])(
    'points of many dimensions align as in float64, with noise of %d',
    async (size) => {
      const moving = rowsWith((value, j) => value * (1 + (j % 50)) + 100);
      const target = moving.map((row, i) =>
        row.map((_, j) => row[d - 1 - j] + 30 * size * Math.sin(i * j + i)),
      );
      const [fast, exact] = [await kabsch(moving, target), kabschSync(moving, target)];
      expectClose(fast.rotation, exact.rotation, 1e-4);
      expectClose(fast.rmsd, exact.rmsd, 0, 1e-4);
    },
  );

  test('float64 reads a large tensor in pieces', async () => {
    const { shape, ...truth } = waves(140_000, 16, [9, 4, 1]);
    const x = owned(tf.tensor2d(truth.data, shape));
    const reads = countReads();
    expectPromiseKept(await PCA.fit(x, { nComponents: 3, precision: 'float64' }), truth);
    expect(Math.max(...reads)).toBeLessThan(x.size / 8);
  });
});
