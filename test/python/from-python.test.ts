import { PCA } from 'tfjs-pca';
import { beforeAll, expect, test } from 'vitest';
import { iris } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { randomRows, tabulate } from '../support/planted.js';
import { fitInPython, loadByRecipe } from './recipes.js';

/** About 100 roundings in float32, where scikit-learn does part of its arithmetic, and 5,000 in float64. */
const TOLERANCE = { float32: 1e-5, float64: 1e-12 };

const DATA = {
  iris: { rows: iris.rows, rank: 4 },
  wide: { rows: randomRows(8, 30), rank: 7 },
  'rank 2': { rows: randomRows(40, 2).map(([a, b]) => [a, b, a + b, a - b, 1]), rank: 2 },
};

const ESTIMATORS = [
  ...['auto', 'full', 'covariance_eigh', 'arpack', 'randomized'].map((svd_solver) => ({
    estimator: 'PCA',
    settings: { svd_solver, random_state: 0 },
  })),
  { estimator: 'IncrementalPCA', settings: { batch_size: 8 } },
  { estimator: 'IncrementalPCA', settings: { batch_size: 4 } },
];

function caseOf(data: string, rows: number[][], dtype: string, estimator: string, options) {
  const name = `${estimator} ${JSON.stringify(options)} of ${data} data in ${dtype}`;
  const queries = [...rows.slice(0, 2), ...randomRows(2, rows[0].length, 7)];
  return { name, rows, queries, dtype, estimator, options };
}

const cases: ReturnType<typeof caseOf>[] = [];
for (const dtype of Object.keys(TOLERANCE)) {
  for (const [data, { rows, rank }] of Object.entries(DATA)) {
    for (const { estimator, settings } of ESTIMATORS as { estimator: string; settings: any }[]) {
      // ARPACK cannot find every component, and a batch cannot give more than it has rows.
      const all = Math.min(rows.length, rows[0].length) - Number(settings.svd_solver === 'arpack');
      const most = Math.min(all, settings.batch_size ?? all);
      for (const whiten of [false, true]) {
        // Whitened scores past the rank are only rounding.
        for (const n_components of new Set([2, whiten ? Math.min(most, rank) : most]))
          cases.push(caseOf(data, rows, dtype, estimator, { ...settings, n_components, whiten }));
      }
    }
  }
  cases.push(
    caseOf(
      'constant',
      tabulate(5, () => [1, 2, 3]),
      dtype,
      'PCA',
      { n_components: 2 },
    ),
  );
}

const far = randomRows(200, 4, 1).map((row) => row.map((value) => value + 1e5));
const FAR = cases.push(caseOf('far', far, 'float32', 'IncrementalPCA', { batch_size: 20 })) - 1;

let answers;
beforeAll(() => void (answers = fitInPython(cases)));

test.each(cases.map((item, index) => [item.name, item, index] as const))(
  'repeats %s',
  async (_, { rows, queries, dtype }, index) => {
    const { scores, restored, variances, ratios } = answers[index];
    const model = await loadByRecipe(index);
    const expectAgreement = (actual, expected) =>
      expectClose(actual, expected, TOLERANCE[dtype] * Math.max(...expected.flat().map(Math.abs)));
    expectAgreement(model.transform(queries), scores);
    expectAgreement(model.inverseTransform(scores), restored);
    expect(model.explainedVariance).toEqual(variances);
    // Where scikit-learn's ratios are NaN, which arrives as null, ours are 0.
    expectAgreement(
      model.explainedVarianceRatio,
      ratios.map((ratio) => ratio ?? 0),
    );
    expect(model.nSamples).toBe(rows.length);
  },
);

test("works out a PCA's noise variance from its ratios", async () => {
  for (const [index, { rows, estimator, dtype, options }] of cases.entries()) {
    // On wide data, covariance_eigh averages over d − k variances, and not over min(n, d) − k.
    if (estimator !== 'PCA' || (options.svd_solver === 'covariance_eigh' && rows === DATA.wide.rows))
      continue;
    const model = await loadByRecipe(index);
    expectClose(model.noiseVariance, answers[index].noiseVariance, TOLERANCE[dtype] * model.totalVariance);
  }
});

test('takes ratios that rounding has pushed past 1, but not past 1.01', async () => {
  expect(answers[FAR].ratios.reduce((total, ratio) => total + ratio)).toBeGreaterThan(1.0001);
  expect((await loadByRecipe(FAR)).cumulativeVarianceRatio[3]).toBe(1);
  const input = { components: [[1, 0]], explainedVariance: [2], explainedVarianceRatio: [1.011] };
  await expectFailure(() => PCA.fromComponents(input), 'INVALID_OPTION', 'total variance');
});
