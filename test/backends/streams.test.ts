import * as tf from '@tensorflow/tfjs';
import { IncrementalPCA, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { iris } from '../support/datasets.js';
import {
  expectClose,
  expectFailure,
  expectPromiseKept,
  independentPca,
  owned,
  read,
  tensorOf,
} from '../support/expectations.js';
import { planted, tabulate, toFloat32 } from '../support/planted.js';
import {
  batchesOf,
  covarianceOf,
  graded,
  HARD_STREAMS,
  identity,
  repeated,
  streamOf,
  summarized,
} from '../support/streams.js';

const FLOAT32 = { precision: 'float32' } as const;
const onBackend = () => ({ backend: tf.getBackend(), precision: 'float32' });

describe('summaries made on the backend', () => {
  test.each(HARD_STREAMS)("keep even the promise of 'auto' with %s", async (_, make) => {
    const rows = make();
    // The last batch has fewer rows than there are components.
    const pca = await (await summarized(batchesOf(rows, 199), FLOAT32)).toPCA();
    expect(pca.info).toMatchObject(onBackend());
    expectPromiseKept(pca, independentPca(rows));
  });

  test('take weights, zero for a whole batch too', async () => {
    const rows = graded(8, 1, 3 * 199);
    const weight = (i: number) => (i < 199 ? 0 : i % 4);
    const stream = new IncrementalPCA(FLOAT32);
    for (const [b, batch] of batchesOf(rows, 199).entries())
      await (await stream.partialFit(batch, { weights: batch.map((_, i) => weight(199 * b + i)) })).flush();
    const copy = IncrementalPCA.fromJSON(JSON.stringify(stream));
    const pca = await copy.toPCA();
    expect(pca.info).toMatchObject(onBackend());
    expectPromiseKept(pca, independentPca(rows.flatMap((row, i) => tabulate(weight(i), () => row))));
  });

  test.each([
    ['variances over 8 decades', graded(8), 12],
    ['rank 3', planted(600, 12, [9, 5, 1]).rows, 3],
  ])('whiten %s', async (_, rows, rank) => {
    const pca = await (await summarized(batchesOf(rows, 199), { ...FLOAT32, whiten: true })).toPCA();
    expectClose(covarianceOf(pca.transform(rows)), identity(12, rank), 1e-3);
  });

  test('keep a constant column exact', async () => {
    const rows = graded(2).map((row) => [9.81, ...row.slice(1)]);
    const pca = await (await summarized(batchesOf(rows, 199), { ...FLOAT32, scale: true })).toPCA();
    expect([pca.mean[0], pca.scale[0], pca.explainedVariance[11]]).toEqual([9.81, 1, 0]);
  });
});

describe('large tensors', () => {
  const rows = toFloat32(graded(6, 1, 512).map((row) => row.map((value, j) => value + j)));
  const { data, shape } = repeated(rows, 44, Float32Array);
  const dataset = tf.data.generator(function* () {
    for (let i = 0; i < 2; i++) yield { xs: tf.tensor2d(data, shape), ys: tf.zeros([shape[0]]) };
  });

  test.each(['float32', 'auto'] as const)("in a dataset, with precision '%s'", async (precision) => {
    const pca = await PCA.fit(dataset, { precision, ddof: 0 });
    expectPromiseKept(pca, independentPca(rows, { ddof: 0 }));
    const standardizer = await Standardizer.fit(dataset, { precision, ddof: 0 });
    const expected = await Standardizer.fit(rows, { ddof: 0 });
    expectClose([standardizer.mean, standardizer.scale], [expected.mean, expected.scale], 1e-6);
    const whitener = await Whitener.fit(dataset, { precision, ddof: 88 });
    expectClose(covarianceOf(whitener.transform(rows)), identity(12), 1e-3);
    if (precision === 'float32')
      for (const { info } of [pca, standardizer, whitener]) expect(info).toMatchObject(onBackend());
  });

  test('with a NaN are rejected whole, by row and column', async () => {
    const good = owned(tf.tensor2d(data, shape));
    const bad = owned(
      tf.tensor2d(
        data.map((value, i) => (i === 12 * 20_001 + 5 ? NaN : value)),
        shape,
      ),
    );
    const stream = await summarized([good], FLOAT32);
    const before = stream.toJSON();
    await expectFailure(() => stream.partialFit(bad), 'NON_FINITE', 'row 20001, column 5');
    expect(stream.toJSON()).toEqual(before);
    const second = `row ${shape[0] + 20_001}, column 5`;
    await expectFailure(() => PCA.fit(streamOf([good, bad]), FLOAT32), 'NON_FINITE', second);
  });

  test('are not counted if the call is aborted halfway', async () => {
    const controller = new AbortController();
    const onProgress = ({ fraction }) => fraction > 0 && controller.abort();
    const stream = new IncrementalPCA({ ...FLOAT32, signal: controller.signal });
    await expectFailure(() => stream.partialFit(owned(tf.tensor2d(data, shape)), { onProgress }), 'ABORTED');
    expect(stream.nSamples).toBe(0);
  });
});

describe('datasets', () => {
  const rows = toFloat32(iris.rows);
  const records = rows.map((row) => Object.fromEntries(iris.names.map((name, j) => [name, row[j]])));
  const { array, zip } = tf.data;

  test.each([
    ['rows', () => array(rows)],
    ['tensor rows', () => array(rows).map((row) => tf.tensor1d(row))],
    ['batches', () => array(rows).batch(50)],
    ['records', () => array(records)],
    ['batched records', () => array(records).batch(50)],
    ['{ xs, ys }', () => zip({ xs: array(rows), ys: array(iris.labels) }).batch(50)],
    ['shuffled and prefetched batches', () => array(rows).shuffle(150, 'seed').batch(50).prefetch(2)],
    ['stored tensors', () => array(batchesOf(rows, 50).map(tensorOf))],
  ])('of %s', async (name, make) => {
    const dataset = make();
    const pca = await PCA.fit(dataset);
    expectPromiseKept(pca, independentPca(rows));
    expect(pca.featureNames).toEqual(name.includes('records') ? iris.names : undefined);
    expect((await pca.validate(dataset)).ok).toBe(true);
  });

  test('are transformed in map, into a dataset that can be fitted', async () => {
    const standardizer = owned(await Standardizer.fit(array(records)));
    const scaled = array(records)
      .batch(50)
      .map((batch) => standardizer.transform(batch as any) as tf.Tensor);
    const pca = owned(await PCA.fit(scaled, { nComponents: 2 }));
    const scores = await scaled.map((batch) => pca.transform(batch)).toArray();
    const expected = await PCA.fitTransform(rows, { nComponents: 2, scale: true });
    expectClose(await Promise.all(scores.map(read)), expected.scores, 1e-5);
  });

  test('leave no tensor after a bad batch or an abort', async () => {
    const bad = rows.map((row, i) => (i === 70 ? [1, Infinity, 3, 4] : row));
    await expectFailure(() => PCA.fit(array(bad).batch(50)), 'NON_FINITE', 'row 70, column 1');
    const images = array(rows)
      .batch(50)
      .map((batch) => tf.reshape(batch as tf.Tensor, [50, 2, 2]));
    await expectFailure(() => PCA.fit(images), 'INVALID_SHAPE', '[50, 2, 2]');
    await expectFailure(() => PCA.fit(array([{ a: 1, b: 'x' }]).batch(1)), 'INVALID_INPUT', /column .b/);

    const controller = new AbortController();
    const options = {
      signal: controller.signal,
      onProgress: ({ fraction }) => fraction > 0 && controller.abort(),
    };
    await expectFailure(() => PCA.fit(array(rows).batch(50).repeat(), options), 'ABORTED');
  });

  test('free what they had read ahead when a fit stops early', async () => {
    const before = tf.memory().numTensors;
    const dataset = array(rows).batch(10).shuffle(4, 'seed').prefetch(3);
    await expectFailure(() => PCA.fit(dataset, { nComponents: 5 }), 'INVALID_OPTION', '4 columns');
    await expect.poll(() => tf.memory().numTensors).toBe(before);
  });
});

test("an iterable's tensors stay the caller's", async () => {
  const batches = batchesOf(iris.rows, 50).map(tensorOf);
  expectPromiseKept(await PCA.fit(streamOf(batches)), independentPca(toFloat32(iris.rows)));
  expect(batches.some((batch) => batch.isDisposed)).toBe(false);
});

test('partialFit works in forEachAsync, which disposes of each batch without waiting', async () => {
  const rows = toFloat32(iris.rows);
  const stream = new IncrementalPCA();
  const calls: Promise<unknown>[] = [];
  const dataset = tf.data.array(rows.map((xs) => ({ xs, ys: 0 }))).batch(50);
  await dataset.forEachAsync((batch) => void calls.push(stream.partialFit(batch as any)));
  await Promise.all(calls);
  expectPromiseKept(await stream.toPCA(), independentPca(rows));
});
