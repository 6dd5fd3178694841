import * as fc from 'fast-check';
import { IncrementalPCA, PCA } from 'tfjs-pca';
import { describeVariables, rotate } from 'tfjs-pca/analysis';
import { expect, test } from 'vitest';
import answers from '../data/analysis.json';
import { covarianceOf, mapEntries, transposed } from '../support/algebra.js';
import { DATASETS, digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { hide } from '../support/holes.js';
import { randomRows, tabulate } from '../support/planted.js';
import { sparseRows } from '../support/sparse.js';

const correlationsOf = (pca) => describeVariables(pca).map(({ correlation }) => correlation);

/** d × k: each column's correlation with each score, from the rows themselves. */
function measuredCorrelations(pca, rows: number[][]) {
  const scores = pca.transform(rows);
  const d = rows[0].length;
  const joint = covarianceOf(rows.map((row, i) => [...row, ...scores[i]]));
  return tabulate(d, (j) =>
    tabulate(
      pca.nComponents,
      (i) => joint[j][j] && joint[j][d + i] / Math.sqrt(joint[j][j] * joint[d + i][d + i]),
    ),
  );
}

test.each(answers)("$name with $options gives FactoMineR's table", async ({ name, options, factoMineR }) => {
  const { rows, names } = Object.fromEntries(DATASETS)[name];
  // FactoMineR divides variances by n.
  const variables = describeVariables(await PCA.fit(rows, { ...options, ddof: 0, featureNames: names }));
  expect(variables.map((variable) => variable.name)).toEqual(names);
  for (const [key, expected] of Object.entries(factoMineR))
    expectClose(transposed(variables.map((variable) => variable[key])), expected, 1e-9);
});

test('correlations are those of the columns with the scores, whatever the shape and options', () =>
  fc.assert(
    fc.property(
      fc.record({ n: fc.integer({ min: 5, max: 30 }), d: fc.integer({ min: 3, max: 30 }), seed: fc.nat() }),
      fc.record({ scale: fc.boolean(), whiten: fc.boolean(), ddof: fc.constantFrom(0, 1) }),
      async ({ n, d, seed }, options) => {
        const rows = mapEntries(randomRows(n, d, seed), (value, j) => 100 + value * 10 ** ((j % 5) - 2));
        const pca = (await PCA.fit(rows, { nComponents: 3, ...options })).truncate(2);
        expectClose(correlationsOf(PCA.fromBytes(pca.toBytes())), measuredCorrelations(pca, rows), 1e-6);
      },
    ),
    { seed: 1, numRuns: 40 },
  ));

test.each(['varimax', 'promax'] as const)('so are those after %s', async (method) => {
  const rotated = rotate(await PCA.fit(digits.rows, { nComponents: 4 }), { method });
  expectClose(correlationsOf(rotated), measuredCorrelations(rotated, digits.rows), 1e-9);
  const contributions = transposed(describeVariables(rotated).map(({ contribution }) => contribution));
  expectClose(
    contributions.map((row) => row.reduce((a, b) => a + b)),
    [100, 100, 100, 100],
    1e-9,
  );
});

test('every way to a model gives the same table', async () => {
  const { rows } = digits;
  const options = { nComponents: 3 };
  const pca = await PCA.fit(rows, options);
  const { components, explainedVariance, columnVariance } = pca;
  const models = [
    await PCA.fit(sparseRows(rows), options),
    await PCA.fit([...rows, ...rows], { ...options, weights: tabulate(2 * rows.length, () => 0.5) }),
    await PCA.fromCovariance(covarianceOf(rows), options),
    await (await new IncrementalPCA(options).partialFit(rows)).toPCA(),
    await (await new IncrementalPCA({ ...options, precision: 'float64' }).partialFit(rows)).toPCA(),
    PCA.fromComponents({ components, explainedVariance, columnVariance }),
  ];
  for (const model of models) expectClose(correlationsOf(model), measuredCorrelations(pca, rows), 1e-6);
  expect(describeVariables(pca)[0]).toMatchObject({ name: 'x0', correlation: [0, 0, 0], cos2: [0, 0, 0] });
});

test("after 'estimate', the columns' variances are those of the fitted Gaussian", async () => {
  const pca = await PCA.fit(hide(iris.rows), { nComponents: 2, missing: 'estimate' });
  expectClose(
    pca.columnVariance,
    pca.covariance().map((row, j) => row[j]),
    1e-12,
  );
});

test('a model saved without those variances works where they can be told', async () => {
  const without = (pca) => PCA.fromJSON({ ...pca.toJSON(), columnVariance: undefined });
  for (const options of [{ nComponents: 2, scale: true }, { scale: tabulate(13, (j) => j + 1) }]) {
    const pca = await PCA.fit(wine.rows, options);
    expectClose(correlationsOf(without(pca)), correlationsOf(pca), 1e-9);
    expectClose(correlationsOf(without(pca).truncate(1)), correlationsOf(pca.truncate(1)), 1e-9);
  }
  const leading = without(await PCA.fit(wine.rows, { nComponents: 2 }));
  await expectFailure(() => describeVariables(leading), 'INVALID_MODEL', 'columnVariance');
});
