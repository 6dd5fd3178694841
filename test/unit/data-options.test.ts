// `columns`, `featureNames`, `sampleShape` and each plain form, through everything that reads data.
import { Matrix } from 'ml-matrix';
import {
  AffineMap,
  chain,
  fromJSON,
  IncrementalPCA,
  kabsch,
  kabschSync,
  linalg,
  PCA,
  Standardizer,
  Whitener,
} from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { covarianceOf, identity, transposed } from '../support/algebra.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { columnsOf, expectFitOf, flat, names, records, rows } from '../support/forms.js';
import { randomRows } from '../support/planted.js';
import { batchesOf, streamOf } from '../support/streams.js';

const table = randomRows(12, 4);
const fields = ['p', 'q', 'r', 's'];
const sampleShape = [2, 2];
const dataOf = (part: number[][]) => Float64Array.from(part.flat());
const recordOf = ([p, q, r, s]: number[]) => ({ s, label: 'x', r, q, p, more: [1] });
const columnRecord = (part: number[][]) =>
  Object.fromEntries(transposed(part).map((values, j) => [fields[j], values]));

const FORMS: [
  string,
  (part: number[][]) => any,
  { columns?: string[]; featureNames?: string[]; sampleShape?: number[] },
][] = [
  ['{ data, dims }', (part) => ({ data: dataOf(part), dims: [part.length, 4] }), {}],
  ['an ml-matrix', (part) => new Matrix(part), { featureNames: fields }],
  ['columns', columnRecord, {}],
  [
    'picked columns',
    (part) => ({ id: 7, text: part.map(String), ...columnRecord(part) }),
    { columns: fields },
  ],
  ['picked fields', (part) => part.map(recordOf), { columns: fields }],
  ['picked fields with a shape', (part) => part.map(recordOf), { columns: fields, sampleShape }],
  ['named rows', (part) => part, { featureNames: fields }],
  ['nested samples', (part) => part.map((row) => batchesOf(row, 2)), { sampleShape }],
  ['shaped samples', (part) => ({ data: dataOf(part), dims: [part.length, 2, 2] }), { sampleShape }],
  ['flat samples with a shape', (part) => part, { sampleShape }],
];

describe.each(FORMS)('%s', (name, form, options) => {
  const x = form(table);
  const batches = batchesOf(table, 5).map(form);
  const features = {
    featureNames: options.columns ?? options.featureNames ?? (name === 'columns' ? fields : undefined),
    sampleShape: options.sampleShape,
  };
  const expectSame = (found, expected) => expectClose(found.data ?? found, expected, 1e-9);

  test.each<any>([PCA, Standardizer, Whitener])('fit as rows do, whole or streamed (%#)', async (Model) => {
    const expected = (await Model.fit(table)).transform(table);
    for (const input of [x, streamOf(batches)]) {
      const model = await Model.fit(input, options);
      for (const copy of [model, fromJSON(JSON.stringify(model)), chain(model)]) {
        expect(copy).toMatchObject(features);
        expectSame(copy.transform(x), expected);
        expectSame(copy.inverseTransform(expected), table);
        expect(copy.inverseTransform(expected)[0]).toHaveLength(4);
      }
    }
  });

  test('are scored, validated and truncated', async () => {
    const { model, scores } = await PCA.fitTransform(x, { ...options, nComponents: 2 });
    const plain = await PCA.fit(table, { nComponents: 2 });
    expectSame(scores, plain.transform(table));
    for (const score of ['logLikelihood', 'reconstructionError', 'hotellingT2'] as const)
      expectSame(model[score](x), plain[score](table));
    for (const input of [x, table, streamOf(batches)]) expect((await model.validate(input)).ok).toBe(true);
    expect(model.truncate(1)).toMatchObject(features);
    expectSame(model.truncate(1).transform(x), plain.truncate(1).transform(table));
  });

  test('are added in batches, saved and merged', async () => {
    const [first, second] = [new IncrementalPCA(options), new IncrementalPCA(options)];
    await first.partialFit(batches[0]);
    await second.partialFit(batches[1]);
    const resumed = await IncrementalPCA.fromJSON(JSON.stringify(first)).partialFit(batches[2]);
    const pca = await new IncrementalPCA(options).merge(resumed).merge(second).toPCA();
    expectFitOf(pca, table);
    expect(pca).toMatchObject(features);
  });

  test('are taken by models that were not fitted on rows', async () => {
    const plain = await PCA.fit(table);
    const { mean, components } = plain;
    const models = [
      await PCA.fromCovariance(new Matrix(covarianceOf(table)), { mean, ...features }),
      PCA.fromComponents({ mean, components: new Matrix(components as number[][]), ...features }),
      new AffineMap({ shift: mean, basis: { data: components.flat(), dims: [4, 4] }, ...features }),
    ];
    for (const model of models) {
      expect(model).toMatchObject(features);
      expectSame(model.transform(x), plain.transform(table));
    }
  });

  if (options.sampleShape) return;
  test('are aligned', async () => {
    const turned = table.map(([p, q, r, s]) => [-q, p, r + 1, s]);
    for (const align of [kabsch, kabschSync]) {
      for (const [moving, target] of [
        [x, form(turned)],
        [x, turned],
        [table, form(turned)],
      ]) {
        const alignment = await align(moving, target, options);
        expectSame(alignment.transform(moving), turned);
      }
    }
  });
});

