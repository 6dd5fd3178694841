// Here, not among the backend tests, because only Node reads a local file.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as tf from '@tensorflow/tfjs';
import { PCA, Standardizer, Whitener } from 'tfjs-pca';
import { expect, onTestFinished, test } from 'vitest';
import { wine } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { expectFitOf, names, rows } from '../support/forms.js';

await tf.setBackend('cpu');

const label = 'label';
const csv = (path = 'test/data/wine.csv') =>
  tf.data.csv(`file://${path}`, { columnConfigs: { [label]: { isLabel: true } } });

test.each([
  ['row by row', () => csv(), 1e-9],
  ['in batches', () => csv().batch(50), 1e-4],
  ['shuffled and prefetched', () => csv().shuffle(64, 'seed').batch(50).prefetch(2), 1e-4],
])('a CSV file %s', async (_, dataset, tolerance) => {
  const before = tf.memory().numTensors;
  const pca = await PCA.fit(dataset(), { nComponents: wine.expected.nComponents });
  expectClose(pca.explainedVariance, wine.expected.explainedVariance, 0, tolerance);
  expect((await pca.validate(dataset())).ok).toBe(true);
  for (const model of [pca, await Standardizer.fit(dataset()), await Whitener.fit(dataset())]) {
    expect(model.featureNames).toEqual(wine.names);
    expectClose(model.mean, wine.expected.mean, 0, tolerance);
  }
  expect(tf.memory().numTensors).toBe(before);
});

test('its records are transformed in map, alone or in batches', async () => {
  const pca = await PCA.fit(csv(), { nComponents: 2, whiten: true });
  const project = ({ xs }: any) => pca.transform(xs);
  const expected = pca.transform(wine.rows);
  expectClose(await csv().map(project).toArray(), expected, 1e-12);
  const batches = (await csv().batch(50).map(project).toArray()) as tf.Tensor[];
  expectClose(
    batches.map((batch) => batch.arraySync()),
    expected,
    1e-5,
  );
});

test('a column of text is left out by columns', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tfjs-pca-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'named.csv');
  writeFileSync(path, `name,a,b,c,${label}\n${rows.map((row, i) => `row ${i},${row},0`).join('\n')}`);
  for (const dataset of [csv(path), tf.data.csv(`file://${path}`)]) {
    for (const x of [dataset, dataset.batch(3)]) {
      await expectFailure(() => PCA.fit(x), 'INVALID_INPUT', /"name".*option columns/);
      expectFitOf(await PCA.fit(x, { columns: names }));
    }
  }
});

test.each([
  ['an empty cell', '3,,0', /undefined at row 2, column 1 \(.b.\)/],
  ['text', '3,n/a,0', /n\/a.* at row 2, column 1 \(.b.\)/],
])('%s is named by its row and column', async (_, line, message) => {
  const folder = mkdtempSync(join(tmpdir(), 'tfjs-pca-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'bad.csv');
  writeFileSync(path, `a,b,${label}\n1,2,0\n2,5,1\n${line}\n`);
  await expectFailure(() => PCA.fit(csv(path)), 'INVALID_INPUT', message);
  await expect(PCA.fit(csv(path).batch(3))).rejects.toThrow();
});
