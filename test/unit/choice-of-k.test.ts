import * as fc from 'fast-check';
import { PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import mleCases from '../data/mle.json';
import { diagonal, times } from '../support/algebra.js';
import { DATASETS, digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { planted, randomRows, SPECTRA, tabulate } from '../support/planted.js';

const countFor = async (rows: number[][], nComponents: number | 'mle', options = {}) =>
  (await PCA.fit(rows, { nComponents, ...options })).nComponents;

describe('a share of the variance', () => {
  describe.each(['auto', 'eig', 'svd', 'qr'] as const)('with %s', (solver) => {
    test.each(DATASETS)("gives scikit-learn's count for %s", async (_, { rows, expected }) => {
      expect(await countFor(rows, 0.95, { solver })).toBe(expected.componentsFor95Percent);
    });

    test('gives a valid count at the edges', async () => {
      expect(await countFor(iris.rows, 1 - 2 ** -53, { solver })).toBe(4);
      expect(await countFor(iris.rows, Number.MIN_VALUE, { solver })).toBe(1);
      expect([3, 4]).toContain(await countFor(randomRows(4, 9), 1 - 2 ** -53, { solver }));
      expect([1, 2]).toContain(
        await countFor(
          [
            [1, 2],
            [1, 2],
            [1, 2],
          ],
          0.5,
          { solver },
        ),
      );
      const { cumulativeVarianceRatio } = await PCA.fit(iris.rows);
      expect([2, 3]).toContain(await countFor(iris.rows, cumulativeVarianceRatio[1], { solver }));
    });
  });

  test('gives the fewest components that exceed it, in a fit and in truncate', () =>
    fc.assert(
      fc.property(
        fc.integer({ min: 2, max: 30 }),
        fc.integer({ min: 1, max: 30 }),
        fc.integer({ min: 1, max: 999 }),
        async (n, d, thousandths) => {
          const [rows, share] = [randomRows(n, d, thousandths), thousandths / 1000];
          const whole = await PCA.fit(rows);
          const count = 1 + whole.cumulativeVarianceRatio.findIndex((ratio) => ratio > share);
          expect([await countFor(rows, share), whole.truncate(share).nComponents]).toEqual([count, count]);
        },
      ),
      { seed: 1, numRuns: 50 },
    ));

  test('that few components reach is found by iteration', async () => {
    const { rows } = planted(
      600,
      500,
      tabulate(30, (i) => 2 ** -i),
    );
    const pca = await PCA.fit(rows, { nComponents: 0.9 });
    expect([pca.nComponents, pca.info.solver]).toEqual([4, 'qr']);
  });
});

describe("'mle'", () => {
  test.each([
    ['iris', iris],
    ['wine', wine],
  ])("gives scikit-learn's count for %s, in any units", async (_, { rows, expected }) => {
    for (const gain of [1, 1e-25, 1e25])
      expect(await countFor(times(rows, gain), 'mle')).toBe(expected.componentsByMle);
  });

  test("gives scikit-learn's counts for spectra that fade into noise", async () => {
    const counts = [];
    for (const { variances, nSamples } of mleCases) {
      counts.push(
        (await PCA.fromCovariance(diagonal(variances), { nComponents: 'mle', nSamples })).nComponents,
      );
    }
    expect(counts).toEqual(mleCases.map(({ count }) => count));
  });

  test.each([
    [[9, 4, 1, 1, 1, 1], 2],
    [[9, 9, 9, 1, 1, 1], 3],
    [[2, 2, 2, 2, 2, 2], 1],
    [[9, 4, 1], 3],
    [[], 1],
  ])('takes the tied or zero variances %j of 6 columns for %i', async (variances, count) => {
    expect(await countFor(planted(400, 6, variances).rows, 'mle')).toBe(count);
  });

  test('drops a column that is the mean of the others, and constant ones', async () => {
    const rows = randomRows(200, 5).map((row) => [...row, row.reduce((a, b) => a + b) / 5]);
    expect(await countFor(rows, 'mle')).toBe(5);
    expect(await countFor(digits.rows, 'mle')).toBe(61);
    expect(await countFor(randomRows(9, 1), 'mle')).toBe(1);
  });

  test('refuses fewer rows than columns', async () => {
    await expectFailure(() => countFor(randomRows(3, 5), 'mle'), 'INVALID_OPTION', '[3, 5]');
    await expectFailure(
      () => PCA.fromCovariance(diagonal([5, 4, 3, 2, 1]), { nComponents: 'mle', nSamples: 3 }),
      'INVALID_OPTION',
      '[3, 5]',
    );
  });
});

describe('truncate', () => {
  test.each([
    [40, 12],
    [12, 40],
  ])('equals a fit with that many components, at %i × %i', async (n, d) => {
    const { rows } = planted(n, d, SPECTRA.geometric(11));
    const options = { whiten: true, scale: true };
    const whole = await PCA.fit(rows, options);
    const [cut, fitted] = [
      whole.truncate(7).truncate(3),
      await PCA.fit(rows, { nComponents: 3, ...options }),
    ];
    for (const name of [
      'components',
      'explainedVarianceRatio',
      'singularValues',
      'noiseVariance',
      'totalVariance',
    ]) {
      expectClose(cut[name], fitted[name], 1e-10);
    }
    expectClose(cut.transform(rows), fitted.transform(rows), 1e-9);
    expect(whole.nComponents).toBe(12);
  });

  test('refuses what the model does not hold', async () => {
    const pca = await PCA.fit(iris.rows, { nComponents: 2 });
    for (const count of [0, 3, 1.5, NaN, '1', undefined])
      await expectFailure(() => pca.truncate(count as any), 'INVALID_OPTION', 'from 1 to 2');
    await expectFailure(() => pca.truncate(0.99), 'INVALID_OPTION', '0.977');
  });
});
