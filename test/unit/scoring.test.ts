import { inverse, Matrix } from 'ml-matrix';
import { PCA } from 'tfjs-pca';
import { expect, test } from 'vitest';
import { covarianceOf, determinantOf, product, times, transposed } from '../support/algebra.js';
import { DATASETS, digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { dot, planted, randomRows } from '../support/planted.js';

test.each(DATASETS)(
  "the log-likelihood of %s is scikit-learn's, with and without whitening",
  async (_, { rows, expected }) => {
    for (const whiten of [false, true]) {
      const pca = await PCA.fit(rows, { nComponents: 2, whiten });
      expectClose(pca.logLikelihood(rows.slice(0, 5)), expected.twoComponents.logLikelihoodOfFirstRows, 1e-8);
    }
  },
);

test.each([
  ['tall', iris.rows, { nComponents: 2 }],
  ['scaled', wine.rows, { nComponents: 3, scale: true }],
  ['whole', iris.rows, { scale: [1, 2, 3, 4] }],
  ['wide', randomRows(5, 8), { nComponents: 2 }],
])(
  "the log-likelihood of a %s model is the Gaussian density of its covariance, in the data's units",
  async (_, rows, options) => {
    const pca = await PCA.fit(rows, options);
    const covariance = pca.covariance();
    const precision = inverse(new Matrix(covariance)).to2DArray();
    const peak = -Math.log(determinantOf(times(covariance, 2 * Math.PI))) / 2;
    const wanted = rows.map((row) => {
      const centered = row.map((value, j) => value - pca.mean[j]);
      return peak - dot(centered, product([centered], precision)[0]) / 2;
    });
    expectClose(pca.logLikelihood(rows), wanted, 1e-9);
  },
);

test.each([1e-100, 1e100])('a factor of %d shifts the log-likelihood by its logarithm', async (gain) => {
  const rows = times(iris.rows, gain);
  const wanted = iris.expected.twoComponents.logLikelihoodOfFirstRows.map(
    (value) => value - 4 * Math.log(gain),
  );
  expectClose((await PCA.fit(rows, { nComponents: 2 })).logLikelihood(rows.slice(0, 5)), wanted, 1e-10);
});

test.each([
  ['constant columns', digits.rows, undefined],
  ['as many components as its rank', planted(30, 6, [3, 2]).rows, 2],
  ['fewer rows than columns', randomRows(4, 9), undefined],
  [
    'equal rows',
    [
      [1, 2],
      [1, 2],
    ],
    1,
  ],
])('data with %s has no density', async (_, rows, nComponents) => {
  const pca = await PCA.fit(rows, { nComponents });
  await expectFailure(() => pca.logLikelihood(rows), 'SINGULAR', 'fewer components');
  expect([...pca.hotellingT2(rows), ...pca.reconstructionError(rows)].every(Number.isFinite)).toBe(true);
});

test.each(['eig', 'svd', 'qr'] as const)(
  "%s's own rounding is not taken for noise with a density",
  async (solver) => {
    for (const [n, d] of [
      [30, 6],
      [6, 30],
      [200, 60],
      [60, 200],
    ]) {
      const { rows } = planted(n, d, [1, 1e-4]);
      const pca = await PCA.fit(rows, { nComponents: 2, solver });
      await expectFailure(() => pca.logLikelihood(rows), 'SINGULAR');
    }
  },
);

test('the reconstruction error is the squared distance to the reconstruction, after scaling', async () => {
  const pca = await PCA.fit(wine.rows, { nComponents: 3, scale: true, whiten: true });
  const gaps = pca
    .inverseTransform(pca.transform(wine.rows))
    .map((row, i) => row.map((value, j) => (value - wine.rows[i][j]) / pca.scale[j]));
  expectClose(
    pca.reconstructionError(wine.rows),
    gaps.map((gap) => dot(gap, gap)),
    1e-11,
  );
});

test('a tiny reconstruction error keeps its digits', async () => {
  const { rows } = planted(50, 6, [1, 1, 1e-16]);
  const errors = (await PCA.fit(rows, { nComponents: 2 })).reconstructionError(rows);
  expectClose(
    errors.reduce((a, b) => a + b),
    49e-16,
    0,
    1e-6,
  );
});

test.each(DATASETS)(
  "Hotelling's T² of %s is the squared length of the whitened scores",
  async (_, { rows, expected }) => {
    const pca = await PCA.fit(rows, { nComponents: expected.nComponents });
    expectClose(
      pca.hotellingT2(rows.slice(0, 5)),
      expected.whitenedScoresOfFirstRows.map((row) => dot(row, row)),
      1e-7,
    );
  },
);

test.each(['logLikelihood', 'reconstructionError', 'hotellingT2'] as const)(
  '%s gives one number for each row of any plain data',
  async (name) => {
    const records = iris.rows.map(([a, b, c, d]) => ({ d, c, b, a }));
    const pca = await PCA.fit(
      iris.rows.map(([a, b, c, d]) => ({ a, b, c, d })),
      { nComponents: 2 },
    );
    const wanted = pca[name](iris.rows);
    expect(pca[name](records)).toEqual(wanted);
    expect(pca[name]({ data: Float64Array.from(iris.rows.flat()), shape: [150, 4] })).toEqual({
      data: Float64Array.from(wanted),
      shape: [150],
    });
    expect(pca[name](iris.rows[3])).toBeCloseTo(wanted[3], 12);
    expect(pca[name](records[3])).toBeCloseTo(wanted[3], 12);
    await expectFailure(() => pca[name]([1, 2]), 'INVALID_SHAPE', /4.*2/);
  },
);

test('100,000 features are scored without a covariance matrix', async () => {
  const { rows } = planted(6, 100_000, [5, 4, 3, 2, 1]);
  const pca = await PCA.fit(rows, { nComponents: 2 });
  const [t2, q] = [pca.hotellingT2(rows), pca.reconstructionError(rows)];
  expectClose(
    [t2, q].map((values) => values.reduce((a, b) => a + b)),
    [10, 30],
    1e-9,
  );
  const peak = pca.logLikelihood(pca.mean);
  expectClose(
    pca.logLikelihood(rows),
    t2.map((value, i) => peak - (value + q[i] / pca.noiseVariance) / 2),
    1e-8,
  );
  await expectFailure(() => pca.covariance(), 'TOO_LARGE', 'loadings');
});

test('all the components give back the covariance, as do their loadings', async () => {
  const covariance = covarianceOf(wine.rows);
  expectClose((await PCA.fit(wine.rows, { scale: true })).covariance(), covariance, 1e-10);
  const { loadings } = await PCA.fit(wine.rows);
  expectClose(product(transposed(loadings), loadings), covariance, 1e-8);
});

test('the summary is a table of the variances', async () => {
  expect((await PCA.fit(iris.rows, { nComponents: 2 })).summary().split('\n')).toEqual([
    'Component  Std. dev.  Variance   Share  Cumulative',
    'PC1           2.0563    4.2282  92.46%      92.46%',
    'PC2          0.49262   0.24267   5.31%      97.77%',
  ]);
});
