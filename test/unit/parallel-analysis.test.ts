import { PCA } from 'tfjs-pca';
import { parallelAnalysis } from 'tfjs-pca/analysis';
import { expect, test } from 'vitest';
import { mapEntries, product, times } from '../support/algebra.js';
import { digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { hide, isComplete } from '../support/holes.js';
import { randomRows, tabulate } from '../support/planted.js';
import { sparseRows } from '../support/sparse.js';

/** Noise, and `rank` factors that each move an equal number of the columns. */
function withFactors(n: number, d: number, rank: number) {
  const loadings = tabulate(rank, (i) => tabulate(d, (j) => +(j % rank === i)));
  const noise = randomRows(n, d, 7);
  return product(randomRows(n, rank), loadings).map((row, i) => row.map((value, j) => value + noise[i][j]));
}

test.each([
  [300, 20, 1],
  [300, 20, 4],
  [40, 200, 3],
])('finds the factors in %i × %i with %i', async (n, d, rank) => {
  const rows = withFactors(n, d, rank);
  expect((await parallelAnalysis(rows)).nComponents).toBe(rank);
  const inOtherUnits = mapEntries(rows, (value, j) => 1e4 + value * 10 ** (j % 4));
  expect((await parallelAnalysis(inOtherUnits, { scale: true })).nComponents).toBe(rank);
});

test.each([
  [wine.rows, { scale: true }],
  [wine.rows, {}],
  [digits.rows.slice(0, 30), { scale: true }],
  [iris.rows, { scale: [1, 2, 3, 4] }],
])("the variances are the fit's, and one shuffle keeps their total", async (rows, options) => {
  const { explainedVariance, totalVariance } = await PCA.fit(rows, { ...options, precision: 'float64' });
  const { variances, thresholds } = await parallelAnalysis(rows, { ...options, iterations: 1 });
  expectClose(variances, explainedVariance, 1e-13 * totalVariance);
  expectClose(
    thresholds.reduce((a, b) => a + b),
    totalVariance,
    0,
    1e-12,
  );
});

test('independent columns give a component as often as the quantile says', async () => {
  let found = 0;
  for (let seed = 0; seed < 400; seed++) {
    const skewed = mapEntries(randomRows(25, 4, seed), Math.exp);
    const { nComponents } = await parallelAnalysis(skewed, {
      scale: true,
      iterations: 40,
      quantile: 0.8,
      seed,
    });
    found += +(nComponents > 0);
  }
  expectClose(found / 400, 0.2, 0.05);
});

test('every order of a column is equally likely', async () => {
  // The six orders of the second column correlate with the first by ±1 once each, and by ±0.5 twice each.
  const rows = tabulate(3, (i) => [i, i]);
  const at = async (quantile) => (await parallelAnalysis(rows, { iterations: 4000, quantile })).thresholds[0];
  expectClose([await at(0.64), await at(0.69)], [1.5, 2], 1e-12);
});

test('the seed decides the result, whatever the form and units, and the data stays as it was', async () => {
  const options = { scale: true, iterations: 20, seed: 3 };
  const expected = await parallelAnalysis(wine.rows, options);
  expect(expected.nComponents).toBe(3);
  const data = new Float64Array(wine.rows.flat());
  expect(await parallelAnalysis({ data, shape: [178, 13] }, options)).toEqual(expected);
  expect([...data]).toEqual(wine.rows.flat());
  const records = wine.rows.map((row) => ({
    id: 'a',
    ...Object.fromEntries(wine.names.map((name, j) => [name, row[j]])),
  }));
  expect(await parallelAnalysis(records, { ...options, columns: wine.names })).toEqual(expected);
  for (const gain of [1e-200, 1e200])
    expectClose(
      (await parallelAnalysis(times(wine.rows, gain), options)).thresholds,
      expected.thresholds,
      1e-12,
    );
  expect(await parallelAnalysis(wine.rows, { ...options, seed: 4 })).not.toEqual(expected);
  const holed = hide(wine.rows, 0.02);
  expect(await parallelAnalysis(holed, { ...options, missing: 'drop' })).toEqual(
    await parallelAnalysis(holed.filter(isComplete), options),
  );
});

test('data that no shuffle changes has no component', async () => {
  for (const rows of [
    iris.rows.map(([a]) => [a]),
    iris.rows.map(([a]) => [0.1, a]),
    iris.rows.map(() => [1, 2]),
  ])
    for (const scale of [false, true]) expect((await parallelAnalysis(rows, { scale })).nComponents).toBe(0);
});

test('reports progress, and stops at its signal', async () => {
  const fractions: number[] = [];
  await parallelAnalysis(iris.rows, { onProgress: ({ fraction }) => fractions.push(fraction) });
  expect([fractions.toSorted((a, b) => a - b), fractions.at(-1)]).toEqual([fractions, 1]);
  const controller = new AbortController();
  const onProgress = ({ fraction }) => fraction > 0.5 && controller.abort();
  await expectFailure(
    () => parallelAnalysis(iris.rows, { onProgress, signal: controller.signal }),
    'ABORTED',
  );
});

test('refuses what it cannot shuffle', async () => {
  await expectFailure(() => parallelAnalysis(sparseRows(iris.rows)), 'INVALID_INPUT', 'sparse');
  await expectFailure(() => parallelAnalysis((async function* () {})() as any), 'INVALID_INPUT', 'stream');
  await expectFailure(() => parallelAnalysis([[1, 2]]), 'INVALID_SHAPE');
  await expectFailure(
    () => parallelAnalysis(iris.rows.with(9, [1, NaN, 1, 1])),
    'NON_FINITE',
    'row 9, column 1',
  );
  await expectFailure(() => parallelAnalysis(iris.rows, { quantile: 95 }), 'INVALID_OPTION', 'quantile');
  await expectFailure(() => parallelAnalysis(iris.rows, { scale: [1] }), 'INVALID_OPTION', 'scale');
  await expectFailure(() => parallelAnalysis(Array(10_001).fill(new Uint8Array(10_001))), 'TOO_LARGE');
});
