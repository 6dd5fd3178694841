import * as fc from 'fast-check';
import { PCA, Whitener } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { covarianceOf, diagonal, identity, product, times, transposed } from '../support/algebra.js';
import { digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { dot, planted, randomRows, tabulate } from '../support/planted.js';

/** The linear part of a transform, which acts on rows. */
const matrixOf = (whitener: Whitener) =>
  whitener.transform(
    identity(whitener.nFeatures).map((row) => row.map((value, j) => value + whitener.mean[j])),
  );

describe.each(['pca', 'zca'] as const)('%s whitening', (method) => {
  test.each([false, true])(
    'gives wine the identity as covariance, and undoes it, with scale %s',
    async (scale) => {
      const whitener = await Whitener.fit(wine.rows, { method, scale });
      const white = whitener.transform(wine.rows);
      expectClose(covarianceOf(white), identity(13), 1e-9);
      expectClose(whitener.inverseTransform(white), wine.rows, 1e-9);
    },
  );

  test.each([1e-100, 1e100])('does not depend on a factor of %d', async (gain) => {
    const whiten = async (rows: number[][]) => (await Whitener.fit(rows, { method })).transform(rows);
    expectClose(await whiten(times(iris.rows, gain)), await whiten(iris.rows), 1e-11);
  });

  test('leaves data of any shape and rank a projection as covariance, and restores it', () =>
    fc.assert(
      fc.property(
        fc.integer({ min: 2, max: 12 }),
        fc.integer({ min: 1, max: 12 }),
        fc.integer({ min: 1, max: 12 }),
        fc.nat(1e6),
        async (n, d, most, seed) => {
          const rank = Math.min(n - 1, d, most);
          const { rows, components } = planted(
            n,
            d,
            tabulate(rank, (i) => 5 ** -i),
            seed,
          );
          const whitener = await Whitener.fit(rows, { method });
          const white = whitener.transform(rows);
          expect(whitener.rank).toBe(rank);
          expectClose(
            covarianceOf(white),
            method === 'pca' ? identity(rank) : product(transposed(components), components),
            1e-8,
          );
          expectClose(whitener.inverseTransform(white), rows, 1e-10);
        },
      ),
      { seed: 1 },
    ));

  test('honours ddof and weights', async () => {
    const whitener = await Whitener.fit(iris.rows, {
      method,
      ddof: 0,
      weights: tabulate(150, (i) => (i < 40 ? 2 : 1)),
    });
    expectClose(
      covarianceOf(whitener.transform([...iris.rows, ...iris.rows.slice(0, 40)]), 0),
      identity(4),
      1e-11,
    );
  });
});

test("PCA whitening gives scikit-learn's scores", async () => {
  const whitener = await Whitener.fit(wine.rows, { method: 'pca' });
  expectClose(whitener.transform(wine.rows.slice(0, 5)), wine.expected.whitenedScoresOfFirstRows, 1e-8);
});

test('PCA whitening drops null directions', async () => {
  const rows = randomRows(5, 100);
  rows[4] = rows[1];
  const white = (await Whitener.fit(rows, { method: 'pca' })).transform(rows);
  expectClose(covarianceOf(white), identity(3), 1e-12);
  expect((await Whitener.fit(digits.rows, { method: 'pca' })).nOutputs).toBe(61);
});

test('epsilon is added to each variance', async () => {
  const whitener = await Whitener.fit(iris.rows, { method: 'pca', epsilon: 0.1 });
  const shrunk = iris.expected.explainedVariance.map((variance) => variance / (variance + 0.1));
  expectClose(covarianceOf(whitener.transform(iris.rows)), diagonal(shrunk), 1e-12);
});

test.each([
  ['iris', iris.rows, 0],
  ['iris', iris.rows, 0.5],
  ['wide data', randomRows(4, 9), 0.01],
  [
    'equal rows',
    [
      [1, 2],
      [1, 2],
    ],
    4,
  ],
])(
  'ZCA of %s is the symmetric inverse root of the covariance plus epsilon (%#)',
  async (_, rows, epsilon) => {
    const whitener = await Whitener.fit(rows, { epsilon });
    const w = matrixOf(whitener);
    const covariance = covarianceOf(rows).map((row, i) => row.with(i, row[i] + epsilon));
    expectClose(w, transposed(w), 1e-12);
    expectClose(product(w, covariance, w), identity(w.length), 1e-11);
    // Of the symmetric roots, only one has no negative eigenvalue.
    await PCA.fromCovariance(w);
    const fresh = randomRows(3, w.length, 9);
    expectClose(whitener.inverseTransform(whitener.transform(fresh)), fresh, 1e-12);
  },
);

test('ZCA on the correlation matrix does not depend on the units, in null directions too', async () => {
  const inUnits = (rows: number[][]) => product(rows, diagonal([1, 1e3, 1e-4, 7, 2, 1]));
  const [rows, fresh] = [randomRows(4, 6), randomRows(2, 6, 2)];
  const [plain, rescaled] = await Promise.all(
    [rows, inUnits(rows)].map((x) => Whitener.fit(x, { scale: true, epsilon: 0.1 })),
  );
  expectClose(rescaled.transform(inUnits(fresh)), plain.transform(fresh), 1e-12);
  expectClose(rescaled.inverseTransform(plain.transform(fresh)), inUnits(fresh), 0, 1e-11);
});

test('equal rows whiten to zeros under ZCA, and to nothing under PCA', async () => {
  const rows = [
    [1, 2],
    [1, 2],
    [1, 2],
  ];
  const whitener = await Whitener.fit(rows);
  expectClose(
    [whitener.transform([5, 5]), whitener.inverseTransform([5, 5])],
    [
      [0, 0],
      [1, 2],
    ],
    0,
  );
  await expectFailure(() => Whitener.fit(rows, { method: 'pca' }), 'SINGULAR');
});

test('ZCA of 100,000 features stays in low-rank form', async () => {
  const rows = randomRows(12, 100_000);
  const whitener = await Whitener.fit(rows);
  const white = whitener.transform(rows);
  expect(whitener.rank).toBe(11);
  expectClose([dot(white[0], white[0]), dot(white[0], white[1])], [11 - 11 / 12, -11 / 12], 1e-9);
  expectClose(whitener.inverseTransform(white[3]), rows[3], 1e-9);
});

test('bad options are refused', async () => {
  for (const options of [{ method: 'cholesky' }, { epsilon: -1 }, { nComponents: 2 }]) {
    await expectFailure(
      () => Whitener.fit(iris.rows, options as any),
      'INVALID_OPTION',
      Object.keys(options)[0],
    );
  }
});
