import * as fc from 'fast-check';
import Papa from 'papaparse';
import {
  AffineMap,
  chain,
  fromBytes,
  fromJSON,
  IncrementalPCA,
  linalg,
  PCA,
  Standardizer,
  Whitener,
} from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import definitions from '../data/definitions.csv?raw';
import expected from '../data/sparse.json';
import { expectClose, expectFailure, expectPromiseKept, independentPca } from '../support/expectations.js';
import { tabulate, uniform } from '../support/planted.js';
import { denseOf, sparseOf, sparseRows, wordCounts } from '../support/sparse.js';

const SCORES = ['transform', 'reconstructionError', 'hotellingT2', 'logLikelihood'];

const rowsOf = ({ data, shape: [n, d] }) =>
  tabulate(n, (i) => Array.from<number>(data.subarray(i * d, (i + 1) * d)));

/** Word counts, with one more column that every row has. */
function withColumn(rows: number, columns: number, entry: (i: number) => number) {
  return rowsOf(denseOf(wordCounts(rows, columns - 1, 6))).map((row, i) => [...row, entry(i)]);
}

describe('word counts of real texts', () => {
  const texts = Papa.parse<string[]>(definitions, { skipEmptyLines: true })
    .data.slice(1)
    .map(([text]) => text.toLowerCase().match(/[a-z]{2,}/g)!);
  const words = new Map([...new Set(texts.flat())].sort().map((word, j) => [word, j]));
  const countsOf = (part: string[][]) => ({
    data: part.flat().map(() => 1),
    indices: part.flat().map((word) => words.get(word)!),
    indptr: part.reduce((ends, text) => [...ends, ends.at(-1)! + text.length], [0]),
    shape: [part.length, words.size],
  });
  const [counts, first] = [countsOf(texts), countsOf(texts.slice(0, 5))];

  test.each([
    ['CSR, unsorted and with repeats', counts],
    ['CSC', sparseOf(denseOf(counts), 'csc')],
  ])("give scikit-learn's answers as %s", async (_, x) => {
    expect(x.shape).toEqual(expected.shape);
    const pca = await PCA.fit(x, { nComponents: 10 });
    expectClose(pca.explainedVariance, expected.explainedVariance, 0, 1e-10);
    expectClose(pca.explainedVarianceRatio, expected.explainedVarianceRatio, 0, 1e-10);
    expectClose(pca.noiseVariance, expected.noiseVariance, 0, 1e-10);
    expectClose(pca.transform(first).data, expected.scoresOfFirstRows, 1e-5);
    const white = await PCA.fit(x, { nComponents: 10, whiten: true, precision: 'float64' });
    expectClose(white.transform(first).data, expected.whitenedScoresOfFirstRows, 1e-8);
    expectClose(white.logLikelihood(first).data, expected.logLikelihoodOfFirstRows, 0, 1e-9);
    const uncentered = await PCA.fit(x, { nComponents: 10, center: false });
    expectClose(uncentered.singularValues, expected.uncenteredSingularValues, 0, 1e-10);
  });

  test('validate, save and load', async () => {
    const { model, scores } = await PCA.fitTransform(counts, { nComponents: 0.2, whiten: true });
    expect(await model.validate(counts)).toMatchObject({ ok: true, expectedComponents: model.nComponents });
    expect((await model.validate({ ...counts, data: counts.data.map((_, at) => 1 + (at % 2)) })).ok).toBe(
      false,
    );
    for (const loaded of [fromJSON(JSON.stringify(model)), fromBytes(model.toBytes())])
      expect(loaded.transform(counts)).toEqual(scores);
  });
});

