// Missing cells in tensors. Most cases share one shape, since each new one costs a GPU its shaders.
import * as tf from '@tensorflow/tfjs';
import { PCA, Standardizer } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { wine } from '../support/datasets.js';
import { expectAlike, expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { hide, isComplete } from '../support/holes.js';
import { planted, tabulate, toFloat32 } from '../support/planted.js';
import { countReads } from '../support/readbacks.js';

const [ROWS, COLUMNS, nComponents] = [60, 13, 3];
const withHoles = (rows: number[][], share: number) =>
  toFloat32(hide(rows.slice(0, ROWS), share)).with(
    5,
    tabulate(COLUMNS, () => NaN),
  );
const rows = withHoles(wine.rows, 0.08);

describe.each(['drop', 'mean', 'estimate'] as const)("'%s'", (missing) => {
  const options = { nComponents, missing, scale: true };

  test('fits a tensor as it does plain rows, even one disposed of meanwhile', async () => {
    const x = tf.tensor2d(rows);
    const pending = PCA.fit(x, options);
    x.dispose();
    expectClose((await pending).explainedVariance, (await PCA.fit(rows, options)).explainedVariance, 0, 1e-4);
    const bad = tensorOf(rows.with(41, rows[41].with(2, Infinity)));
    await expectFailure(() => PCA.fit(bad, options), 'NON_FINITE', 'row 41, column 2');
  });

  test('transforms, scores and imputes inside tf.tidy, and reads nothing back', async () => {
    const pca = owned(await PCA.fit(rows, options));
    const x = tensorOf(rows);
    const reads = countReads();
    const [scores, errors, filled] = tf.tidy(() => [
      pca.transform(x),
      pca.reconstructionError(x),
      pca.impute(x),
    ]);
    expect(reads).toEqual([]);
    expectAlike(await read(scores), pca.transform(rows), 1e-4);
    expectAlike(await read(errors), pca.reconstructionError(rows), 1e-3);
    const cells = (await read(filled)).flat();
    expectClose(cells, pca.impute(rows), 0, 1e-4);
    expect(cells.map((value, i) => (Number.isNaN(rows.flat()[i]) ? NaN : value))).toEqual(rows.flat());
    expect(await x.array()).toEqual(rows);
  });

  test('has a gradient, which is 0 at a missing cell', async () => {
    const pca = owned(await PCA.fit(rows, options));
    const gradient = await read(tf.tidy(() => tf.grad((x) => pca.transform(x))(tf.tensor2d(rows))));
    // Given which cells are missing, the transform is affine.
    const total = (row: number[]) => pca.transform(row).reduce((a, b) => a + b) || 0;
    const wanted = rows.map((row) => row.map((value, j) => total(row.with(j, value + 1)) - total(row)));
    expectClose(gradient, wanted, 1e-4, 1e-3);
  });

  test('takes a record of column tensors', async () => {
    const names = wine.names;
    const pca = owned(await PCA.fit(rows, { ...options, featureNames: names }));
    // The last column is whole numbers.
    const given = rows.map((row, i) => row.with(12, wine.rows[i][12]));
    const columnOf = (j: number) =>
      owned(
        tf.tensor1d(
          given.map((row) => row[j]),
          j === 12 ? 'int32' : 'float32',
        ),
      );
    const record = Object.fromEntries(names.map((name, j) => [name, columnOf(j)]));
    expectAlike(await read(pca.transform(record)), pca.transform(given), 1e-4);
    const filled = pca.impute(record);
    expect(filled[names[12]].dtype).toBe('int32');
    const columns = await Promise.all(names.map((name) => read(filled[name])));
    expectClose(
      tabulate(ROWS, (i) => columns.map((column) => column[i])),
      pca.impute(given),
      0,
      1e-4,
    );
  });
});

test("'drop' blanks the whole row of a Standardizer, in a tensor of any rank", async () => {
  const model = owned(await Standardizer.fit(tensorOf(rows), { missing: 'drop' }));
  expect(model.nSamples).toBe(rows.filter(isComplete).length);
  const scores = await read(model.transform(owned(tf.tensor3d([rows]))));
  expectAlike(scores[0], model.transform(rows), 1e-4);
});

test.each([
  ['columns that differ a thousandfold', withHoles(wine.rows, 0.4), 1e-3],
  ['no noise', withHoles(planted(ROWS, COLUMNS, [9, 4, 1]).rows, 0.3), 1e-4],
  ['no noise and fewer cells than components', withHoles(planted(ROWS, COLUMNS, [9, 4, 1]).rows, 0.7), 3e-2],
  [
    'a mean of 1e4',
    withHoles(
      planted(ROWS, COLUMNS, [9, 4, 1, 0.1]).rows.map((row) => row.map((value) => value + 1e4)),
      0.3,
    ),
    2e-3,
  ],
])("'estimate' holds in float32 with %s", async (_, x, tolerance) => {
  const pca = owned(await PCA.fit(x, { nComponents, missing: 'estimate', whiten: true }));
  expectClose(await read(pca.transform(tensorOf(x))), pca.transform(x), tolerance);
});

test('takes tensors that can have no hole', async () => {
  const pca = owned(await PCA.fit(rows, { nComponents, missing: 'estimate', scale: true }));
  const whole = wine.rows.slice(0, ROWS).map((row) => row.map(Math.round));
  const x = owned(tf.tensor2d(whole, undefined, 'int32'));
  expectClose(await read(pca.transform(x)), pca.transform(whole), 1e-4);
  expect(await read(pca.impute(x))).toEqual(whole);
  expect(owned(pca.impute(owned(tf.zeros([0, COLUMNS])))).shape).toEqual([0, COLUMNS]);
  await expectFailure(() => pca.impute(owned(tf.zeros([2, 5]))), 'INVALID_SHAPE', 'Expected 13');
});
