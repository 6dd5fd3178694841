import { Standardizer } from 'tfjs-pca';
import { expect, test } from 'vitest';
import { covarianceOf, meanOf, times } from '../support/algebra.js';
import { iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { randomRows, tabulate } from '../support/planted.js';

const variancesOf = (rows: number[][], ddof?: number) => covarianceOf(rows, ddof).map((row, j) => row[j]);

test.each([0, 1, undefined])('columns get a mean of 0 and a variance of 1, with ddof %s', async (ddof) => {
  const standardizer = await Standardizer.fit(wine.rows, { ddof });
  expectClose(standardizer.mean, wine.expected.mean, 0, 1e-14);
  expectClose(standardizer.scale, variancesOf(wine.rows, ddof).map(Math.sqrt), 0, 1e-14);
  const standard = standardizer.transform(wine.rows);
  expectClose(
    meanOf(standard),
    tabulate(13, () => 0),
    1e-14,
  );
  expectClose(
    variancesOf(standard, ddof),
    tabulate(13, () => 1),
    1e-14,
  );
  expectClose(standardizer.inverseTransform(standard), wine.rows, 0, 1e-14);
});

test.each([{}, { weights: tabulate(500, (i) => 0.1 + (i % 7)) }])(
  'a constant column scales to exactly 0 and comes back (%#)',
  async (options) => {
    const rows = randomRows(500, 1).map(([value]) => [9.81, value, 0, -1e300]);
    const standardizer = await Standardizer.fit(rows, options);
    const constants = (row: number[]) => [row[0], row[2], row[3]];
    const standard = standardizer.transform(rows);
    expect(constants(standardizer.scale)).toEqual([1, 1, 1]);
    expect(standard.map(constants)).toEqual(rows.map(() => [0, 0, 0]));
    expect(standardizer.inverseTransform(standard).map(constants)).toEqual(rows.map(constants));
  },
);

test('a column that varies only in rows of weight 0 is constant', async () => {
  const { mean, scale } = await Standardizer.fit([[7], [0.1], [0.1], [0.1]], { weights: [0, 1, 2, 3] });
  expect([mean, scale]).toEqual([[0.1], [1]]);
});

test('real variation counts, however small or large', async () => {
  const rows = randomRows(500, 5).map(([a, b, c, d, e]) => [
    1e-12 * a,
    1 + 1e-12 * b,
    1e12 + c,
    1e-250 * d,
    1e250 * e,
  ]);
  const standard = (await Standardizer.fit(rows)).transform(rows);
  expectClose(variancesOf(standard), [1, 1, 1, 1, 1], 1e-12);
});

test('without centring it divides by the root mean square, as R does', async () => {
  const { mean, scale } = await Standardizer.fit(
    [
      [3, 0],
      [4, 0],
    ],
    { center: false },
  );
  expectClose(
    [mean, scale],
    [
      [0, 0],
      [5, 1],
    ],
    1e-15,
  );
});

test('a weight of 2 equals the row given twice', async () => {
  const weighted = await Standardizer.fit(iris.rows, { weights: tabulate(150, (i) => (i < 40 ? 2 : 1)) });
  const repeated = await Standardizer.fit([...iris.rows, ...iris.rows.slice(0, 40)]);
  expect(weighted.nSamples).toBe(190);
  expectClose([weighted.mean, weighted.scale], [repeated.mean, repeated.scale], 1e-14);
});

test('wide data is standardized', async () => {
  const rows = times(randomRows(2, 50_000), 3);
  const [first] = (await Standardizer.fit(rows, { ddof: 0 })).transform(rows);
  expectClose(
    first,
    rows[0].map((value, j) => Math.sign(value - rows[1][j])),
    1e-9,
  );
});

test('bad input is refused', async () => {
  await expectFailure(() => Standardizer.fit([[1, 2]]), 'INVALID_SHAPE', '[1, 2]');
  await expectFailure(
    () => Standardizer.fit(iris.rows.with(77, [1, 2, NaN, 4])),
    'NON_FINITE',
    'row 77, column 2',
  );
  await expectFailure(() => Standardizer.fit(iris.rows, { whiten: true } as any), 'INVALID_OPTION', 'whiten');
});