describe.each([
  ['tall', 300, 40],
  ['wide', 40, 300],
])('%s data', (_, n, d) => {
  test.each([
    ['a large mean', (i: number) => 1e12 + Math.sin(i)],
    ['timestamps', (i: number) => 1.7e9 + 600 * i],
    ['a large constant', () => 1e9 + 0.1],
    ['a large mean and one gap', (i: number) => (i === 3 ? 0 : 1e7 + Math.sin(i))],
    ['huge values in a few rows', (i: number) => (i % 9 === 0 ? 1e7 + i : 0)],
  ])('with %s in one column gives what the dense matrix gives', async (_, entry) => {
    const rows = withColumn(n, d, entry);
    const options = { nComponents: 5, whiten: true };
    const [pca, dense] = [
      await PCA.fit(sparseRows(rows), options),
      await PCA.fit(rows, { ...options, precision: 'float64' }),
    ];
    expectClose(pca.explainedVariance, dense.explainedVariance, 0, 1e-8);
    expectClose(pca.noiseVariance, dense.noiseVariance, 0, 1e-8);
    for (const score of SCORES) expectClose(pca[score](sparseRows(rows)).data, pca[score](rows), 1e-7, 1e-7);
  });

  test.each([1e-200, 1e200])('of size %s can be scaled', async (gain) => {
    const rows = withColumn(n, d, (i) => 100 + Math.cos(i));
    const options = { nComponents: 3, scale: true };
    const pca = await PCA.fit(sparseRows(rows.map((row) => row.map((value) => gain * value))), options);
    expectClose(pca.explainedVariance, (await PCA.fit(rows, options)).explainedVariance, 0, 1e-9);
  });

  test('goes through every kind of transform', async () => {
    const rows = withColumn(n, d, (i) => 1e6 + Math.cos(i));
    const x = sparseRows(rows, 'csc');
    const standardizer = await Standardizer.fit(x);
    expectClose(standardizer.scale, (await Standardizer.fit(rows)).scale, 0, 1e-12);
    const models = [
      standardizer,
      await Whitener.fit(x, { epsilon: 0.1 }),
      await Whitener.fit(x, { method: 'pca' }),
      new AffineMap({ shift: rows[0], scale: 2 }),
      chain(standardizer, await PCA.fit(standardizer.transform(rows), { nComponents: 9 })),
    ];
    for (const model of models) expectClose(model.transform(x).data, model.transform(rows), 1e-8);
  });
});

