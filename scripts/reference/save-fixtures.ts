// Saves one model of each type, with its outputs, in test/fixtures/format-<version>, as JSON and as bytes. Run it once for
// each new format version. It replaces no file, since those stand for what earlier releases wrote.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { AffineMap, chain, IncrementalPCA, kabschSync, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { rotate } from 'tfjs-pca/analysis';

const lines = readFileSync(new URL('../../test/data/iris.csv', import.meta.url), 'utf8')
  .trim()
  .split('\n');
const [names, ...cells] = lines.map((line) => line.split(',').slice(0, -1));
const iris = cells.map((row) => row.map(Number));
const records = iris.map((row) => Object.fromEntries(names.map((name, j) => [name, row[j]])));
const incompleteRows = [[null, 3, 4.5, 1.5], [5, null, null, 0.2], iris[0]];
const rows = [iris[0], iris[70], [9, -1, 0, 2.5]];

const standardizer = await Standardizer.fit(records);
const sampleShape = [2, 2];
const shaped = await Standardizer.fit(iris, { sampleShape });
const holed = iris.map((row, i) => (i % 3 ? row : row.map((value, j) => (j === i % 4 ? NaN : value))));
const dropping = await Standardizer.fit(holed, { missing: 'drop' });
const models = {
  pca: await PCA.fit(records, { nComponents: 2, scale: true, whiten: true }),
  'pca-with-null-components': await PCA.fit(iris.slice(0, 3), { whiten: true }),
  'pca-from-components': PCA.fromComponents({ components: [[0.6, 0, -0.8, 0]] }),
  standardizer,
  'whitener-pca': await Whitener.fit(iris, { method: 'pca', scale: true }),
  'whitener-zca': await Whitener.fit(iris.slice(0, 3), { epsilon: 0.01 }),
  'affine-map': new AffineMap({ shift: [1, 2, 3, 4], scale: [2, -1, 0.5, 1], basis: [[0, 0.6, 0, 0.8]] }),
  alignment: kabschSync(iris.slice(0, 50), iris.slice(100), { allowScaling: true }),
  chain: chain(standardizer, await PCA.fit(standardizer.transform(iris), { nComponents: 3 })),
  'incremental-pca': await new IncrementalPCA({ nComponents: 2, scale: true }).partialFit(records),
  'incremental-pca-float64': await new IncrementalPCA({ precision: 'float64' }).partialFit(iris),
  'shaped-pca': await PCA.fit(iris, { nComponents: 2, sampleShape }),
  'shaped-standardizer': shaped,
  'shaped-whitener': await Whitener.fit(iris, { sampleShape }),
  'shaped-affine-map': new AffineMap({ shift: [1, 2, 3, 4], sampleShape }),
  'shaped-chain': chain(shaped, await PCA.fit(shaped.transform(iris), { nComponents: 3 })),
  'shaped-incremental-pca': await new IncrementalPCA({ sampleShape, columns: names }).partialFit(records),
  'missing-drop-pca': await PCA.fit(holed, { nComponents: 2, missing: 'drop' }),
  'missing-mean-pca': await PCA.fit(holed, { nComponents: 2, missing: 'mean', center: false }),
  'missing-estimate-pca': await PCA.fit(holed, { nComponents: 2, missing: 'estimate', scale: true }),
  'missing-standardizer': dropping,
  'missing-whitener': await Whitener.fit(holed, { missing: 'drop' }),
  'missing-chain': chain(dropping, await PCA.fit(dropping.transform(iris), { nComponents: 3 })),
  'missing-incremental-pca': await new IncrementalPCA({ missing: 'drop' }).partialFit(holed),
  varimax: rotate(await PCA.fit(records, { nComponents: 2, scale: true })),
  'promax-of-missing': rotate(await PCA.fit(holed, { nComponents: 3, missing: 'mean' }), {
    method: 'promax',
  }),
};

for (const [name, model] of Object.entries(models)) {
  const saved = model.toJSON();
  const transform = model instanceof IncrementalPCA ? await model.toPCA() : model;
  const transformed = transform.transform(rows);
  const fixture = {
    saved,
    rows,
    transformed,
    restored: transform.inverseTransform(transformed),
    logLikelihood:
      transform instanceof PCA && transform.nSamples === iris.length
        ? transform.logLikelihood(rows)
        : undefined,
    // JSON writes the NaN of a dropped row as null.
    incomplete:
      transform.missing === 'error'
        ? undefined
        : { rows: incompleteRows, transformed: transform.transform(incompleteRows) },
  };
  const folder = new URL(`../../test/fixtures/format-${saved.version}/`, import.meta.url);
  mkdirSync(folder, { recursive: true });
  const files = { [`${name}.json`]: JSON.stringify(fixture), [`${name}.safetensors`]: model.toBytes() };
  if (name === 'shaped-pca') files[`${name}.float32.safetensors`] = model.toBytes({ dtype: 'float32' });
  for (const [file, contents] of Object.entries(files))
    if (!existsSync(new URL(file, folder))) writeFileSync(new URL(file, folder), contents);
}
