import * as fc from 'fast-check';
import { chain, fromJSON, PCA, Standardizer } from 'tfjs-pca';
import { rotate, RotatedPCA } from 'tfjs-pca/analysis';
import { describe, expect, test } from 'vitest';
import answers from '../data/analysis.json';
import { covarianceOf, identity, largestEntry, product, times, transposed } from '../support/algebra.js';
import { DATASETS, digits, iris, wine } from '../support/datasets.js';
import { expectAlike, expectClose, expectFailure } from '../support/expectations.js';
import { hide } from '../support/holes.js';
import { dot, randomRows, tabulate } from '../support/planted.js';
import { sparseRows } from '../support/sparse.js';

const rowsOf = (name: string) => Object.fromEntries(DATASETS)[name].rows;
const copy = (rows) => rows.map((row) => [...row]);

/** The sum of the variances of each row's squares. */
const criterion = (loadings) =>
  loadings.reduce((total, row) => {
    const squares = row.map((value) => value ** 2);
    return total + dot(squares, squares) / row.length - (dot(row, row) / row.length) ** 2;
  }, 0);

describe.each(answers)('$name with $options', ({ name, options, ...expected }) => {
  test.each([
    ['varimax', {}],
    ['rawVarimax', { normalize: false }],
    ['promax', { method: 'promax' }],
  ] as const)("gives R's %s", async (key, settings) => {
    const rotated = rotate(await PCA.fit(rowsOf(name), options), settings);
    expectClose(rotated.loadings, expected[key], 1e-9 * largestEntry(expected[key]));
    const squares = expected[key].map((row) => dot(row, row));
    expectClose(rotated.explainedVariance, squares, 0, 1e-8);
    const correlation = key === 'promax' ? expected.promaxCorrelation : identity(options.nComponents);
    expectClose(rotated.correlation, correlation, 1e-9);
  });
});

test('any rotation standardizes the scores, and keeps the reconstruction', () =>
  fc.assert(
    fc.property(
      fc.record({ d: fc.integer({ min: 1, max: 12 }), k: fc.integer({ min: 1, max: 6 }), seed: fc.nat() }),
      fc.record({ scale: fc.boolean(), whiten: fc.boolean() }),
      fc.record({ method: fc.constantFrom('varimax', 'promax'), normalize: fc.boolean() }),
      fc.constantFrom(1, 1e-100, 1e100),
      async ({ d, k, seed }, options, settings, gain) => {
        const rows = times(product(randomRows(30, d, seed), randomRows(d, d, seed + 1)), gain);
        const pca = await PCA.fit(rows, { nComponents: Math.min(k, d), precision: 'float64', ...options });
        const rotated = rotate(pca, settings);
        const { loadings, rotation, correlation, explainedVariance } = rotated;
        const scores = rotated.transform(rows);
        expectClose(covarianceOf(scores), correlation, 1e-8);
        expectClose(
          correlation.map((row, i) => row[i]),
          tabulate(pca.nComponents, () => 1),
          1e-12,
        );
        expectClose(rotated.inverseTransform(scores), pca.inverseTransform(pca.transform(rows)), 1e-8 * gain);
        const size = largestEntry(copy(loadings));
        expectClose(product(transposed(copy(rotation)), copy(pca.loadings)), loadings, 1e-12 * size);
        expectClose(
          explainedVariance,
          explainedVariance.toSorted((a, b) => b - a),
          0,
          1e-12,
        );
        for (const row of loadings) expect(Math.max(...row)).toBeGreaterThan(-0.999 * Math.min(...row));
      },
    ),
    { seed: 1, numRuns: 80 },
  ));

test('no small turn of any plane improves on varimax', async () => {
  const { loadings } = rotate(await PCA.fit(digits.rows, { nComponents: 12 }), { normalize: false });
  for (const [p, q, angle] of tabulate(60, (i) => [i % 5, 5 + (i % 7), i % 2 ? 1e-4 : -1e-4])) {
    const turn = identity(12);
    turn[p][p] = turn[q][q] = Math.cos(angle);
    turn[q][p] = -(turn[p][q] = Math.sin(angle));
    expect(criterion(product(turn, copy(loadings)))).toBeLessThan(criterion(loadings));
  }
});

