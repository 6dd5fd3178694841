import { PCA, type PCAOptions, type Progress, Standardizer } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import answers from '../data/missing.json';
import { DATASETS, digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure, expectPromiseKept } from '../support/expectations.js';
import { conditioned, expectedPca, hide, observedMeans, restorationError } from '../support/holes.js';
import { planted, randomRows, tabulate } from '../support/planted.js';

const estimate = (x: number[][], nComponents: number, options?: PCAOptions) =>
  PCA.fit(x, { nComponents, missing: 'estimate', ...options });

const exact = planted(120, 10, [9, 4, 1]).rows;
const noise = randomRows(120, 10, 7);
const withNoise = (size: number) => exact.map((row, i) => row.map((value, j) => value + size * noise[i][j]));
const observedIn = (row: number[]) => row.filter(Number.isFinite).length;

test.each(DATASETS)("restores a fifth of %s at least as well as pcaMethods' ppca", async (name, { rows }) => {
  const { nComponents, ppca } = answers[name];
  const x = hide(rows);
  const restored = (await estimate(x, nComponents, { scale: ppca.scale })).impute(x);
  const standardizer = await Standardizer.fit(rows);
  const cellsOf = (table: number[][]) => (ppca.scale ? standardizer.transform(table) : table).flat();
  expect(restorationError(cellsOf(restored), x.flat(), cellsOf(rows))).toBeLessThanOrEqual(ppca.rmse);
});

describe('ends where the likelihood has no gradient', () => {
  test.each<[string, number[][], number, PCAOptions?]>([
    ['iris', hide(iris.rows), 2],
    ['iris about the origin', hide(iris.rows), 2, { center: false }],
    ['wine, whose columns differ a thousandfold', hide(wine.rows), 4],
    ['small noise', hide(withNoise(1e-2), 0.4), 3],
    ['rows that lack most cells', hide(withNoise(0.3), 0.65), 3],
    ['no structure', hide(noise), 4],
    ['wide data', hide(randomRows(12, 30)), 3],
    ['constant columns', hide(withNoise(0.1).map((row) => [...row, 5, 0])), 3],
  ])('for %s', async (_, all, k, options) => {
    const x = all.filter(observedIn);
    const pca = await estimate(x, k, { ddof: 0, precision: 'float64', ...options });
    const d = pca.nFeatures;
    const rest = (variances: readonly number[], total: number) =>
      (total - variances.slice(0, k).reduce((a, b) => a + b)) / (d - k);
    const noiseVariance = rest(pca.explainedVariance, pca.totalVariance);
    const covariance = tabulate(d, (a) =>
      tabulate(d, (b) =>
        pca.components.reduce(
          (sum, axis, c) => sum + (pca.explainedVariance[c] - noiseVariance) * axis[a] * axis[b],
          a === b ? noiseVariance : 0,
        ),
      ),
    );
    const next = expectedPca(x, pca.mean, covariance, options?.center);
    expectPromiseKept(pca, next, 'float64');
    expectClose(pca.mean, next.mean, 1e-8);
    expectClose(
      noiseVariance,
      rest(
        next.variances,
        next.variances.reduce((a, b) => a + b),
      ),
      0,
      1e-8,
    );
    expectClose(
      pca.impute(x),
      x.map((row) => conditioned(row, pca.mean, covariance).mean),
      1e-8,
      1e-8,
    );

    const { explainedVariance: variances, components } = pca;
    const byDefault = await estimate(x, k, { ddof: 0, ...options });
    expectClose(byDefault.explainedVariance, variances, 0, 1e-4);
    expectClose(byDefault.components, components, 1e-3);
  });
});

test('equals plain PCA with no cell missing, and nears it as they grow few', async () => {
  const options = { scale: true, whiten: true };
  const plain = await PCA.fit(wine.rows, { nComponents: 3, ...options });
  const { missing, estimatedComponents, version, ...saved } = (
    await estimate(wine.rows, 3, options)
  ).toJSON();
  expect({ ...saved, version: 1 }).toStrictEqual(plain.toJSON());

  // A row that counts for almost nothing takes the fit through EM, and leaves its answer as it was.
  const weights = [...wine.rows.map(() => 1), 1e-9];
  const nearly = await estimate([...wine.rows, wine.rows[0].with(3, NaN)], 3, { ...options, weights });
  expect(nearly.info.iterations).toBeGreaterThan(0);
  for (const name of ['explainedVariance', 'totalVariance', 'noiseVariance', 'mean', 'scale'] as const)
    expectClose(nearly[name], plain[name], 0, 1e-4);
  expectClose(nearly.transform(wine.rows), plain.transform(wine.rows), 1e-3);
});

test('is repeatable, and a weight equals repeats of its row', async () => {
  const x = hide(wine.rows);
  expect((await estimate(x, 3)).toJSON()).toStrictEqual((await estimate(x, 3)).toJSON());
  const weights = x.map((_, i) => i % 3);
  const options = { scale: true, precision: 'float64' } as const;
  const weighted = await estimate(x, 3, { ...options, weights });
  const repeated = await estimate(
    x.flatMap((row, i) => tabulate(weights[i], () => row)),
    3,
    options,
  );
  for (const name of ['explainedVariance', 'components', 'mean', 'scale', 'nSamples'] as const)
    expectClose(weighted[name], repeated[name], 1e-8, 1e-8);
});

