import * as fc from 'fast-check';
import { PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { covarianceOf, diagonal, mapEntries, product, times, withEigenvalues } from '../support/algebra.js';
import { DATASETS, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { randomRows, tabulate } from '../support/planted.js';

describe('weights', () => {
  test('count as repeats of the rows, tall or wide', () =>
    fc.assert(
      fc.property(
        fc
          .array(fc.nat(3), { minLength: 3, maxLength: 14 })
          .filter((weights) => weights.filter(Boolean).length >= 3),
        fc.integer({ min: 2, max: 14 }),
        fc.constantFrom('eig', 'svd', 'qr'),
        fc.boolean(),
        fc.boolean(),
        async (weights, d, solver, scale, center) => {
          const rows = randomRows(weights.length, d, d);
          const options = { nComponents: 1, solver, scale, center };
          const weighted = await PCA.fit(rows, { weights, ...options });
          const repeated = await PCA.fit(
            rows.flatMap((row, i) => tabulate(weights[i], () => row)),
            options,
          );
          for (const name of ['nSamples', 'mean', 'scale', 'components', 'singularValues', 'noiseVariance']) {
            expectClose(weighted[name], repeated[name], 1e-8);
          }
        },
      ),
      { seed: 1 },
    ));

  test('that sum to 1 need ddof: 0', async () => {
    const weights = tabulate(150, () => 1 / 256);
    await expectFailure(() => PCA.fit(iris.rows, { weights }), 'INVALID_OPTION', 'ddof: 0');
    const [weighted, plain] = await Promise.all(
      [{ weights }, {}].map((options) => PCA.fit(iris.rows, { ddof: 0, nComponents: 2, ...options })),
    );
    expectClose(
      [weighted.explainedVariance, weighted.noiseVariance],
      [plain.explainedVariance, plain.noiseVariance],
      1e-13,
    );
  });

  test.each([
    [1, 2, 3, 4],
    [1, 0, 0, 1],
  ])('are passed again to validate a wide fit (%#)', async (...weights) => {
    const rows = randomRows(4, 20);
    for (const nComponents of [1, undefined]) {
      const pca = await PCA.fit(rows, { weights, nComponents });
      expect((await pca.validate(rows, { weights })).ok).toBe(true);
      expect((await pca.validate(rows)).ok).toBe(false);
    }
  });

  test('are checked', async () => {
    const fit = (weights: unknown) => () => PCA.fit(randomRows(3, 2), { weights } as any);
    await expectFailure(fit([1, 1]), 'INVALID_OPTION', '3 numbers');
    await expectFailure(fit([1, -1, 1]), 'INVALID_OPTION', 'weights[1]');
    await expectFailure(fit([1, 1, NaN]), 'INVALID_OPTION', 'weights[2]');
    await expectFailure(fit([0, 0, 0]), 'INVALID_OPTION', 'above 0');
  });
});

test('a vector for scale divides the columns', async () => {
  const scale = [2, 0.5, 10, 1];
  const divided = mapEntries(iris.rows, (value, j) => value / scale[j]);
  const pca = await PCA.fit(iris.rows, { scale });
  expect(pca.scale).toEqual(scale);
  expectClose(pca.transform(iris.rows), (await PCA.fit(divided)).transform(divided), 1e-11);
  await expectFailure(() => PCA.fit(iris.rows, { scale: [1, 0, 1, 1] }), 'INVALID_OPTION', 'scale[1]');
});

describe('fromCovariance', () => {
  const scatter = [
    [48.91593255, 7.11744916, 7.20810281],
    [7.11744916, 37.92902984, 2.7370493],
    [7.20810281, 2.7370493, 35.6363759],
  ];

  test('takes a scatter matrix', async () => {
    const eigenvalues = [55.39885596, 34.65493432, 32.42754801];
    expectClose((await PCA.fromCovariance(scatter)).explainedVariance, eigenvalues, 2e-8);
    const pca = await PCA.fromCovariance(scatter, { scatter: true, nSamples: 40 });
    expectClose(pca.explainedVariance, times([eigenvalues], 1 / 39), 1e-9);
    expectClose(pca.singularValues, eigenvalues.map(Math.sqrt), 1e-8);
    expectClose(pca.components[0], [0.84190486, 0.39978877, 0.36244329], 1e-8);
    for (const options of [{}, { scatter: true, nSamples: 40 }]) {
      const scaled = await PCA.fromCovariance(scatter, { scale: true, ...options });
      expectClose(
        [scaled.components[0], scaled.totalVariance],
        [0.65043619, 0.53023618, 0.54385876, 3],
        1e-8,
      );
    }
  });

  test.each(DATASETS)("gives scikit-learn's answers for %s", async (_, { rows, expected }) => {
    const [matrix, first] = [covarianceOf(rows), rows.slice(0, 5)];
    const fit = (options: object) =>
      PCA.fromCovariance(matrix, { mean: expected.mean, nSamples: rows.length, ...options });
    for (const solver of ['auto', 'eig', 'qr']) {
      const pca = await fit({ nComponents: expected.nComponents, whiten: true, solver });
      expectClose(pca.singularValues, expected.singularValues, 0, 1e-9);
      expectClose(pca.transform(first), expected.whitenedScoresOfFirstRows, 1e-7);
      expect((await pca.validate(rows)).ok).toBe(true);
      expectClose(
        (await fit({ nComponents: 2, solver })).logLikelihood(first),
        expected.twoComponents.logLikelihoodOfFirstRows,
        1e-7,
      );
      expect((await fit({ nComponents: 0.95, solver })).nComponents).toBe(expected.componentsFor95Percent);
    }
  });

  test('keeps the small variances of a float32 matrix in mixed units', async () => {
    const fit = (rows: number[][], nComponents?: number) =>
      PCA.fromCovariance(
        covarianceOf(rows).map((row) => Float32Array.from(row)),
        { nComponents },
      );
    expectClose((await fit(wine.rows, 12)).noiseVariance, wine.expected.explainedVariance[12], 0, 1e-4);

    // The dependent columns leave rounding of either sign that dwarfs the last column's variance.
    const rows = randomRows(50, 3).map(([a, b, c]) => [a, b, a + b, a - b / 3, 0.7 * a, 0.3 * b, 1e-6 * c]);
    const { explainedVariance } = await PCA.fit(rows);
    expectClose((await fit(rows)).explainedVariance, explainedVariance, 1e-25, 1e-4);
    expectClose((await fit(rows, 3)).explainedVariance, explainedVariance.slice(0, 3), 0, 1e-4);
  });

  test.each([
    ['in full', (value: number) => value],
    ['with six digits', (value: number) => Number(value.toPrecision(6))],
  ])('scores 0 along the null directions of a singular matrix given %s', async (_, print) => {
    const matrix = mapEntries(withEigenvalues([3, 2, 1], 30), print);
    for (const nComponents of [5, 30]) {
      const pca = await PCA.fromCovariance(matrix, { whiten: true, nComponents });
      expectClose(pca.explainedVariance.slice(0, 3), [3, 2, 1], 1e-5);
      expectClose(
        pca.transform(randomRows(1, 30)[0]).slice(3),
        tabulate(nComponents - 3, () => 0),
        0,
      );
      expect(pca.noiseVariance).toBe(0);
    }
  });

  test('takes a rounded singular matrix that has a constant column', async () => {
    const matrix = mapEntries(withEigenvalues([3, 2, 1], 30), (value) => Number(value.toPrecision(6)));
    const pca = await PCA.fromCovariance([...matrix.map((row) => [...row, 0]), tabulate(31, () => 0)]);
    expectClose(
      pca.explainedVariance,
      tabulate(31, (i) => Math.max(0, 3 - i)),
      1e-5,
    );
  });

  test('keeps a variance that is tiny beside the trace, but above the promise', async () => {
    const values = tabulate(256, (i) => (i < 255 ? 1 - i / 1000 : 2e-12));
    const pca = await PCA.fromCovariance(withEigenvalues(values, 256));
    expectClose(pca.explainedVariance, values, 1e-14);
  });

  test("needs no backend to factor, even for precision: 'float32'", async () => {
    const pca = await PCA.fromCovariance(diagonal([1, 3]), { precision: 'float32', solver: 'eig' });
    expectClose(pca.explainedVariance, [3, 1], 1e-14);
  });

  test('takes a zero matrix, and scales a constant column by 1', async () => {
    const zero = await PCA.fromCovariance(diagonal([0, 0]), { scale: true, whiten: true });
    expectClose([zero.explainedVarianceRatio, zero.transform([1, 2])], [0, 0, 0, 0], 0);
    expect((await PCA.fromCovariance(diagonal([0, 4]), { scale: true })).scale).toEqual([1, 2]);
  });

  test.each([1e-250, 1e250])('takes a matrix times %d', async (gain) => {
    expectClose(
      (await PCA.fromCovariance(times(scatter, gain))).explainedVariance[0],
      55.39885596 * gain,
      0,
      1e-9,
    );
    const mixed = product(
      diagonal([gain ** 0.5, 1, gain ** -0.5]),
      scatter,
      diagonal([gain ** 0.5, 1, gain ** -0.5]),
    );
    expectClose(
      (await PCA.fromCovariance(mixed, { scale: true })).components[0],
      [0.65043619, 0.53023618, 0.54385876],
      1e-8,
    );
  });

  describe('of a large matrix', () => {
    const variances = tabulate(40, (i) => 0.75 ** i);
    const matrix = withEigenvalues(variances, 600);

    test.each([
      [4, 4],
      [0.9, 9],
    ])('finds nComponents: %d by iteration', async (nComponents, count) => {
      const pca = await PCA.fromCovariance(matrix, { nComponents });
      expect(pca.info.solver).toBe('qr');
      expectClose(pca.explainedVariance, variances.slice(0, count), 0, 1e-10);
      expectClose(pca.noiseVariance, variances.slice(count).reduce((a, b) => a + b) / (600 - count), 0, 1e-9);
    });

    test('says when the iteration is cut short', () =>
      expectFailure(
        () => PCA.fromCovariance(matrix, { nComponents: 4, solver: 'qr', maxIterations: 1 }),
        'NOT_CONVERGED',
      ));

    test('refuses a negative eigenvalue, or finds the leading ones in spite of it', async () => {
      const indefinite = withEigenvalues([...variances, -3], 600).map((row, i) => row.with(i, row[i] + 0.2));
      await expectFailure(() => PCA.fromCovariance(indefinite), 'INVALID_INPUT', 'linalg.eigh');
      const outcome = await PCA.fromCovariance(indefinite, { nComponents: 2 }).catch((error) => error);
      if (outcome instanceof PCA) expectClose(outcome.explainedVariance, [1.2, 0.95], 1e-9);
      else expect(outcome.code).toBe('INVALID_INPUT');
    });
  });

  test('takes its column names from records', async () => {
    const pca = await PCA.fromCovariance([
      { a: 4, b: 0 },
      { a: 0, b: 1 },
    ]);
    expect(pca.transform({ b: 2, a: 1 })).toEqual([1, 2]);
  });

  test('refuses what is not a covariance', async () => {
    const fit =
      (matrix: number[][], options = {}) =>
      () =>
        PCA.fromCovariance(matrix, options);
    await expectFailure(fit(iris.rows), 'INVALID_SHAPE', '[150, 4]');
    await expectFailure(
      fit([
        [1, 0.5],
        [0, 1],
      ]),
      'INVALID_INPUT',
      'symmetric',
    );
    await expectFailure(
      fit([
        [1, 0],
        [0, -1],
      ]),
      'INVALID_INPUT',
      'negative variance',
    );
    await expectFailure(
      fit([
        [1, 2],
        [2, 1],
      ]),
      'INVALID_INPUT',
      'correlation beyond 1',
    );
    await expectFailure(
      fit([
        [1, 0],
        [0, NaN],
      ]),
      'NON_FINITE',
      'row 1, column 1',
    );
    for (const options of [{ scatter: true }, { nComponents: 'mle' }, { nSamples: 1 }])
      await expectFailure(fit(scatter, options), 'INVALID_OPTION', 'nSamples');
    await expectFailure(fit(scatter, { mean: [1] }), 'INVALID_OPTION', 'mean');
    await expectFailure(fit(scatter, { nComponents: 4 }), 'INVALID_OPTION', 'at most 3');
    await expectFailure(fit(scatter, { center: false }), 'INVALID_OPTION', 'center');
    await expectFailure(async () => (await fit(scatter)()).singularValues, 'INVALID_MODEL', 'nSamples');
  });
});

describe('fromComponents', () => {
  test.each(DATASETS)("repeats scikit-learn's model of %s", async (_, { rows, expected }) => {
    const { components, mean, explainedVariance, explainedVarianceRatio, twoComponents } = expected;
    const first = rows.slice(0, 5);
    expectClose(PCA.fromComponents({ components, mean }).transform(first), expected.scoresOfFirstRows, 1e-10);
    const whitening = PCA.fromComponents({ components, mean, explainedVariance, whiten: true });
    expectClose(whitening.transform(first), expected.whitenedScoresOfFirstRows, 1e-10);
    expect((await whitening.validate(rows)).ok).toBe(true);

    for (const rest of [
      { noiseVariance: twoComponents.noiseVariance },
      { explainedVarianceRatio: explainedVarianceRatio.slice(0, 2) },
      { totalVariance: explainedVariance[0] / explainedVarianceRatio[0] },
    ]) {
      const two = PCA.fromComponents({
        components: components.slice(0, 2),
        explainedVariance: explainedVariance.slice(0, 2),
        mean,
        nSamples: rows.length,
        ...rest,
      });
      expectClose(two.logLikelihood(first), twoComponents.logLikelihoodOfFirstRows, 1e-8);
      expectClose(two.explainedVarianceRatio, explainedVarianceRatio.slice(0, 2), 1e-12);
      expectClose(two.singularValues, expected.singularValues.slice(0, 2), 1e-9);
    }
  });

  test('keeps signs, and takes components printed with five digits', () => {
    const components = mapEntries(wine.expected.components, (value) => -value.toFixed(5));
    expectClose(PCA.fromComponents({ components }).components, components, 0);
  });

  test('says what it lacks', async () => {
    const bare = PCA.fromComponents({
      components: [
        [1, 0, 0],
        [0, 1, 0],
      ],
    });
    expect(bare.truncate(1).reconstructionError([1, 2, 3])).toBe(13);
    await expectFailure(() => bare.loadings, 'INVALID_MODEL', 'explainedVariance');
    await expectFailure(() => bare.hotellingT2([1, 2, 3]), 'INVALID_MODEL', 'explainedVariance');
    const partial = PCA.fromComponents({ components: [[1, 0]], explainedVariance: [2] });
    await expectFailure(() => partial.logLikelihood([1, 2]), 'INVALID_MODEL', 'totalVariance');
  });

  test.each([
    [{ components: undefined }, 'components'],
    [{ components: [[1, 1]] }, 'length 1'],
    [{ components: [[0.6], [0.8]] }, 'one axis in each row'],
    [{ mean: [1] }, 'mean'],
    [{ whiten: true }, 'explainedVariance'],
    [{ explainedVariance: [-1] }, 'explainedVariance[0]'],
    [{ components: diagonal([1, 1]), explainedVariance: [1, 2] }, 'largest first'],
    [{ explainedVariance: [2], totalVariance: 1 }, 'total variance'],
    [{ explainedVariance: [2], explainedVarianceRatio: [92.5] }, 'total variance'],
    [{ nSamples: 1 }, 'nSamples'],
    [{ components_: [] }, 'components_'],
  ])('refuses %j', (input, message) =>
    expectFailure(
      () => PCA.fromComponents({ components: [[1, 0]], ...input } as any),
      'INVALID_OPTION',
      message,
    ),
  );
});