test('two standardized columns get a component each, though the start is a minimum', async () => {
  const pca = await PCA.fromCovariance(
    [
      [1, 0.6],
      [0.6, 1],
    ],
    {},
  );
  const sorted = rotate(pca).loadings.toSorted((a, b) => b[0] - a[0]);
  expectClose(
    sorted,
    times(
      [
        [3, 1],
        [1, 3],
      ],
      Math.sqrt(0.1),
    ),
    1e-12,
  );
});

test('planted groups of columns are found again', async () => {
  const planted = tabulate(3, (i) => tabulate(9, (j) => (j % 3 === i ? 1 + j / 10 : 0))).toReversed();
  const turn = (await PCA.fit(randomRows(9, 3))).components;
  const mixed = product(copy(turn), planted);
  const pca = await PCA.fromCovariance(product(transposed(mixed), mixed), { nComponents: 3 });
  for (const method of ['varimax', 'promax'] as const)
    expectClose(rotate(pca, { method }).loadings, planted, 1e-9);
});

test('a constant or uncorrelated column has no say, and one in tiny units has its full one', async () => {
  const fit = async (rows) => rotate(await PCA.fit(rows, { nComponents: 2 })).rotation;
  const withColumn = (value: (row: number[]) => number) => iris.rows.map((row) => [...row, value(row)]);
  const alone = await fit(iris.rows);
  expectClose(await fit(withColumn(() => 0.1)), alone, 1e-9);
  const twice = [0.01, -0.01].flatMap((value) => withColumn(() => value));
  expectClose(await fit(twice), alone, 1e-9);
  const tiny = await fit(withColumn(([a, b]) => 1e-8 * a * b));
  expectClose(tiny, await fit(withColumn(([a, b]) => 1e-4 * a * b)), 1e-6);
  expect(Math.abs(tiny[0][0] - alone[0][0])).toBeGreaterThan(1e-3);
});

test('a higher power lets the scores correlate more', async () => {
  const pca = await PCA.fit(wine.rows, { nComponents: 3, scale: true });
  const [low, high] = [2, 6].map((power) => rotate(pca, { method: 'promax', power }).correlation[0][1]);
  expect(Math.abs(high)).toBeGreaterThan(Math.abs(low));
});

test('a rotated model reads what its PCA reads, alone or in a saved chain', async () => {
  const holed = hide(wine.rows, 0.05);
  for (const missing of ['drop', 'mean', 'estimate'] as const) {
    const pca = await PCA.fit(holed, { nComponents: 3, scale: true, missing, featureNames: wine.names });
    const rotated = rotate(pca, { method: 'promax' });
    const scores = rotated.transform(holed);
    expectAlike(rotated.inverseTransform(scores), pca.inverseTransform(pca.transform(holed)), 1e-9);
    const last = await Standardizer.fit(scores, { missing: 'drop' });
    const loaded = fromJSON<any>(JSON.stringify(chain(rotated, last)));
    expect(loaded.steps[0]).toBeInstanceOf(RotatedPCA);
    expect(loaded.steps[0].loadings).toEqual(rotated.loadings);
    expect(loaded.featureNames).toEqual(wine.names);
    expectAlike(loaded.transform(holed), last.transform(scores), 1e-12);
  }
  const rotated = rotate(await PCA.fit(digits.rows, { nComponents: 5 }));
  expectClose(rotated.transform(sparseRows(digits.rows)).data, rotated.transform(digits.rows), 1e-10);
});

test('what cannot be rotated is refused', async () => {
  const pca = await PCA.fit(iris.rows);
  await expectFailure(() => rotate(PCA.fit(iris.rows) as any), 'INVALID_INPUT', 'Await');
  await expectFailure(() => rotate(rotate(pca) as any), 'INVALID_INPUT', 'RotatedPCA');
  await expectFailure(() => rotate(pca, { method: 'oblimin' as any }), 'INVALID_OPTION', 'promax');
  await expectFailure(() => rotate(pca, { power: 2 }), 'INVALID_OPTION', 'promax');
  await expectFailure(async () => rotate(await PCA.fit(digits.rows)), 'SINGULAR', 'truncate(61)');
  const bare = PCA.fromComponents({ components: pca.components });
  await expectFailure(() => rotate(bare), 'INVALID_MODEL', 'explainedVariance');
  await expectFailure(async () => rotate(await PCA.fit(randomRows(300, 257))), 'TOO_LARGE', 'truncate');
  const saved = rotate(pca).toJSON() as any;
  saved.rotation[0][1] += 0.001;
  await expectFailure(() => fromJSON(saved), 'INVALID_MODEL', 'inverse');
});