test('any small matrix has the components and the scores of its dense form', async () => {
  const cell = fc.constantFrom(0, 0, 0, 1, -2.5, 7);
  const matrices = fc
    .integer({ min: 1, max: 9 })
    .chain((d) => fc.array(fc.array(cell, { minLength: d, maxLength: d }), { minLength: 2, maxLength: 9 }));
  await fc.assert(
    fc.property(matrices, fc.constantFrom('csr', 'csc'), async (rows, format) => {
      const x = sparseRows(rows, format);
      const pca = await PCA.fit(x);
      expectPromiseKept(pca, independentPca(rows));
      const first = pca.truncate(1);
      for (const score of SCORES.slice(0, 3)) expectClose(first[score](x).data, first[score](rows), 1e-11);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('whole weights count as repeated rows', async () => {
  const rows = withColumn(60, 30, (i) => (i % 4 === 0 ? 0 : 1e8 + Math.sin(i)));
  const weights = rows.map((_, i) => i % 4);
  const pca = await PCA.fit(sparseRows(rows), { weights, nComponents: 4 });
  expectPromiseKept(pca, independentPca(rows.flatMap((row, i) => tabulate(weights[i], () => row))));
});

describe('large matrices, whose dense form would take gigabytes', () => {
  const oneHot = (rows: number, columns: number, classOf: (i: number) => number) => ({
    data: new Uint8Array(rows).fill(1),
    indices: Int32Array.from({ length: rows }, (_, i) => classOf(i)),
    indptr: Int32Array.from({ length: rows + 1 }, (_, i) => i),
    shape: [rows, columns],
  });

  // Equal classes have equal variances, of which a narrow block of vectors finds only a few.
  test.each([8, 9, 10, 20])('keep all the variances of %i equal classes', async (classes) => {
    const next = uniform(classes);
    const x = oneHot(60_000, 12_000, (i) =>
      i < 200 * classes ? i % classes : classes + Math.floor(11_000 * next()),
    );
    const { explainedVariance } = await PCA.fit(x, { nComponents: 22 });
    const ties = explainedVariance.filter((value) => Math.abs((59_999 * value) / 200 - 1) < 1e-6);
    expect(ties).toHaveLength(classes - 1);
  });

  test.each([50, 12_000])('find the null directions of sorted classes among %i columns', async (columns) => {
    const x = oneHot(300_000, columns, (i) => Math.floor(i / 100_000));
    const pca = await PCA.fit(x, { nComponents: 4, whiten: true });
    expectClose(pca.explainedVariance, [1e5 / 299_999, 1e5 / 299_999, 0, 0], 0, 1e-12);
    expectClose(pca.hotellingT2(x).data.subarray(0, 2), [2, 2], 1e-4);
  });

  test('are scored beside a column of timestamps', async () => {
    const x = wordCounts(20_000, 20_000, 8);
    x.indices.forEach((j, at) => {
      if (at % 8 === 0 || j === 0) x.indices[at] = at % 8 === 0 ? 0 : 1;
      if (at % 8 === 0) x.data[at] = 1.7e9 + at;
    });
    const pca = await PCA.fit(x, { nComponents: 3 });
    const errors = pca.reconstructionError(x).data;
    const first = { ...x, indptr: x.indptr.subarray(0, 11), shape: [10, 20_000] };
    expectClose(errors.subarray(0, 10), pca.reconstructionError(denseOf(first)).data, 0, 1e-9);
    expectClose(errors.reduce((sum, error) => sum + error) / 19_999, pca.noiseVariance * 19_997, 0, 1e-6);
  });

  test('report progress, and stop at an abort', async () => {
    const [x, fractions] = [wordCounts(12_000, 12_000, 8), [] as number[]];
    await PCA.fit(x, { nComponents: 4, onProgress: ({ fraction }) => fractions.push(fraction) });
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(new Set(fractions).size).toBeGreaterThan(4);
    expect(fractions.at(-1)).toBe(1);
    const controller = new AbortController();
    const onProgress = ({ phase }) => phase === 'solve' && controller.abort();
    await expectFailure(
      () => PCA.fit(x, { nComponents: 4, signal: controller.signal, onProgress }),
      'ABORTED',
    );
  });

  test('are refused at once where the model would be too large', async () => {
    await expectFailure(() => PCA.fit(wordCounts(30_000, 30_000, 1)), 'TOO_LARGE', 'nComponents');
    await expectFailure(() => PCA.fit({ ...wordCounts(2, 3, 1), shape: [2, 2 ** 31] }), 'TOO_LARGE');
  });
});

describe('the layout', async () => {
  const good = { data: [1, 2, 3, 4], indices: [0, 2, 1, 0], indptr: [0, 2, 2, 4], shape: [3, 3] };
  const pca = await PCA.fit(good, { nComponents: 2 });

  test.each([
    [{ indices: [0, 3, 1, 0] }, 'INVALID_INPUT', /indices\[1\], in row 0, is 3.*column from 0 to 2/],
    [{ indices: [0, 2, -1, 0], format: 'csc' }, 'INVALID_INPUT', /indices\[2\], in column 2, is -1.*row/],
    [{ indices: [0, 2, 1, 0.5] }, 'INVALID_INPUT', /indices\[3\]/],
    [{ indices: Uint32Array.of(0, 2 ** 32 - 1, 1, 0) }, 'INVALID_INPUT', /indices\[1\]/],
    [{ indices: [0, 2, 1] }, 'INVALID_SHAPE', /indices has 3 entries and data has 4/],
    [{ indices: undefined }, 'INVALID_INPUT', /indices must be an array/],
    [{ indptr: [1, 2, 2, 4] }, 'INVALID_INPUT', /indptr\[0\] is 1, but must be 0/],
    [{ indptr: [0, 3, 2, 4] }, 'INVALID_INPUT', /indptr\[2\] is 2/],
    [{ indptr: [0, 5, 5, 4] }, 'INVALID_INPUT', /indptr\[1\] is 5/],
    [{ indptr: [0, 2, 2, 3] }, 'INVALID_INPUT', /indptr\[3\] is 3, but must be 4/],
    [{ indptr: [0, 2, 4] }, 'INVALID_SHAPE', /indptr must have 4 entries.*'csc'/],
    [{ data: [1, NaN, 3, 4] }, 'NON_FINITE', /NaN at row 0, column 2.*data\[1\]/],
    [{ data: [1, Infinity, 3, 4], format: 'csc' }, 'NON_FINITE', /row 2, column 0/],
    [{ data: [1, 2, '3', 4] }, 'INVALID_INPUT', /"3" at row 2, column 1/],
    [{ data: [1e308, 1e308, 3, 4], indices: [0, 0, 1, 0] }, 'NON_FINITE', /sum of repeated/],
    [{ format: 'coo' }, 'INVALID_INPUT', /'csr' or 'csc', but is "coo"/],
    [{ shape: [9] }, 'INVALID_SHAPE', /\[rows, columns\]/],
  ])('%o is refused', async (change, code, message) => {
    await expectFailure(() => PCA.fit({ ...good, ...change }), code, message);
    await expectFailure(() => pca.transform({ ...good, ...change }), code, message);
  });

  test('may hold 64-bit integers, and is never changed', async () => {
    const [data, indices, indptr] = [good.data, good.indices, good.indptr].map((list) =>
      BigInt64Array.from(list, BigInt),
    );
    expect((await PCA.fit({ ...good, data, indices, indptr }, { nComponents: 2 })).toJSON()).toEqual(
      pca.toJSON(),
    );
    const typed = sparseRows(withColumn(9, 5, (i) => 100 + i));
    const before = structuredClone(typed);
    await PCA.fitTransform(typed, { scale: true });
    expect(typed).toEqual(before);
  });

  test('may differ from call to call, and after a dispose', async () => {
    const rows = withColumn(30, 40, (i) => 1e6 + i);
    const model = await PCA.fit(rows, { nComponents: 2 });
    const withoutLast = rows.map((row) => row.with(-1, 0));
    for (const part of [rows, withoutLast, rows.slice(0, 1), withoutLast, rows]) {
      for (const score of SCORES)
        expectClose(model[score](sparseRows(part)).data, model[score](part), 1e-9, 1e-9);
      if (part.length === 1) model.dispose();
    }
  });

  test('gives dense results of its precision, also for no rows', () => {
    expect(pca.transform(good)).toEqual({ data: expect.any(Float64Array), shape: [3, 2] });
    expect(pca.hotellingT2({ ...good, data: Float32Array.from(good.data) })).toEqual({
      data: expect.any(Float32Array),
      shape: [3],
    });
    expect(pca.transform({ data: [], indices: [], indptr: [0], shape: [0, 3] }).shape).toEqual([0, 2]);
  });

  test('must have the columns that are named, or that the model has', async () => {
    await expectFailure(
      () => pca.transform({ ...good, shape: [3, 4] }),
      'INVALID_SHAPE',
      'Expected 3 values',
    );
    await expectFailure(
      () => PCA.fit(good, { featureNames: ['a', 'b'] }),
      'INVALID_SHAPE',
      'Expected 2 values',
    );
    await expectFailure(() => PCA.fit(good, { columns: ['a'] }), 'INVALID_OPTION', 'featureNames');
  });

  test('is refused where only dense data is read', async () => {
    await expectFailure(() => new IncrementalPCA().partialFit(good), 'INVALID_INPUT', 'sparse');
    await expectFailure(() => pca.impute(good), 'INVALID_INPUT', 'sparse');
    for (const missing of ['drop', 'mean', 'estimate'] as const)
      await expectFailure(
        () => PCA.fit(good, { nComponents: 1, missing }),
        'INVALID_OPTION',
        `'${missing}' does not serve a sparse`,
      );
    await expectFailure(() => linalg.svd(good), 'INVALID_INPUT', 'sparse');
  });
});
