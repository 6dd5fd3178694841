import * as fc from 'fast-check';
import { IncrementalPCA, PCA, Whitener } from 'tfjs-pca';
import { load } from 'tfjs-pca/runtime';
import { describe, expect, test } from 'vitest';
import { iris } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { randomRows } from '../support/planted.js';
import { TRANSFORMS } from '../support/transforms.js';

const FIXTURES = Object.entries(
  import.meta.glob<any>('../fixtures/format-*/*.json', { eager: true, import: 'default' }),
);

test.each(TRANSFORMS)('applies %s as the library does, from bytes, an object or text', async (_, make) => {
  const model = await make(iris.rows);
  const scores = model.transform(iris.rows);
  for (const saved of [model.toBytes(), model.toBytes().buffer, model.toJSON(), JSON.stringify(model)]) {
    const { transform, inverseTransform, nFeatures, nOutputs } = load(saved);
    expect([nFeatures, nOutputs]).toEqual([model.nFeatures, model.nOutputs]);
    expectClose(transform(iris.rows), scores, 1e-12);
    expectClose(inverseTransform(scores), model.inverseTransform(scores), 1e-12);
  }
});

test.each(FIXTURES.filter(([, { saved }]) => saved.type !== 'IncrementalPCA'))(
  'gives the outputs of the release that saved %s',
  (_, { saved, rows, transformed, restored }) => {
    expectClose(load(saved).transform(rows), transformed, 1e-11);
    expectClose(load(saved).inverseTransform(transformed), restored, 1e-11);
  },
);

test('agrees with the blocked products for any shape and options', () =>
  fc.assert(
    fc.property(
      fc.integer({ min: 2, max: 12 }),
      fc.integer({ min: 1, max: 11 }),
      fc.record({ scale: fc.boolean(), center: fc.boolean() }),
      fc.constantFrom(0, 0.1),
      async (n, d, options, epsilon) => {
        const [rows, others] = [randomRows(n, d, n), randomRows(3, d, d)];
        for (const model of [
          await PCA.fit(rows, { whiten: !epsilon, ...options }),
          await Whitener.fit(rows, { epsilon, ...options }),
        ]) {
          const scores = model.transform(others);
          expectClose(load(model.toBytes()).transform(others), scores, 1e-10, 1e-10);
          expectClose(load(model.toBytes()).inverseTransform(scores), model.inverseTransform(scores), 1e-10);
        }
      },
    ),
    { seed: 1, numRuns: 60 },
  ));

describe('forms of data', async () => {
  const pca = await PCA.fit(iris.rows, {
    nComponents: 3,
    featureNames: ['a', 'b', 'c', 'd'],
    sampleShape: [2, 2],
  });
  const { transform, inverseTransform } = load(pca.toBytes());
  const [sample, data] = [iris.rows[0], Float32Array.from(iris.rows.slice(0, 6).flat())];

  test.each<any>([
    [sample],
    [Float32Array.from(sample)],
    [[]],
    [[sample, Float64Array.from(sample)]],
    [{ d: 1, c: 2, b: 3, a: 4, note: 'text' }],
    [[{ d: 1, c: 2, b: 3, a: 4 }]],
    [{ a: [1, 2], b: [3, 4], c: Int8Array.of(5, 6), d: [7, 8] }],
    [{ data, shape: [6, 4] }],
    [{ data: [...data], shape: [6, 2, 2] }],
    [{ data, dims: [2, 3, 4] }],
    [{ data: data.subarray(4, 8), dims: [4] }],
  ])('give what the library gives: %#', (x) => {
    const near = (value) =>
      typeof value === 'number'
        ? expect.closeTo(value, 6)
        : value.data
          ? { ...value, data: expect.any(value.data.constructor) }
          : value.map(near);
    const [found, expected]: any[] = [transform(x), pca.transform(x)];
    expect(found).toEqual(near(expected));
    if (expected.data) expectClose(found.data, expected.data, 1e-6);
  });

  test.each<any>([
    [[1, 2, 3], 'INVALID_SHAPE', 'Expected 4'],
    [[sample, [1, 2, 3]], 'INVALID_SHAPE', 'row 1'],
    [[sample, [1, 2, NaN, 4]], 'NON_FINITE', 'row 1, column 2'],
    [[1, '2', 3, 4], 'INVALID_INPUT', '"2"'],
    [{ a: 1, b: 2, c: 3 }, 'INVALID_SHAPE', '"d"'],
    [{ data, shape: [5, 4] }, 'INVALID_SHAPE', 'shape'],
    [{ data, shape: [6, 4], fortranOrder: true }, 'INVALID_INPUT', 'Expected arrays'],
    [{ data, shape: [6, 4], stride: [1, 6] }, 'INVALID_INPUT', 'Expected arrays'],
    [{ data: new Uint16Array(4), dims: [1, 4], type: 'float16' }, 'INVALID_INPUT', 'Expected arrays'],
    [{ data: new Float32Array(4).fill(3e38), shape: [1, 4] }, 'OUT_OF_RANGE', 'row 0'],
    [undefined, 'INVALID_INPUT', 'undefined'],
  ])('are refused where they would be misread: %#', (x, code, message) =>
    expectFailure(() => transform(x), code, message),
  );

  test('scores have no names', () =>
    expectFailure(() => inverseTransform({ a: 1, b: 2, c: 3 }), 'INVALID_INPUT', 'records'));
});

test('what is not a transform, or is damaged, is refused', async () => {
  const saved = (await PCA.fit(iris.rows, { nComponents: 2 })).toJSON();
  await expectFailure(() => load(new IncrementalPCA().toBytes()), 'INVALID_MODEL', 'IncrementalPCA');
  await expectFailure(() => load({ ...saved, version: 5 }), 'INVALID_MODEL', 'Upgrade');
  await expectFailure(() => load({ ...saved, mean: [1, 2, 3] }), 'INVALID_MODEL', 'mean');
  await expectFailure(
    () => load({ ...saved, type: 'Chain', nSteps: 2, steps: [saved, saved] }),
    'INVALID_MODEL',
    'steps',
  );
});
