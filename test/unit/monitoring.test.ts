import * as fc from 'fast-check';
import { PCA, Standardizer } from 'tfjs-pca';
import { contributions, controlLimits } from 'tfjs-pca/analysis';
import { describe, expect, test } from 'vitest';
import answers from '../data/analysis.json';
import { identity, mapEntries, product, times } from '../support/algebra.js';
import { DATASETS, digits, iris, wine } from '../support/datasets.js';
import { expectAlike, expectClose, expectFailure } from '../support/expectations.js';
import { hide, isComplete } from '../support/holes.js';
import { randomRows } from '../support/planted.js';
import { sparseRows } from '../support/sparse.js';

const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);
const shareAbove = (values: number[], limit: number) =>
  values.filter((value) => value > limit).length / values.length;

/** Normal rows of 12 columns, with three strong factors and noise of unequal sizes. */
function normalRows(count: number, seed: number) {
  const signal = product(randomRows(count, 3, seed), times(randomRows(3, 12, 99), 5));
  const noise = randomRows(count, 12, seed + 5000);
  return signal.map((row, i) => row.map((value, j) => value + noise[i][j] * (0.5 + j / 12)));
}

describe('controlLimits', () => {
  test.each(answers)("gives SciPy's limits for $name with $options", async ({ name, options, limits }) => {
    const { rows } = Object.fromEntries(DATASETS)[name];
    const pca = await PCA.fit(rows, options);
    for (const { confidence, t2, q } of limits)
      expectClose(Object.values(controlLimits(pca, rows, { confidence })), [t2, q], 0, 1e-7);
    expect(controlLimits(pca, rows)).toEqual(controlLimits(pca, rows, { confidence: 0.95 }));
  });

  test.each([0.9, 0.95, 0.99])('flags about what a confidence of %s leaves', async (confidence) => {
    const [training, later] = [normalRows(20_000, 1), normalRows(40_000, 2)];
    const pca = await PCA.fit(training, { nComponents: 3 });
    const { t2, q } = controlLimits(pca, training, { confidence });
    const shares = [shareAbove(pca.hotellingT2(later), t2), shareAbove(pca.reconstructionError(later), q)];
    expectClose(shares, [1 - confidence, 1 - confidence], 0, 0.2);
  });

  test.each([{}, { ddof: 0 }, { center: false }])(
    'has the exact limit of T² after only 8 rows, with %o',
    async (options) => {
      const shares: number[] = [];
      for (let seed = 0; seed < 1500; seed++) {
        const [training, later] = [randomRows(8, 3, 2 * seed), randomRows(40, 3, 2 * seed + 1)];
        const pca = await PCA.fit(training, options);
        shares.push(shareAbove(pca.hotellingT2(later), controlLimits(pca, training, { confidence: 0.8 }).t2));
      }
      expectClose(total(shares) / shares.length, 0.2, 0.012);
    },
  );

  test('raises no alarm for rounding, but does for a broken constraint', async () => {
    const rows = iris.rows.map(([a, b, c]) => [a, b, c, a + b - c]);
    for (const options of [{}, { nComponents: 3 }]) {
      const pca = await PCA.fit(rows, options);
      const { t2, q } = controlLimits(pca, rows);
      expect(shareAbove(pca.reconstructionError(rows), q)).toBe(0);
      expect(t2).toBe(controlLimits(pca.truncate(3), rows).t2);
      if (pca.nComponents === 3) expect(pca.reconstructionError([5, 3, 4, 4 + 1e-8])).toBeGreaterThan(q);
    }
  });

  test('holds for wide data, given other rows than the fitted ones', async () => {
    const pca = await PCA.fit(randomRows(50, 300, 1), { nComponents: 3 });
    const { q } = controlLimits(pca, randomRows(2000, 300, 2));
    expectClose(shareAbove(pca.reconstructionError(randomRows(2000, 300, 3)), q), 0.05, 0.015);
  });

  test.each([30, 100, 1e6])('is not brought down by one outlier of %d', async (size) => {
    const rows = normalRows(5000, 1);
    const pca = await PCA.fit(rows, { nComponents: 3 });
    const { q } = controlLimits(pca, rows.with(0, rows[0].with(2, size)));
    expect(shareAbove(pca.reconstructionError(rows), q)).toBeLessThan(0.051);
  });

  test('does not depend on the size of a column that the components hold', async () => {
    const [q, same] = await Promise.all(
      [1e4, 1e13].map(async (size) => {
        const rows = mapEntries(randomRows(500, 5), (value, j) => (j ? value : size * value));
        return controlLimits(await PCA.fit(rows, { nComponents: 1, precision: 'float64' }), rows).q;
      }),
    );
    expectClose(same, q, 0, 1e-3);
  });

  test('holds for errors that are nearly equal, and for any number of rows', async () => {
    const design = [
      [150, 1.2],
      [150, 1.5],
      [200, 1.2],
      [200, 1.5],
    ];
    expectClose(controlLimits(await PCA.fit(design, { nComponents: 1 }), design).q, 0.15 ** 2, 1e-12);
    for (const nSamples of [1e7, 1e9, 1e15]) {
      const pca = PCA.fromComponents({ components: identity(2), explainedVariance: [2, 1], nSamples });
      expectClose(controlLimits(pca, design).t2, -2 * Math.log(0.05), 0, 1e-6);
    }
  });

  test('takes n from the model, follows the units, and skips dropped rows', async () => {
    const pca = await PCA.fit(iris.rows, { nComponents: 2 });
    const { t2, q } = controlLimits(pca, iris.rows);
    expect(controlLimits(pca, iris.rows.slice(0, 20)).t2).toBe(t2);
    const { components, mean, explainedVariance } = pca;
    expect(controlLimits(PCA.fromComponents({ components, mean, explainedVariance }), iris.rows).t2).toBe(t2);
    for (const gain of [1e-130, 1e130]) {
      const rows = times(iris.rows, gain);
      expectClose(controlLimits(await PCA.fit(rows, { nComponents: 2 }), rows).q / gain ** 2, q, 0, 1e-9);
    }
    const holed = hide(iris.rows, 0.1);
    const dropping = await PCA.fit(holed, { nComponents: 2, missing: 'drop' });
    expect(controlLimits(dropping, holed)).toEqual(controlLimits(dropping, holed.filter(isComplete)));
  });

  test('refuses what has no limit', async () => {
    const pca = await PCA.fit(iris.rows, { nComponents: 2 });
    await expectFailure(() => controlLimits(pca, iris.rows, { confidence: 95 }), 'INVALID_OPTION', 'between');
    await expectFailure(() => controlLimits(pca, [iris.rows[0]]), 'INVALID_SHAPE', 'got 1');
    await expectFailure(() => controlLimits(pca, wine.rows), 'INVALID_SHAPE', 'Expected 4');
    await expectFailure(() => controlLimits(pca, hide(iris.rows)), 'NON_FINITE', 'row 0');
    const standardizer: any = await Standardizer.fit(iris.rows);
    await expectFailure(() => controlLimits(standardizer, iris.rows), 'INVALID_INPUT', 'Standardizer');
    const same = [iris.rows[0], iris.rows[0]];
    await expectFailure(async () => controlLimits(await PCA.fit(same), same), 'SINGULAR');
  });
});