test('results have dims where the input had, at every rank', async () => {
  const pca = await PCA.fit(rows, { nComponents: 2 });
  const expected = pca.transform(rows).flat();
  for (const leading of [[], [8], [2, 4]]) {
    const count = leading.length > 0 ? 8 : 1;
    const x = { data: Float32Array.from(flat.slice(0, 3 * count)), dims: [...leading, 3] };
    const y = pca.transform(x);
    expect(y).toEqual({ data: expect.any(Float32Array), shape: [...leading, 2], dims: [...leading, 2] });
    expectClose(y.data, expected.slice(0, 2 * count), 1e-6);
    expect(pca.inverseTransform(y).dims).toEqual(x.dims);
    expect(pca.hotellingT2(x)).toMatchObject({ shape: leading, dims: leading });
    expect(pca.transform({ data: x.data, shape: x.dims })).not.toHaveProperty('dims');
  }
});

test('one nested sample gives one flat result', async () => {
  const pca = await PCA.fit(table, { sampleShape });
  expect(pca.transform(batchesOf(table[0], 2))).toEqual(pca.transform(table[0]));
  expectFitOf(await PCA.fit(streamOf(table.map((row) => batchesOf(row, 2))), { sampleShape }), table);
});

test('linalg factors every form, and keeps dims', async () => {
  const { u, s } = await linalg.svd(rows);
  for (const x of [new Matrix(rows), columnsOf(), records])
    expect(await linalg.svd(x)).toMatchObject({ u, s });
  const { r } = await linalg.qr({ data: Float64Array.from(flat), dims: [8, 3] });
  expect(r).toMatchObject({ shape: [3, 3], dims: [3, 3] });
  expectClose(r.data, (await linalg.qr(rows)).r, 1e-12);
  expect((await linalg.eigh(new Matrix(identity(2)))).values).toEqual([1, 1]);
});

test('summaries whose columns came in different orders are merged by name', async () => {
  const first = await new IncrementalPCA({ columns: names }).partialFit(records.slice(0, 3));
  const second = await new IncrementalPCA({ columns: ['c', 'a', 'b'] }).partialFit(records.slice(3));
  expectFitOf(await first.merge(second).toPCA());
});

test.each<[unknown, object, string, RegExp]>([
  [records, { columns: names, featureNames: names }, 'INVALID_OPTION', /not both/],
  [records, { columns: ['a', 'a'] }, 'INVALID_OPTION', /different strings/],
  [records, { columns: ['a', 'z'] }, 'INVALID_SHAPE', /lacks the column "z"/],
  [columnsOf(), { columns: ['a', 'z'] }, 'INVALID_SHAPE', /"z"/],
  [records, { featureNames: ['a', 'b'] }, 'INVALID_SHAPE', /"c".*option columns/],
  [rows, { columns: names }, 'INVALID_OPTION', /use featureNames/],
  [rows, { featureNames: ['a', 'b'] }, 'INVALID_SHAPE', /needs a name/],
  [rows, { sampleShape }, 'INVALID_SHAPE', /sampleShape is \[2, 2\]/],
  [{ data: flat, shape: [4, 2, 3] }, { sampleShape: [3, 2] }, 'INVALID_SHAPE', /sampleShape is \[3, 2\]/],
  [{ data: flat, shape: [4, 2, 3] }, {}, 'INVALID_SHAPE', /sampleShape: \[2, 3\] or \[3\]/],
  [batchesOf(rows, 2), {}, 'INVALID_SHAPE', /sampleShape/],
  [[rows.slice(0, 2), rows.slice(2, 5)], { sampleShape: [2, 3] }, 'INVALID_SHAPE', /row 1 has 3/],
])('options that do not suit the data are refused (%#)', async (x, options, code, message) => {
  await expectFailure(() => PCA.fit(x as any, options), code, message);
});
