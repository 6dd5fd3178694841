import { PCA as MlPca } from 'ml-pca';
import { fromJSON, PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { covarianceOf, largestEntry } from '../support/algebra.js';
import { digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { randomRows } from '../support/planted.js';

const excluding = { scale: true, ignoreZeroVariance: true };
const withConstants = iris.rows.map(([a, b, c, d]) => [1, 2, a, b, 3, 4, c, d, 5]);

test.each<[string, number[][], object]>([
  ['the defaults', iris.rows, {}],
  ['scaled columns', wine.rows, { scale: true }],
  ['the covariance method', wine.rows, { method: 'covarianceMatrix', scale: true }],
  ['no centring', iris.rows, { center: false }],
  ['no centring, and so no scaling', iris.rows, { center: false, scale: true }],
  ['excluded columns', digits.rows.slice(0, 300), excluding],
  ['excluded columns side by side and at the ends', withConstants, excluding],
  ['constant columns', withConstants, { method: 'covarianceMatrix' }],
  ['wide data', randomRows(5, 12), {}],
  ['wide data and no centring', randomRows(5, 12), { center: false }],
  ['wide data by the covariance method', randomRows(5, 12), { method: 'covarianceMatrix' }],
])('a model with %s predicts as in ml-pca', (_, rows, options) => {
  const theirs = new MlPca(rows, options);
  const fresh = randomRows(4, rows[0].length, 7);
  const wanted = theirs.predict(fresh).to2DArray();
  for (const saved of [theirs.toJSON(), JSON.stringify(theirs)]) {
    const ours = PCA.fromJSON(saved);
    expectClose(ours.transform(fresh), wanted, 1e-13 * largestEntry(wanted));
    expectClose(ours.explainedVariance, theirs.getEigenvalues(), 1e-13);
    expectClose(ours.explainedVarianceRatio, theirs.getExplainedVariance(), 1e-13);
    expectClose(ours.inverseTransform(ours.transform(rows)), rows, 1e-9);
    expect(fromJSON(JSON.stringify(ours)).transform(fresh)).toEqual(fromJSON(saved).transform(fresh));
  }
});

test('an imported model can be truncated, scored and validated', async () => {
  const ours = PCA.fromJSON(new MlPca(iris.rows).toJSON()).truncate(2);
  expectClose(
    ours.logLikelihood(iris.rows.slice(0, 5)),
    iris.expected.twoComponents.logLikelihoodOfFirstRows,
    1e-10,
  );
  expect((await ours.validate(iris.rows)).ok).toBe(true);
  expect((await PCA.fromJSON(new MlPca(withConstants, excluding).toJSON()).validate(withConstants)).ok).toBe(
    true,
  );
});

test('a model of a covariance matrix has a mean of 0', () => {
  const ours = PCA.fromJSON(JSON.stringify(new MlPca(covarianceOf(iris.rows), { isCovarianceMatrix: true })));
  expectClose([ours.mean, ours.explainedVariance], [[0, 0, 0, 0], iris.expected.explainedVariance], 1e-13);
});

test('a NIPALS model predicts, but has no variances', async () => {
  const theirs = new MlPca(wine.rows, { method: 'NIPALS', nCompNIPALS: 3, scale: true });
  const ours = PCA.fromJSON(JSON.stringify(theirs));
  expectClose(ours.transform(wine.rows), theirs.predict(wine.rows).to2DArray(), 1e-12);
  await expectFailure(() => ours.explainedVariance, 'INVALID_MODEL', 'explainedVariance');
});

describe.each([0, -1e4, 1e9, 1.7e12])('with a mean of %d', (mean) => {
  const UNITS = { equal: () => 1, mixed: (j: number) => 10 ** (j % 4), large: () => 1e8 };
  const cases = [
    [2, 3],
    [3, 50],
    [6, 20],
    [19, 20],
    [20, 20],
    [12, 90],
    [30, 7],
  ].flatMap(([n, d], seed) =>
    Object.values(UNITS).flatMap((unit) => {
      const rows = randomRows(n, d, seed).map((row) => row.map((value, j) => mean + unit(j) * value));
      return [
        { rows, options: {} },
        { rows, options: { scale: true } },
        { rows: rows.map((row) => [7, ...row]), options: excluding },
      ].map((each) => ({ ...each, n, d }));
    }),
  );

  test.each(['SVD', 'covarianceMatrix'] as const)('every model by %s gives its variances', (method) => {
    for (const { rows, options } of cases) {
      for (const data of [rows, [...rows, rows[0]]]) {
        const theirs = new MlPca(data, { ...options, method });
        const wanted = theirs.getEigenvalues().map((value) => Math.max(0, value));
        expect(PCA.fromJSON(JSON.stringify(theirs)).explainedVariance).toEqual(wanted);
      }
    }
  });

  test('no model by NIPALS passes its sums of squares for variances', async () => {
    for (const { rows, options, n, d } of cases) {
      for (const nCompNIPALS of [1, 3].filter((count) => count < Math.min(n, d))) {
        const ours = PCA.fromJSON(
          JSON.stringify(new MlPca(rows, { ...options, method: 'NIPALS', nCompNIPALS })),
        );
        await expectFailure(() => ours.explainedVariance, 'INVALID_MODEL', 'explainedVariance');
      }
    }
  });
});

test('the last axis of wide data is null, however large the mean', () => {
  const rows = randomRows(6, 20).map((row) => row.map((value) => 1e9 + value));
  const ours = PCA.fromJSON(new MlPca(rows).toJSON());
  // n rows in general position are all equally far from their mean, at (n − 1)² / n.
  expectClose(ours.hotellingT2(rows), Array(6).fill(25 / 6), 1e-5);
});

test('NIPALS is recognized beside a column of timestamps', async () => {
  const rows = randomRows(30, 5).map(([time, ...rest]) => [
    ...rest.map((x) => 1e-4 * x),
    1.7e12 + 1e5 * time,
  ]);
  const ours = PCA.fromJSON(new MlPca(rows, { method: 'NIPALS' }).toJSON());
  await expectFailure(() => ours.explainedVariance, 'INVALID_MODEL', 'explainedVariance');
});

test('a damaged model is refused by the name of the field', async () => {
  const saved = JSON.parse(JSON.stringify(new MlPca(withConstants, excluding)));
  for (const [name, value] of [
    ['name', 'PLS'],
    ['U', null],
    ['U', saved.U.map((row) => row.slice(1))],
    ['U', saved.U.with(0, [1, 1, 1, 1])],
    ['S', []],
    ['means', [1]],
    ['means', undefined],
    ['stdevs', null],
    ['stdevs', [1, 0, 1, 1]],
    ['excludedFeatures', [0, 0, 2, 2, 9]],
  ]) {
    await expectFailure(() => fromJSON({ ...saved, [name]: value }), 'INVALID_MODEL', name);
  }
});
