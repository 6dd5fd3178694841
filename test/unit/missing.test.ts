// 'drop' and 'mean', the forms that holes come in, and what a model does with them.
import * as tf from '@tensorflow/tfjs';
import { Matrix } from 'ml-matrix';
import { chain, fromBytes, fromJSON, IncrementalPCA, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { affineLayer, denseLayer } from 'tfjs-pca/layers';
import { load } from 'tfjs-pca/runtime';
import { describe, expect, test } from 'vitest';
import answers from '../data/missing.json';
import { drawFit, drawMatrix } from '../support/combined/cases.js';
import { MODES } from '../support/combined/modes.js';
import { DATASETS, iris } from '../support/datasets.js';
import {
  expectAlike,
  expectClose,
  expectFailure,
  expectPromiseKept,
  independentPca,
} from '../support/expectations.js';
import { fillWith, hide, isComplete, observedMeans } from '../support/holes.js';
import { planted, tabulate } from '../support/planted.js';
import { batchesOf, streamOf } from '../support/streams.js';

const FIXTURES = Object.entries(
  import.meta.glob<any>('../fixtures/format-3/missing-*.json', { eager: true, import: 'default' }),
);
const METHODS = ['drop', 'mean', 'estimate'] as const;
const holed = hide(iris.rows);
const complete = holed.filter(isComplete);
const weights = holed.map((_, i) => (i * 7) % 4);
const keptWeights = weights.filter((_, i) => isComplete(holed[i]));
const names = ['a', 'b', 'c', 'd'];

function expectSameModel(found: PCA, wanted: PCA) {
  expect(found.nSamples).toBe(wanted.nSamples);
  for (const name of ['explainedVariance', 'components', 'mean', 'scale'] as const)
    expectClose(found[name], wanted[name], 1e-10);
}

describe('agrees with other libraries', () => {
  test.each(DATASETS.slice(0, 2))(
    "'drop' with prcomp on the complete cases of %s",
    async (name, { rows }) => {
      const { nComponents, prcompSdevOfCompleteCases } = answers[name];
      const pca = await PCA.fit(hide(rows), { nComponents, missing: 'drop', precision: 'float64' });
      expectClose(pca.explainedVariance.map(Math.sqrt), prcompSdevOfCompleteCases, 0, 1e-10);
    },
  );

  test.each(DATASETS)("'mean' with SimpleImputer and PCA on %s", async (name, { rows }) => {
    const { nComponents, meanFilled } = answers[name];
    const options = { nComponents, missing: 'mean', precision: 'float64' } as const;
    const { model, scores } = await PCA.fitTransform(hide(rows), options);
    expectClose(model.explainedVariance, meanFilled.explainedVariance, 0, 1e-10);
    expectClose(scores.slice(0, 5), meanFilled.scoresOfFirstRows, 1e-8);
  });
});

test.each(tabulate(40, (seed) => seed))(
  "the combined sweep's matrix %i keeps the promise with holes",
  async (seed) => {
    const drawn = drawMatrix(MODES.small, seed);
    const {
      data,
      shape: [n, d],
      options: { center, weights },
    } = drawn;
    const { nComponents } = drawFit(MODES.small, drawn, seed).options;
    const missing = seed % 2 ? 'drop' : 'mean';
    const all = tabulate(n, (i) => Array.from(data.subarray(i * d, (i + 1) * d)));
    const rows = [...all.slice(0, 4), ...hide(all.slice(4), missing === 'drop' ? 0.4 / d : 0.2, seed + 1e6)];
    // Whole weights, so that the independent answer can repeat rows.
    const counts = rows.map((_, i) => (weights && i >= 4 ? Math.min(3, Math.round(weights[i])) : 1));
    const repeated = rows.flatMap((row, i) => tabulate(counts[i], () => row));
    const used =
      missing === 'drop' ? repeated.filter(isComplete) : fillWith(repeated, observedMeans(repeated));
    const x = { data: data.map((_, at) => rows[Math.floor(at / d)][at % d]), shape: [n, d] };
    const options = { center, missing, nComponents: Math.min(4, d, nComponents as number) } as const;
    const pca = await PCA.fit(x, { ...options, weights: weights && counts });
    expect(pca.nSamples).toBe(used.length);
    expectPromiseKept(pca, independentPca(used, { center }));
  },
);

describe('forms of data', () => {
  // The first row and the first column both start with a hole.
  const rows = [[NaN, 3.5, NaN, 0.2], ...holed.slice(1, 40)].map((row) => row.map(Math.fround));
  const written = (hole: unknown) =>
    rows.map((row) => row.map((value) => (Number.isNaN(value) ? hole : value)));
  const recordOf = (row: unknown[]) => Object.fromEntries(names.map((name, j) => [name, row[j]]));
  const columnsOf = (table: unknown[][]) => recordOf(names.map((_, j) => table.map((row) => row[j])));
  const nested = (table: unknown[][]) => table.map((row) => [row.slice(0, 2), row.slice(2)]);
  const flat = (table: any[][]) => ({ data: Float32Array.from(table.flat()), shape: [rows.length, 4] });
  const withGaps = rows.map((row) =>
    row.reduce(
      (gappy, value, j) => (Number.isNaN(value) ? gappy : Object.assign(gappy, { [j]: value })),
      new Array(4),
    ),
  );
  const lacking = rows.map((row) =>
    Object.fromEntries(Object.entries(recordOf(row)).filter(([, value]) => !Number.isNaN(value))),
  );
  const same = (table) => table;
  const records = (table) => table.map(recordOf);

  /** Each input, what `impute` makes of it given the filled rows, and the options that it needs. */
  const FORMS = Object.entries<[any, (filled: number[][]) => unknown, object?]>({
    null: [written(null), same],
    undefined: [written(undefined), same],
    'array holes': [withGaps, same],
    'typed rows': [
      rows.map((row) => Float32Array.from(row)),
      (filled) => filled.map((row) => Float32Array.from(row)),
    ],
    'records with null': [records(written(null)), records],
    'records that lack fields': [lacking, records],
    'records with other fields': [
      lacking.map((record, id) => ({ id: `${id}`, ...record })),
      (filled) => filled.map((row, id) => ({ id: `${id}`, ...recordOf(row) })),
      { columns: names },
    ],
    columns: [columnsOf(written(null)), columnsOf],
    'nested samples': [nested(written(null)), nested, { sampleShape: [2, 2] }],
    'an ml-matrix': [new Matrix(rows), same],
    '{ data, shape }': [flat(rows), flat],
    '{ data, dims } with null': [
      { data: written(null).flat(), dims: [40, 4] },
      (filled) => ({ data: Float64Array.from(filled.flat()), shape: [40, 4], dims: [40, 4] }),
    ],
    'Fortran order': [{ ...flat(Object.values(columnsOf(rows)) as number[][]), order: 'F' }, flat],
  });

  describe.each(METHODS)("with '%s'", (missing) => {
    test.each(FORMS)('%s', async (_, [x, imputed, options]) => {
      const before = structuredClone(x);
      const wanted = await PCA.fit(rows, { nComponents: 2, missing });
      const pca = await PCA.fit(x, { nComponents: 2, missing, ...options });
      expectSameModel(pca, wanted);
      const scores: any = pca.transform(x);
      expectAlike(Array.from(scores.data ?? scores), wanted.transform(rows), 1e-6);
      expect(pca.impute(x)).toStrictEqual(imputed(pca.impute(rows)));
      expect(structuredClone(x)).toStrictEqual(before);
    });

    test('one sample', async () => {
      const pca = await PCA.fit(rows, { nComponents: 2, missing, featureNames: names });
      const [[scores], [filled]] = [pca.transform(rows.slice(0, 1)), pca.impute(rows.slice(0, 1))];
      expect(pca.transform(written(null)[0] as number[])).toEqual(scores);
      expect(pca.transform(lacking[0])).toEqual(scores);
      expect(pca.impute(written(null)[0] as number[])).toEqual(filled);
      expect(pca.impute(lacking[0])).toEqual(recordOf(filled));
      expect(pca.impute([])).toEqual([]);
    });

    test('Infinity and text are refused at their own place, even in an incomplete row', async () => {
      const pca = await PCA.fit(holed, { nComponents: 2, missing });
      for (const [value, code] of [
        [-Infinity, 'NON_FINITE'],
        ['7', 'INVALID_INPUT'],
      ] as const) {
        const x: any = holed.with(131, [NaN, 1, value as number, 1]);
        await expectFailure(() => PCA.fit(x, { nComponents: 2, missing }), code, 'row 131, column 2');
        await expectFailure(() => pca.transform(x), code, 'row 131, column 2');
        await expectFailure(() => pca.impute(x), code, 'row 131, column 2');
      }
    });

    test('a row that is null is not a row of holes', async () => {
      for (const x of [rows, lacking])
        await expectFailure(
          () => PCA.fit([...x, null] as any, { nComponents: 2, missing }),
          'INVALID_SHAPE',
          'row 40',
        );
    });
  });

  test('the default refuses every kind of hole, and names the choices', async () => {
    for (const x of [
      rows,
      written(null),
      withGaps,
      lacking.slice(1).toSorted((a, b) => Object.keys(b).length - Object.keys(a).length),
    ])
      await expect(PCA.fit(x as any)).rejects.toThrow("missing: 'drop', 'mean' or 'estimate'");
  });

  test('impute keeps observed cells to the bit', async () => {
    const pca = await PCA.fit(holed, { nComponents: 2, missing: 'estimate', scale: true });
    const [zero, tiny, , third] = pca.impute([-0, 5e-324, null, 1 / 3]);
    expect([zero, tiny, third]).toEqual([-0, 5e-324, 1 / 3]);
    const integers = { data: Int32Array.of(2 ** 30 + 1, 1, 2, 3), shape: [1, 4] };
    expect(pca.impute(integers)).toStrictEqual(integers);
  });
});

describe("'drop'", () => {
  const options = { missing: 'drop', nComponents: 3 } as const;
  const batches = [[[NaN, 1, 1, 1]], ...batchesOf(holed, 7)];

  test.each<[string, () => any, object?]>([
    ['a matrix', () => batches.flat()],
    ['an async iterable of batches', () => streamOf(batches)],
    ['a dataset of rows', () => tf.data.array(batches.flat())],
    ['a dataset of tensors', () => tf.data.array(batches.flat()).batch(16)],
    ['a dataset that is read several times', () => tf.data.array(batches), { solver: 'svd' }],
  ])('keeps the weights of %s with their rows', async (name, source, more) => {
    const rows = name.endsWith('tensors') ? complete.map((row) => row.map(Math.fround)) : complete;
    const given = [5, ...weights];
    const pca = await PCA.fit(source(), { ...options, ...more, weights: given });
    expectSameModel(pca, await PCA.fit(rows, { nComponents: 3, weights: keptWeights }));
    expect(given).toEqual([5, ...weights]);
    await expectFailure(
      () => PCA.fit(source(), { ...options, ...more, weights: [...given, 1] }),
      'INVALID_OPTION',
      '151',
    );
  });

  test('serves a dataset too large to hold, on every pass', async () => {
    const all = planted(1100, 2100, [9, 4, 1]).rows.map((row, i) =>
      Float64Array.from(row).fill(NaN, 0, +(i % 20 === 0)),
    );
    const pca = await PCA.fit(tf.data.array(batchesOf(all, 100)), { nComponents: 2, missing: 'drop' });
    expectClose(
      pca.explainedVariance,
      (await PCA.fit(all.filter(isComplete), { nComponents: 2 })).explainedVariance,
      0,
      1e-4,
    );
    expect(pca.nSamples).toBe(1045);
  });

  test("a stream's errors count the dropped rows too", async () => {
    const x = holed.with(131, [1, 1, Infinity, 1]);
    await expectFailure(() => PCA.fit(streamOf(batchesOf(x, 7)), options), 'NON_FINITE', 'row 131, column 2');
    const renamed = streamOf([
      { a: 1, b: 2 },
      { a: 2, c: 3 },
    ]);
    await expectFailure(
      () => PCA.fit(renamed, { missing: 'drop' }),
      'INVALID_SHAPE',
      /row 1 has the column "c".*columns/,
    );
  });

  test('serves IncrementalPCA, through saving and merging', async () => {
    const empty = await new IncrementalPCA(options).partialFit([null, 1, 1, 1]);
    expect(empty.nSamples).toBe(0);
    let stream = new IncrementalPCA(options).merge(empty);
    for (const [i, batch] of batchesOf(holed, 50).entries()) {
      stream = IncrementalPCA.fromBytes(stream.toBytes());
      await stream.partialFit(batch, { weights: batchesOf(weights, 50)[i] });
    }
    const pca = await stream.toPCA();
    expectSameModel(pca, await PCA.fit(complete, { nComponents: 3, weights: keptWeights }));
    expect([pca.missing, stream.toJSON().version]).toEqual(['drop', 3]);
  });

  test.each([Standardizer, Whitener, PCA] as any[])(
    'gives a whole row of NaN, there and back: %#',
    async (Model) => {
      const [model, wanted] = [await Model.fit(holed, { missing: 'drop' }), await Model.fit(complete)];
      const scores = model.transform(holed);
      const restored = model.inverseTransform(scores);
      for (const found of [scores, restored])
        expect(found.filter((_, i) => !isComplete(holed[i])).flat()).toEqual(
          tabulate(4 * (150 - complete.length), () => NaN),
        );
      expectClose(scores.filter(isComplete), wanted.transform(complete), 1e-12);
      expectClose(restored.filter(isComplete), complete, 1e-12);
      expectClose(
        (await Model.fit(streamOf(holed), { missing: 'drop' })).transform(complete),
        wanted.transform(complete),
        1e-9,
      );
    },
  );

  test('says so when too few rows are left', async () => {
    const x = holed.map((row, i) => (i === 0 ? [1, 2, 3, 4] : row.with(i % 4, NaN)));
    for (const source of [x, streamOf(x), tf.data.array(x)])
      await expectFailure(
        () => PCA.fit(source, { missing: 'drop', solver: 'svd' }),
        'INVALID_SHAPE',
        'leaves 1 of the 150',
      );
  });
});

test.each([true, false])(
  "'mean' fills with the weighted mean of the observed cells, with center: %s",
  async (center) => {
    const pca = await PCA.fit(holed, { missing: 'mean', center, weights, scale: true });
    const filled = fillWith(holed, observedMeans(holed, weights));
    const wanted = await PCA.fit(filled, { center, weights, scale: true });
    expectSameModel(pca, wanted);
    expectClose(pca.impute(holed), filled, 1e-13);
    expectClose(pca.transform(holed), wanted.transform(filled), 1e-11);
  },
);

describe.each(METHODS)("a model fitted with '%s'", async (missing) => {
  const pca = await PCA.fit(holed, { nComponents: 3, missing, whiten: true, scale: true, weights });

  test.each(['transform', 'logLikelihood', 'reconstructionError', 'hotellingT2'])(
    '%s takes incomplete rows, also when truncated',
    (method) => {
      for (const model of [pca, pca.truncate(2)]) {
        const ofFilled = model[method](model.impute(holed));
        const blank = (result) => (Array.isArray(result) ? result.map(() => NaN) : NaN);
        const wanted = ofFilled.map((result, i) =>
          missing === 'drop' && !isComplete(holed[i]) ? blank(result) : result,
        );
        expectAlike(model[method](holed), wanted, 1e-9);
      }
    },
  );

  test('validates against the same incomplete rows, and not against others', async () => {
    for (const model of [pca, fromJSON(pca.truncate(2).toJSON()) as PCA])
      expect(await model.validate(holed, { weights })).toMatchObject({ ok: true });
    expect(await pca.validate(hide(iris.rows, 0.2, 2), { weights })).toMatchObject({ ok: false });
  });

  test('decides for a chain that it starts, and only for that', async () => {
    const after = await Standardizer.fit(pca.transform(iris.rows));
    const scores = pca.transform(holed);
    const wanted = scores.map((row) => (isComplete(row) ? after.transform(row) : row));
    expectAlike(fromBytes(chain(pca, after).toBytes()).transform(holed), wanted, 1e-9);
    const before = await Standardizer.fit(iris.rows);
    await expectFailure(() => chain(before, pca).transform(holed), 'NON_FINITE', 'row 0');
  });

  test('saves as version 3, to the bit', () => {
    expect(pca.toJSON().version).toBe(3);
    for (const loaded of [PCA.fromJSON(JSON.stringify(pca)), PCA.fromBytes(pca.toBytes())]) {
      expect(loaded.toJSON()).toStrictEqual(pca.toJSON());
      expect(loaded.transform(holed)).toEqual(pca.transform(holed));
      expect(loaded.impute(holed)).toEqual(pca.impute(holed));
    }
  });

  test('serves the runtime for complete rows', async () => {
    const { transform } = load(pca.toBytes());
    expectClose(transform(complete), pca.transform(complete), 1e-12);
    await expectFailure(() => transform([complete[0], [1, NaN, 1, 1]]), 'NON_FINITE', 'row 1, column 1');
  });

  test.each([affineLayer, denseLayer])(
    'makes a layer only for rows that are said to be complete: %#',
    async (layerOf) => {
      await expectFailure(() => layerOf(pca), 'INVALID_OPTION', `missing: '${missing}'`);
      const model = tf.sequential({ layers: [layerOf(pca, { assumeComplete: true })] });
      expectClose(
        tf.tidy(() => (model.predict(tf.tensor2d(complete)) as tf.Tensor).arraySync()),
        pca.transform(complete),
        1e-4,
      );
      model.dispose();
    },
  );
});

test.each(FIXTURES)(
  'treats incomplete rows as the release that saved %s did',
  async (_, { saved, incomplete }) => {
    const model =
      saved.type === 'IncrementalPCA' ? await IncrementalPCA.fromJSON(saved).toPCA() : fromJSON(saved);
    const wanted = incomplete.transformed.flat().map((value) => value ?? NaN);
    expectAlike(model.transform(incomplete.rows as number[][]), wanted, 1e-11);
  },
);

test("'error' saves nothing, and a damaged setting is refused", async () => {
  for (const model of [
    await PCA.fit(iris.rows, { missing: 'error' }),
    new IncrementalPCA({ missing: 'error' }),
  ]) {
    expect(model.toJSON().version).toBe(1);
    expect(JSON.stringify(model)).not.toContain('missing');
  }
  const saved = (await PCA.fit(iris.rows, { nComponents: 2 })).toJSON();
  for (const [missing, field] of [
    ['zero', 'missing'],
    ['mean', 'observedMean'],
    ['estimate', 'estimatedComponents'],
  ])
    await expectFailure(() => PCA.fromJSON({ ...saved, missing }), 'INVALID_MODEL', field);
});

describe.each(['mean', 'estimate'] as any[])("'%s' is refused by name", (missing) => {
  test.each<[string, () => unknown]>([
    ['a stream', () => PCA.fit(streamOf(holed), { missing, nComponents: 2 })],
    ['IncrementalPCA', () => new IncrementalPCA({ missing })],
    ['Standardizer', () => Standardizer.fit(holed, { missing })],
    ['Whitener', () => Whitener.fit(holed, { missing })],
    ['fromCovariance', () => PCA.fromCovariance([[1]], { missing } as any)],
  ])('for %s', (_, call) => expectFailure(call, 'INVALID_OPTION', 'missing'));

  test('for a column that is empty, or has cells only where there is no weight', async () => {
    const options = { missing, nComponents: 2, featureNames: names };
    const x = holed.map((row, i) => row.with(2, i === 4 ? 1 : NaN));
    await expectFailure(() => PCA.fit(x.slice(5), options), 'INVALID_INPUT', 'Column 2 ("c")');
    await expectFailure(() => PCA.fit(x, { ...options, weights }), 'INVALID_INPUT', 'Column 2 ("c")');
  });
});