describe('contributions', () => {
  test("sum to each row's T² and Q, and are never negative", () =>
    fc.assert(
      fc.property(
        fc.record({ n: fc.integer({ min: 3, max: 20 }), d: fc.integer({ min: 1, max: 20 }), seed: fc.nat() }),
        fc.record({ scale: fc.boolean(), whiten: fc.boolean(), center: fc.boolean() }),
        fc.integer({ min: 1, max: 20 }),
        async ({ n, d, seed }, options, k) => {
          const [rows, later] = [seed, seed + 1].map((s) =>
            mapEntries(randomRows(n, d, s), (value, j) => 3 + value * (j + 1)),
          );
          const pca = await PCA.fit(rows, { nComponents: Math.min(k, n, d), ...options });
          const { t2, q } = contributions(pca, later);
          expectClose(t2.map(total), pca.hotellingT2(later), 1e-12, 1e-9);
          expectClose(q.map(total), pca.reconstructionError(later), 1e-12, 1e-9);
          expect([...t2, ...q].every((row) => row.length === d && Math.min(...row) >= 0)).toBe(true);
        },
      ),
      { seed: 1, numRuns: 60 },
    ));

  test('name the column at fault', async () => {
    const pca = await PCA.fit(normalRows(500, 1), { nComponents: 3 });
    const faulty = normalRows(12, 2).map((row, j) => row.with(j, row[j] + 30));
    const worst = contributions(pca, faulty).q.map((row) => row.indexOf(Math.max(...row)));
    expect(worst).toEqual([...faulty.keys()]);
  });

  test('come in the kind of data that went in', async () => {
    const rows = digits.rows.slice(0, 50);
    const pca = await PCA.fit(digits.rows, { nComponents: 5, missing: 'drop', featureNames: digits.names });
    const expected = contributions(pca, rows);
    const record = Object.fromEntries(digits.names.map((name, j) => [name, rows[3][j]]));
    for (const key of ['t2', 'q'] as const) {
      const flat = contributions(pca, { data: new Float32Array(rows.flat()), shape: [50, 64] })[key];
      expect([flat.data.constructor, flat.shape]).toEqual([Float32Array, [50, 64]]);
      expectClose(flat.data, expected[key], 1e-12, 1e-6);
      for (const one of [rows[3], record]) expectClose(contributions(pca, one)[key], expected[key][3], 1e-10);
      expectClose(contributions(pca, sparseRows(rows))[key].data, expected[key], 1e-10);
      const blank = rows[0].map(() => NaN);
      expectAlike(contributions(pca, rows.with(1, blank))[key], expected[key].with(1, blank), 1e-10);
    }
    const huge = { data: new Float32Array(128).fill(1e30, 64), shape: [2, 64] };
    await expectFailure(() => contributions(pca, huge), 'OUT_OF_RANGE', 'row 1');
  });
});
