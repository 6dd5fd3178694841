import * as tf from '@tensorflow/tfjs-core';
import { fromJSON, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { covarianceOf, identity, largestEntry, times } from '../support/algebra.js';
import { iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { dot, planted, randomRows, tabulate, toFloat32 } from '../support/planted.js';
import { TRANSFORMS } from '../support/transforms.js';

const float32 = { precision: 'float32' } as const;

describe.each(TRANSFORMS)('%s', (_, make) => {
  test('fitted in float32 maps tensors as float64 maps rows', async () => {
    const x = tensorOf(iris.rows);
    const [model, exact] = [owned(await make(x, 'float32')), await make(iris.rows)];
    const wanted = exact.transform(iris.rows);
    const y = model.transform(x);
    expectClose(await read(y), wanted, 5e-5 * largestEntry(wanted));
    expectClose(await read(model.inverseTransform(y)), exact.inverseTransform(wanted), 1e-4);
    expectClose(
      await read(model.inverseTransformDirection(y)),
      exact.inverseTransformDirection(wanted),
      2e-4,
    );

    const cube = await read(tf.tidy(() => model.transform(tf.reshape(x, [3, 50, 4]))));
    expectClose(cube[2][49], (await y.array())[149], 1e-5);
  });

  test('saved and loaded gives the same tensors to the bit', async () => {
    const x = tensorOf(iris.rows);
    const model = owned(await make(x, 'float32'));
    const loaded = owned(fromJSON(JSON.stringify(model)));
    const y = model.transform(x);
    expect(loaded.toJSON()).toEqual(model.toJSON());
    expect(await read(loaded.transform(x))).toEqual(await read(y));
    expect(await read(loaded.inverseTransform(y))).toEqual(await read(model.inverseTransform(y)));
  });
});

describe('Standardizer', () => {
  test('scales hard columns on the backend', async () => {
    const rows = toFloat32(
      randomRows(500, 4).map(([a, b, c, d]) => [9.81, 1e-12 * a, 1e6 + b, 1e-25 * c, 1e25 * d]),
    );
    const x = tensorOf(rows);
    const standardizer = owned(await Standardizer.fit(x, float32));
    expect(standardizer.info).toEqual({ backend: tf.getBackend(), precision: 'float32' });
    const y = standardizer.transform(x);
    const standard = await read(y);
    expectClose(standard, (await Standardizer.fit(rows)).transform(rows), 2e-5);
    expectClose(
      standard.map(([constant]) => constant),
      tabulate(500, () => 0),
      0,
    );
    expectClose(
      (await read(standardizer.inverseTransform(y))).map(([constant]) => constant),
      rows.map(([constant]) => constant),
      0,
    );
  });

  test('takes int32 tensors and weights', async () => {
    const rows = tabulate(500, (i) => [i, i % 7, -3, 255 * (i % 2), i * i]);
    const weights = tabulate(500, (i) => i % 3);
    const x = owned(tf.tensor2d(rows, [500, 5], 'int32'));
    const standardizer = owned(await Standardizer.fit(x, { weights, ...float32 }));
    expectClose(
      await read(standardizer.transform(x)),
      (await Standardizer.fit(rows, { weights })).transform(rows),
      2e-5,
    );
  });
});

describe('Whitener', () => {
  test.each(['pca', 'zca'] as const)('%s gives unscaled wine the identity as covariance', async (method) => {
    const x = tensorOf(wine.rows);
    for (const precision of ['auto', 'float32'] as const) {
      const whitener = owned(await Whitener.fit(x, { method, precision }));
      const y = whitener.transform(x);
      expectClose(covarianceOf(await read(y)), identity(13), 1e-3);
      expectClose(await read(whitener.inverseTransform(y)), wine.rows, 1e-4, 1e-5);
    }
  });

  test('5 × 100 with two equal rows whitens to 3 columns', async () => {
    const rows = randomRows(5, 100);
    const x = tensorOf(rows.with(4, rows[1]));
    const whitener = owned(await Whitener.fit(x, { method: 'pca', ...float32 }));
    expect(whitener.info).toMatchObject({ backend: tf.getBackend(), precision: 'float32' });
    expectClose(covarianceOf(await read(whitener.transform(x))), identity(3), 1e-4);
  });

  test.each([0, 0.01])('ZCA of rank-deficient tensors with epsilon %d matches float64', async (epsilon) => {
    const { rows } = planted(150, 4, [4, 1]);
    for (const data of [rows, times(rows, 0)]) {
      const [whitener, exact] = [
        owned(await Whitener.fit(tensorOf(data), { epsilon, ...float32 })),
        await Whitener.fit(data, { epsilon }),
      ];
      expect(whitener.rank).toBe(exact.rank);
      const y = whitener.transform(tensorOf(iris.rows));
      expectClose(await read(y), exact.transform(iris.rows), 2e-4);
      expectClose(
        await read(whitener.inverseTransform(y)),
        exact.inverseTransform(exact.transform(iris.rows)),
        1e-4,
      );
    }
  });

  test('ZCA and scores of 100,000 features need no d × d matrix', async () => {
    // The slow backends take fewer rows.
    const count = ['tensorflow', 'wasm'].includes(tf.getBackend()) ? 200 : 4;
    const x = owned(tf.randomNormal([count, 100_000], 0, 1, 'float32', 1));
    const pair = owned(tf.slice(x, 0, 2));
    const whitener = owned(await Whitener.fit(x));
    const y = whitener.transform(pair);
    const [first, second] = await read(y);
    expect(whitener.rank).toBe(count - 1);
    expectClose(
      [dot(first, first), dot(first, second)],
      times([[count - 1, -1]], (count - 1) / count),
      1e-4 * count,
    );
    expectClose(await read(whitener.inverseTransform(y)), await pair.array(), 1e-3);

    const pca = owned(await PCA.fit(x, { nComponents: 1, solver: 'eig' }));
    expectClose(
      await read(pca.logLikelihood(pair)),
      pca.logLikelihood((await pair.array()) as number[][]),
      0,
      1e-4,
    );
  });

  test('refuses a tensor that is not finite', () =>
    expectFailure(
      () => Whitener.fit(tensorOf(iris.rows.with(77, [1, 2, NaN, 4])), float32),
      'NON_FINITE',
      'column 2',
    ));
});
