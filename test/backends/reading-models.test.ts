import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { describe, expect, test, vi } from 'vitest';
import { mapEntries, times, transposed, withEigenvalues } from '../support/algebra.js';
import { DATASETS, iris } from '../support/datasets.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { planted, tabulate, toFloat32 } from '../support/planted.js';

const float32 = { precision: 'float32' } as const;
const SCORES = ['logLikelihood', 'reconstructionError', 'hotellingT2'] as const;

describe.each(DATASETS)('%s in float32', (_, { rows, expected }) => {
  test("has scikit-learn's counts and R's scaled deviations", async () => {
    const fit = (options: object) => PCA.fit(tensorOf(rows), { ...options, ...float32 });
    const share = await fit({ nComponents: 0.95 });
    expect(share.info).toMatchObject({ backend: tf.getBackend(), precision: 'float32' });
    expect(share.nComponents).toBe(expected.componentsFor95Percent);
    // The digits have three constant columns, which neither reference can take.
    expect((await fit({ nComponents: 'mle' })).nComponents).toBe(expected.componentsByMle ?? 61);
    if (expected.prcompScaledSdev)
      expectClose(
        (await fit({ scale: true })).explainedVariance.map(Math.sqrt),
        expected.prcompScaledSdev,
        0,
        1e-4,
      );
  });

  test("has scikit-learn's log-likelihood", async () => {
    const pca = owned(await PCA.fit(tensorOf(rows), { nComponents: 2, whiten: true, ...float32 }));
    expectClose(
      await read(pca.logLikelihood(tensorOf(rows.slice(0, 5)))),
      expected.twoComponents.logLikelihoodOfFirstRows,
      0,
      2e-4,
    );
  });
});

describe.each(SCORES)('%s', (name) => {
  test.each([
    ['a scaled model', iris.rows, { nComponents: 2, scale: true }],
    ['a large offset', mapEntries(iris.rows, (value) => value + 1e5), { nComponents: 2 }],
    ['tiny data', times(iris.rows, 1e-15), { nComponents: 3 }],
  ])('of a tensor equals that of its rows, for %s', async (_, data, options) => {
    const rows = toFloat32(data);
    const pca = owned(await PCA.fit(rows, options));
    const wanted = pca[name](rows);
    expectClose(await read(pca[name](tensorOf(rows))), wanted, 2e-5 * Math.max(...wanted.map(Math.abs)));
  });

  test('drops the last axis, and reads nothing back', async () => {
    const pca = owned(await PCA.fit(iris.rows, { nComponents: 2 }));
    const reads = [vi.spyOn(tf.engine(), 'read'), vi.spyOn(tf.engine(), 'readSync')];
    const shapes = [[4], [0, 4], [2, 3, 4]].map((shape) => tf.tidy(() => pca[name](tf.ones(shape)).shape));
    const calls = reads.flatMap((spy) => spy.mock.calls);
    vi.restoreAllMocks();
    expect([shapes, calls]).toEqual([[[], [0], [2, 3]], []]);
  });
});

describe('data of rank 2', () => {
  const { rows } = planted(150, 40, [3, 2]);

  test.each(['eig', 'svd', 'qr'] as const)('has no density with two components from %s', async (solver) => {
    for (const data of [rows, transposed(rows)]) {
      const pca = await PCA.fit(data, { nComponents: 2, solver, ...float32 });
      await expectFailure(() => pca.logLikelihood(data), 'SINGULAR');
    }
  });

  test("has that count by 'mle', and by a share just under 1 at least", async () => {
    expect((await PCA.fit(tensorOf(rows), { nComponents: 'mle', ...float32 })).nComponents).toBe(2);
    const all = await PCA.fit(tensorOf(rows), { nComponents: 1 - 2 ** -53, ...float32 });
    expectClose(all.explainedVariance.slice(0, 2), [3, 2], 0, 1e-4);
  });
});

test('weights in float32 count as repeats', async () => {
  const weights = tabulate(150, (i) => i % 3);
  const weighted = await PCA.fit(tensorOf(iris.rows), { weights, scale: true, ...float32 });
  const repeated = await PCA.fit(
    iris.rows.flatMap((row, i) => tabulate(weights[i], () => row)),
    { scale: true },
  );
  expectClose(weighted.explainedVariance, repeated.explainedVariance, 0, 1e-4);
  expectClose(weighted.components, repeated.components, 1e-4);
});

describe('a covariance tensor', () => {
  const variances = tabulate(40, (i) => 0.75 ** i);
  const matrix = withEigenvalues(variances, 300);

  test.each([
    [4, 4, 1],
    [0.9, 9, 1],
    [4, 4, 1e-25],
    [4, 4, 1e25],
  ])('gives nComponents: %d by iteration on the backend (%#)', async (nComponents, count, gain) => {
    const pca = await PCA.fromCovariance(tensorOf(times(matrix, gain)), {
      nComponents,
      solver: 'qr',
      ...float32,
    });
    const exact = await PCA.fromCovariance(times(matrix, gain), { nComponents: count, precision: 'float64' });
    expect(pca.info).toMatchObject({ backend: tf.getBackend(), precision: 'float32', solver: 'qr' });
    expectClose(
      [pca.explainedVariance, pca.noiseVariance],
      [exact.explainedVariance, exact.noiseVariance],
      0,
      1e-4,
    );
    expectClose(pca.components, exact.components, 1e-3);
  });

  test('has null directions beyond its rank', async () => {
    const pca = await PCA.fromCovariance(tensorOf(withEigenvalues([3, 2], 300)), {
      nComponents: 4,
      ...float32,
    });
    expectClose([pca.explainedVariance, pca.noiseVariance], [3, 2, 0, 0, 0], 0, 1e-6);
  });
});
