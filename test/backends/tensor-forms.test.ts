// Tensors whose samples have a shape, and records of column tensors.
import * as tf from '@tensorflow/tfjs';
import { chain, IncrementalPCA, kabsch, PCA, Standardizer } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { expectClose, expectFailure, owned, read } from '../support/expectations.js';
import { column, expectFitOf, flat, names, rows } from '../support/forms.js';
import { batchesOf, streamOf } from '../support/streams.js';

const FLOAT64 = { precision: 'float64' } as const;

describe('sampleShape', () => {
  const table = batchesOf(flat, 4);
  const sampleShape = [2, 2];
  const shaped = (...shape: number[]) => owned(tf.tensor(flat, shape));

  test('transform takes either shape and gives flat samples, and the inverse restores the shape', async () => {
    const { model, scores } = await PCA.fitTransform(shaped(6, 2, 2), { sampleShape, ...FLOAT64 });
    expectFitOf(owned(model), table);
    const expected = model.transform(table);
    expectClose(await read(scores), expected, 1e-5);
    for (const [x, leading] of [
      [shaped(6, 4), [6]],
      [shaped(3, 2, 2, 2), [3, 2]],
    ] as const) {
      const y = owned(model.transform(x));
      const back = owned(model.inverseTransform(y));
      const distances = owned(model.hotellingT2(x));
      expect([y.shape, back.shape, distances.shape]).toEqual([[...leading, 4], [...leading, 2, 2], leading]);
      expectClose([await y.data(), await back.data()], [expected, flat], 1e-5);
    }
    expect((await model.validate(shaped(6, 2, 2))).ok).toBe(true);
    await expectFailure(() => model.transform(shaped(6, 4, 1)), 'INVALID_SHAPE', 'sampleShape is [2, 2]');
  });

  test('gradients flow both ways through a chain', async () => {
    const standardizer = await Standardizer.fit(table, { sampleShape });
    const pca = await PCA.fit(standardizer.transform(table));
    const both = owned(chain(standardizer, pca));
    const x = shaped(6, 2, 2);
    const gradient = owned(tf.grad((x) => tf.sum(tf.square(both.inverseTransform(both.transform(x)))))(x));
    expect(gradient.shape).toEqual(x.shape);
    expectClose(
      await gradient.data(),
      flat.map((value) => 2 * value),
      1e-4,
    );
  });
});

describe.each([
  ['beside floats', 'float32'],
  ['beside other integers', 'int32'],
] as const)('int32 columns near 1.7e9, %s,', (_, dtype) => {
  const table = rows.map(([a, b, c]) => [1.7e9 + a, dtype === 'int32' ? b : b / 4, c]);
  const tensorsOf = (part = table) => ({
    a: owned(tf.tensor1d(column(0, part), 'int32')),
    b: owned(tf.tensor1d(column(1, part), dtype)),
    c: owned(tf.tensor1d(column(2, part), 'int32')),
  });

  test('are fitted exactly, whole or streamed', async () => {
    expectFitOf(await PCA.fit(tensorsOf(), FLOAT64), table);
    expectFitOf(await PCA.fit(tensorsOf()), table, 1e-4);
    expectFitOf(await PCA.fit(streamOf(batchesOf(table, 4).map(tensorsOf))), table);
  });

  test('may be disposed of as soon as partialFit is called', async () => {
    const stream = new IncrementalPCA();
    const calls = batchesOf(table, 4).map((part, i) => {
      const { a, b, c } = tensorsOf(part);
      const call = stream.partialFit(i === 0 ? { a, b, c } : { c, a, b });
      tf.dispose([a, b, c]);
      return call;
    });
    await Promise.all(calls);
    expectFitOf(await stream.toPCA(), table);
  });

  test('keep their digits in a transform, or are refused by a GPU', async () => {
    const pca = owned(await PCA.fit(table, { featureNames: names }));
    const project = () => pca.transform({ ...tensorsOf(), note: 'x' });
    if (tf.getBackend().startsWith('webg')) await expectFailure(project, 'PRECISION_LOSS', 'plain arrays');
    else expectClose(await read(project()), pca.transform(table), 1e-5);
  });

  test('are aligned, though disposed of at once', async () => {
    const [moving, target] = [tensorsOf(), tensorsOf(table.map(([a, b, c]) => [a + 1, b, c]))];
    const pending = kabsch(moving, target);
    tf.dispose([moving, target]);
    expect((await pending).rmsd).toBeLessThan(1e-4);
  });
});

test('column tensors are picked by name, from an instance of a class too', async () => {
  class Batch {
    a = owned(tf.tensor1d(column(0)));
    b = owned(tf.tensor1d(column(1)));
    c = owned(tf.tensor1d(column(2)));
  }
  expectFitOf(await PCA.fit(new Batch(), FLOAT64));
  const labelled = { label: owned(tf.tensor1d(rows.map(String))), ...new Batch() };
  await expectFailure(() => PCA.fit(labelled), 'INVALID_INPUT', /"label".*option columns/);
  expectFitOf(await PCA.fit(labelled, { columns: names, ...FLOAT64 }));
});
