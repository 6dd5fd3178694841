// What scikit-learn documents of its PCA, and where this library differs on purpose (docs/migrating.md).
import { PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import {
  covarianceOf,
  diagonal,
  identity,
  mapEntries,
  meanOf,
  product,
  times,
  transposed,
} from '../support/algebra.js';
import { iris } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { dot, planted, randomRows, tabulate } from '../support/planted.js';

const total = (values: number[]) => values.reduce((a, b) => a + b);

describe.each(['auto', 'eig', 'svd', 'qr'] as const)('with %s', (solver) => {
  describe.each([
    ['tall', 60, 9],
    ['wide', 9, 60],
  ])('on %s data', (_, n, d) => {
    const rows = mapEntries(randomRows(n, d), (value, j) => value * 0.9 ** j + j);

    test('all min(n, d) components are kept by default, and explain everything', async () => {
      const pca = await PCA.fit(rows, { solver });
      expect([pca.nComponents, pca.nSamples, pca.nFeatures, pca.noiseVariance]).toEqual([9, n, d, 0]);
      expectClose(product(pca.components, transposed(pca.components)), identity(9), 1e-12);
      expectClose(total(pca.explainedVarianceRatio), 1, 1e-12);
      expectClose(pca.inverseTransform(pca.transform(rows)), rows, 1e-10);
      expect(pca.explainedVariance).toEqual(pca.explainedVariance.toSorted((a, b) => b - a));
    });

    test('scores are centred and uncorrelated, with the explained variances and the singular values as lengths', async () => {
      const { model, scores } = await PCA.fitTransform(rows, { nComponents: 3, solver });
      expect(scores).toEqual(model.transform(rows));
      expectClose(meanOf(scores), [0, 0, 0], 1e-12);
      expectClose(covarianceOf(scores), diagonal(model.explainedVariance), 1e-9);
      expectClose(
        transposed(scores).map((column) => Math.sqrt(dot(column, column))),
        model.singularValues,
        1e-9,
      );
    });

    test('the noise variance is the mean of the discarded variances', async () => {
      const [few, all] = await Promise.all(
        [3, 9].map((nComponents) => PCA.fit(rows, { nComponents, solver })),
      );
      expectClose(few.noiseVariance, total(all.explainedVariance.slice(3)) / 6, 0, 1e-9);
      expectClose(few.explainedVarianceRatio, all.explainedVarianceRatio.slice(0, 3), 1e-10);
    });

    test('whitening changes the scores, but neither the components nor the reconstruction', async () => {
      const [plain, white] = await Promise.all(
        [false, true].map((whiten) => PCA.fit(rows, { nComponents: 3, whiten, solver })),
      );
      expectClose(covarianceOf(white.transform(rows)), identity(3), 1e-9);
      expectClose(white.components, plain.components, 1e-9);
      expectClose(
        white.inverseTransform(white.transform(rows)),
        plain.inverseTransform(plain.transform(rows)),
        1e-9,
      );
      expectClose(white.covariance(), plain.covariance(), 1e-9);
    });

    test("each component's largest entry is positive, so negating the data changes none", async () => {
      const [{ components }, negated] = await Promise.all(
        [1, -1].map((sign) => PCA.fit(times(rows, sign), { nComponents: 3, solver })),
      );
      for (const component of components)
        expect(Math.max(...component)).toBeGreaterThan(-Math.min(...component));
      expectClose(negated.components, components, 1e-9);
    });

    test('a fit is repeatable, and leaves its input alone', async () => {
      const data = Float64Array.from(rows.flat());
      const fit = () => PCA.fit({ data, shape: [n, d] }, { nComponents: 2, scale: true, solver });
      expect((await fit()).toJSON()).toEqual((await fit()).toJSON());
      expect([...data]).toEqual(rows.flat());
    });

    test('a count outside 1 to min(n, d) is refused', async () => {
      for (const nComponents of [-1, 0, 1.5, 10])
        await expectFailure(() => PCA.fit(rows, { nComponents, solver }), 'INVALID_OPTION', 'nComponents');
    });
  });

  test('the data is centred but not scaled', async () => {
    const rows = mapEntries(randomRows(100, 3), (value, j) => 50 + value * (j === 1 ? 1000 : 1));
    const pca = await PCA.fit(rows, { nComponents: 1, solver });
    expectClose(
      [pca.components[0], pca.scale],
      [
        [0, 1, 0],
        [1, 1, 1],
      ],
      1e-3,
    );
    expectClose(pca.mean, meanOf(rows), 1e-11);
  });
});

test('held-out data is likeliest under the true number of components', async () => {
  const noise = randomRows(1000, 12, 5);
  const rows = planted(1000, 12, [30, 20, 10]).rows.map((row, i) =>
    row.map((value, j) => value + noise[i][j]),
  );
  const pca = await PCA.fit(rows.slice(0, 200));
  const scores = tabulate(12, (i) => total(pca.truncate(i + 1).logLikelihood(rows.slice(200))));
  expect(scores.indexOf(Math.max(...scores)) + 1).toBe(3);
  expect((await PCA.fit(rows, { nComponents: 'mle' })).nComponents).toBe(3);
});

test("the mean log-likelihood of the training data is minus the Gaussian's entropy", async () => {
  const pca = await PCA.fit(iris.rows, { nComponents: 2, ddof: 0 });
  const variances = [...pca.explainedVariance, pca.noiseVariance, pca.noiseVariance];
  const entropy = total(variances.map((variance) => Math.log(2 * Math.PI * Math.E * variance) / 2));
  expectClose(total(pca.logLikelihood(iris.rows)) / 150, -entropy, 1e-12);
});

test('whole numbers are fitted as their floating-point values', async () => {
  const rows = mapEntries(iris.rows, (value) => Math.round(10 * value));
  const pca = await PCA.fit({ data: Uint8Array.from(rows.flat()), shape: [150, 4] });
  expectClose(pca.explainedVariance, times([iris.expected.explainedVariance], 100), 1e-10);
});

describe('unlike in scikit-learn', () => {
  test('a null direction is whitened to 0', async () => {
    const pca = await PCA.fit(
      [0, 1, 5, 6].map((t) => [3 * t, t, 2 * t]),
      { nComponents: 2, whiten: true },
    );
    expectClose(pca.transform([7, -2, 4])[1], 0, 0);
  });

  test('constant data has ratios of 0, not NaN', async () => {
    expect(
      (
        await PCA.fit([
          [1, 2],
          [1, 2],
        ])
      ).explainedVarianceRatio,
    ).toEqual([0, 0]);
  });

  test('the first of two entries that nearly tie is the positive one', async () => {
    const { components } = await PCA.fit([
      [1, -1.00001],
      [-1, 1.00001],
    ]);
    expect(components[0].map(Math.sign)).toEqual([1, -1]);
  });
});
