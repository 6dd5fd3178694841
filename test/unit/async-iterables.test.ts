import { Readable } from 'node:stream';
import { PCA, type Progress, Standardizer, Whitener } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure, expectPromiseKept, independentPca } from '../support/expectations.js';
import { randomRows, tabulate } from '../support/planted.js';
import { batchesOf, covarianceOf, graded, identity, repeated, streamOf } from '../support/streams.js';

const records = iris.rows.map((row) => Object.fromEntries(iris.names.map((name, j) => [name, row[j]])));

test.each([
  ['rows', iris.rows],
  ['typed rows', iris.rows.map((row) => Float64Array.from(row))],
  ['batches, some empty', [[], ...batchesOf(iris.rows, 49), []]],
  ['flat batches', batchesOf(iris.rows, 49).map((batch) => repeated(batch, 1))],
  ['{ xs, ys }', iris.rows.map((xs) => ({ xs, ys: 'label' }))],
  ['records', records],
  ['batches of records', batchesOf(records, 49)],
])('a stream of %s', async (_, elements: any[]) => {
  expectPromiseKept(await PCA.fit(streamOf(elements)), independentPca(iris.rows), 'float64');
});

test('a Node stream of records in any order of keys', async () => {
  const mixed = records.map((record, i) =>
    i % 2 ? Object.fromEntries(Object.entries(record).reverse()) : record,
  );
  const pca = await PCA.fit(Readable.from(mixed));
  expect(pca.featureNames).toEqual(iris.names);
  expectPromiseKept(pca, independentPca(iris.rows), 'float64');
  const labelled = records.map((record) => ({ label: 1, ...record }));
  expect((await pca.validate(streamOf(labelled))).ok).toBe(true);
});

describe('a stream too long to hold', () => {
  const TIMES = 1200;
  const long = () => streamOf(tabulate(TIMES, () => repeated(wine.rows, 1)));

  test('fits a PCA, a Standardizer and a Whitener', async () => {
    const pca = await PCA.fit(long(), { ddof: 0 });
    expect(pca.nSamples).toBe(178 * TIMES);
    expectPromiseKept(pca, independentPca(wine.rows, { ddof: 0 }));
    expect((await pca.validate(long())).ok).toBe(true);
    for (const center of [true, false]) {
      const expected = await Standardizer.fit(wine.rows, { ddof: 0, center });
      const standardizer = await Standardizer.fit(long(), { ddof: 0, center });
      expectClose([standardizer.mean, standardizer.scale], [expected.mean, expected.scale], 0, 1e-12);
    }
    const whitener = await Whitener.fit(long(), { ddof: TIMES });
    expectClose(covarianceOf(whitener.transform(wine.rows)), identity(13), 1e-6);
  });

  test('takes a weight for each row', async () => {
    const weights = tabulate(178 * TIMES, (i) => (i % 178) % 3);
    const kept = wine.rows.flatMap((row, i) => tabulate(i % 3, () => row));
    expectPromiseKept(await PCA.fit(long(), { weights, ddof: 0 }), independentPca(kept, { ddof: 0 }));
    await expectFailure(() => PCA.fit(long(), { weights: weights.slice(1) }), 'INVALID_OPTION', 'more rows');
    await expectFailure(() => PCA.fit(long(), { weights: [...weights, 1] }), 'INVALID_OPTION', '213600 rows');
  });

  test("keeps an SVD's accuracy in float64", async () => {
    const rows = graded(12);
    const pca = await PCA.fit(streamOf(tabulate(4, () => repeated(rows, 80))), {
      precision: 'float64',
      ddof: 0,
    });
    expectPromiseKept(pca, independentPca(rows, { ddof: 0 }), 'float64');
  });

  test('reports progress that never falls', async () => {
    const reports: Progress[] = [];
    await PCA.fit(long(), { onProgress: (progress) => reports.push(progress) });
    const fractions = reports.map(({ fraction }) => fraction);
    expect(fractions).toEqual([...fractions].sort((a, b) => a - b));
    expect(new Set(fractions).size).toBeGreaterThan(20);
    expect(reports.at(-1)).toEqual({ phase: 'finish', fraction: 1 });
  });
});

test('a few very wide rows need no d × d matrix to be standardized', async () => {
  const rows = randomRows(3, 400_000);
  const standardizer = await Standardizer.fit(streamOf([rows, rows, rows]), { ddof: 0 });
  expectClose(standardizer.scale, (await Standardizer.fit(rows, { ddof: 0 })).scale, 0, 1e-12);
  await expectFailure(() => PCA.fit(streamOf(rows)), 'TOO_LARGE', /400000.*tf\.data\.Dataset/);
});

describe.each([PCA, Standardizer, Whitener])('$name.fit', (model) => {
  const two = [
    [1, 2],
    [3, 5],
  ];

  test.each([
    [
      'NaN',
      [
        two,
        [
          [1, 2],
          [3, NaN],
        ],
      ],
      'NON_FINITE',
      'row 3, column 1',
    ],
    ['null', [two, [null, 1]], 'INVALID_INPUT', 'row 2, column 0'],
    ['a ragged batch', [two, [[1, 2], [3]]], 'INVALID_SHAPE', 'row 3'],
    ['a wider row', [two, [1, 2, 3]], 'INVALID_SHAPE', 'row 2 has 3'],
    [
      'text in a record',
      [
        { a: 1, b: 2 },
        { a: 1, b: 'x' },
      ],
      'INVALID_INPUT',
      /row 1, column 1 \(.b.\)/,
    ],
    [
      'a missing column',
      [
        { a: 1, b: 2 },
        { a: 1, c: 2 },
      ],
      'INVALID_SHAPE',
      /row 1 lacks the column .b/,
    ],
    ['a new column', [{ a: 1 }, [{ a: 2 }, { a: 1, c: 2 }]], 'INVALID_SHAPE', /row 2 has the column .c/],
    ['bare numbers', [1, 2, 3], 'INVALID_INPUT', 'got 1'],
    ['one row', [[1, 2]], 'INVALID_SHAPE', '[1, 2]'],
    ['no rows', [], 'INVALID_SHAPE', '2 rows'],
  ])('names %s', (_, elements: any[], code, message) =>
    expectFailure(() => model.fit(streamOf(elements)), code, message),
  );

  test("closes the source after a bad row, and passes on the source's own error", async () => {
    const source = Readable.from([
      [1, 2],
      [NaN, 2],
      [3, 4],
    ]);
    await expectFailure(() => model.fit(source), 'NON_FINITE');
    await expect.poll(() => source.destroyed).toBe(true);
    async function* failing() {
      yield two;
      throw new RangeError('disk');
    }
    await expect(model.fit(failing())).rejects.toThrow(RangeError);
  });

  test('is aborted on a source that is endless, or stuck', async () => {
    async function* endless() {
      for (;;) yield two;
    }
    async function* stuck() {
      yield two;
      await new Promise(() => {});
    }
    for (const source of [endless, stuck])
      await expectFailure(() => model.fit(source(), { signal: AbortSignal.timeout(5) }), 'ABORTED');
  });
});