test('scales by the deviations of the observed cells, and honours ddof', async () => {
  const x = hide(wine.rows);
  const means = observedMeans(x);
  const deviations = means.map((mean, j) => {
    const seen = x.map((row) => row[j]).filter(Number.isFinite);
    return Math.sqrt(seen.reduce((sum, value) => sum + (value - mean) ** 2, 0) / (seen.length - 1));
  });
  const pca = await estimate(x, 3, { scale: true });
  expectClose(pca.scale, deviations, 0, 1e-12);
  const divided = await estimate(
    x.map((row) => row.map((value, j) => value / deviations[j])),
    3,
    { ddof: 0 },
  );
  expectClose(
    pca.explainedVariance,
    divided.explainedVariance.map((value) => (value * 178) / 177),
    0,
    1e-6,
  );
});

describe('restores data without noise', () => {
  const wide = planted(15, 200, [9, 4, 1]).rows;

  test.each<[string, number[][], number, number, PCAOptions?]>([
    ['at its rank', exact, 3, 0.2],
    ['above its rank', exact, 5, 0.2],
    ['where some rows have fewer cells than components', exact, 3, 0.55],
    ['that is wide', wide, 3, 0.3],
    ['with constant columns', exact.map((row) => [...row, 7, 0]), 3, 0.1, { scale: true }],
    ['near 1e-200', exact.map((row) => row.map((value) => 1e-200 * value)), 3, 0.2, { scale: true }],
  ])('%s', async (_, rows, k, share, options) => {
    const x = hide(rows, share);
    const pca = await estimate(x, k, { whiten: true, ...options });
    const isDetermined = (_, i: number) => observedIn(x[i].slice(0, 10)) > 3;
    expectClose(pca.impute(x).filter(isDetermined), rows.filter(isDetermined), 1e-7 * Math.abs(rows[0][0]));
    expect(pca.noiseVariance).toBe(0);
    expect(pca.explainedVariance.filter(Boolean)).toHaveLength(3);
    expect(pca.transform(x).flat().every(Number.isFinite)).toBe(true);
  });
});

test('a mean of 1e9 costs no digits', async () => {
  const far = hide(withNoise(0.1).map((row) => row.map((value) => value + 1e9)));
  const near = far.map((row) => row.map((value) => value - 1e9));
  const [found, wanted] = [
    await estimate(far, 3, { precision: 'float64' }),
    await estimate(near, 3, { precision: 'float64' }),
  ];
  expectClose(found.explainedVariance, wanted.explainedVariance, 0, 1e-9);
  expectClose(found.transform(far), wanted.transform(near), 1e-6);
});

test('a timestamp does not hide the other columns', async () => {
  const rows = withNoise(0.1);
  const [small, large] = await Promise.all(
    [1e3, 1e9].map((tick) => estimate(hide(rows.map((row, i) => [...row, tick * i])), 4)),
  );
  expectClose(large.explainedVariance.slice(1), small.explainedVariance.slice(1), 0, 1e-3);
  expectClose(large.noiseVariance, 0.01, 2e-3);
});

test('an empty row scores 0, and has no part in the fit', async () => {
  const [x, empty] = [hide(wine.rows), tabulate(13, () => NaN)];
  const pca = await estimate([empty, ...x, empty], 3);
  expect(pca.toJSON()).toStrictEqual((await estimate(x, 3)).toJSON());
  expect(pca.transform(empty)).toEqual([0, 0, 0]);
  expect(pca.impute(empty)).toEqual(pca.mean);
});

test('data that does not vary is filled with its constants', async () => {
  const x = hide(tabulate(20, () => [1, 2, 3]));
  const pca = await estimate(x, 2);
  expect(pca.explainedVariance).toEqual([0, 0]);
  expect(pca.impute(x)).toEqual(tabulate(20, () => [1, 2, 3]));
});

test.each([2, 4])('a plain model of %i components imputes by its own covariance', async (nComponents) => {
  const pca = await PCA.fit(iris.rows, { nComponents, scale: true });
  const x = hide(iris.rows, 0.4);
  expectClose(
    pca.impute(x),
    x.map((row) => conditioned(row, pca.mean, pca.covariance()).mean),
    1e-10,
  );
  await expectFailure(
    () => PCA.fromComponents({ components: pca.components }).impute(x),
    'INVALID_MODEL',
    'explainedVariance',
  );
});

test('refuses what it cannot do', async () => {
  const x = hide(iris.rows);
  for (const nComponents of [undefined, 4, 0.9, 'mle'] as const)
    await expectFailure(
      () => PCA.fit(x, { missing: 'estimate', nComponents }),
      'INVALID_OPTION',
      'count below',
    );
  await expectFailure(() => estimate(x, 2, { precision: 'float32' }), 'INVALID_OPTION', 'float64');
  await expectFailure(() => estimate(x, 2, { maxIterations: 3 }), 'NOT_CONVERGED', 'maxIterations (3)');
  await expectFailure(
    () =>
      estimate(
        [
          [1, 2],
          [NaN, NaN],
        ],
        1,
      ),
    'INVALID_SHAPE',
    '2 rows',
  );
});

test('reports progress, and stops when it is aborted', async () => {
  const x = hide(digits.rows.slice(0, 300));
  const reports: Progress[] = [];
  await estimate(x, 4, { onProgress: (progress) => reports.push(progress) });
  const fractions = reports.map(({ fraction }) => fraction);
  expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
  expect(new Set(fractions).size).toBeGreaterThan(5);
  expect(fractions.indexOf(1)).toBe(fractions.length - 1);

  const controller = new AbortController();
  const onProgress = ({ fraction }: Progress) => fraction > 0.3 && controller.abort();
  await expectFailure(() => estimate(x, 4, { signal: controller.signal, onProgress }), 'ABORTED');
});
