import * as fc from 'fast-check';
import { IncrementalPCA, PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { digits, iris, wine } from '../support/datasets.js';
import { expectClose, expectFailure, expectPromiseKept, independentPca } from '../support/expectations.js';
import { planted, randomRows, tabulate, toFloat32 } from '../support/planted.js';
import { batchesOf, covarianceOf, graded, HARD_STREAMS, identity, summarized } from '../support/streams.js';

const copyOf = (stream: IncrementalPCA) => IncrementalPCA.fromJSON(JSON.stringify(stream));
const recordsOf = (rows: number[][], names = iris.names) =>
  rows.map((row) => Object.fromEntries(names.map((name) => [name, row[iris.names.indexOf(name)]])));

describe.each(['auto', 'float64'] as const)("with precision '%s'", (precision) => {
  test.each(HARD_STREAMS)('%s keeps the promise, whatever the batching', async (_, make) => {
    const rows = make();
    const truth = independentPca(rows);
    for (const size of [1, 7, 299, 600]) {
      const stream = await summarized(batchesOf(rows, size), { precision });
      expectPromiseKept(await stream.toPCA(), truth, precision);
      expectPromiseKept(await stream.toPCA({ nComponents: 5 }), truth, precision);
    }
  });

  test.each([
    {},
    { nComponents: 0.95, scale: true },
    { nComponents: 'mle', scale: true },
    { nComponents: 3, center: false },
    { center: false, scale: true },
    { nComponents: 4, whiten: true, ddof: 0 },
    { scale: tabulate(13, (j) => j + 1) },
    { nComponents: 3, solver: 'qr' },
    { nComponents: 3, solver: 'svd' },
    { nComponents: 3, solver: 'eig' },
  ] as const)('%j means what it does in one fit', async (options: any) => {
    const whole = await PCA.fit(wine.rows, options);
    const pca = await (await summarized(batchesOf(wine.rows, 25), { ...options, precision })).toPCA();
    for (const name of ['nSamples', 'mean', 'scale', 'explainedVariance', 'totalVariance', 'noiseVariance'])
      expectClose(pca[name], whole[name], 0, 1e-7);
    expectClose(pca.transform(wine.rows), whole.transform(wine.rows), 1e-6);
    expect(pca.info).toMatchObject({ precision: 'float64', solver: options.solver ?? expect.any(String) });
    expect((await pca.validate(wine.rows)).ok).toBe(true);
  });

  test('whitens over 12 decades', async () => {
    const rows = graded(12);
    const pca = await (await summarized(batchesOf(rows, 77), { precision, whiten: true })).toPCA();
    expectClose(covarianceOf(pca.transform(rows)), identity(12), 1e-3);
  });

  test.each([
    ['float64', (rows: number[][]) => rows],
    ['float32', (rows: number[][]) => rows.map((row) => Float32Array.from(row, (value) => value + 100))],
  ])('scores 0 along directions that are only the rounding of %s', async (_, store) => {
    const batches = batchesOf<unknown>(store(planted(200, 6, [9, 5, 1]).rows), 30);
    const pca = await (await summarized(batches, { precision, whiten: true })).toPCA();
    expect(pca.transform([3, 1, 4, 1, 5, 9]).map((score) => score === 0)).toEqual(tabulate(6, (j) => j >= 3));
    expect(pca.truncate(3).noiseVariance).toBe(0);
  });

  test('a constant column scales to 0 and comes back', async () => {
    const rows = randomRows(500, 1).map(([value]) => [9.81, 1e-12 * value]);
    const pca = await (await summarized(batchesOf(rows, 33), { precision, scale: true })).toPCA();
    expect([pca.mean[0], pca.scale[0]]).toEqual([9.81, 1]);
    expectClose(pca.explainedVariance, [1, 0], 0, 1e-12);
  });

  test('equal rows, one column, and fewer rows than columns', async () => {
    const fit = async (rows: number[][]) => (await summarized(batchesOf(rows, 2), { precision })).toPCA();
    expect((await fit(tabulate(5, () => [0.1, 0.7]))).explainedVariance).toEqual([0, 0]);
    expectClose((await fit([[1], [2], [6]])).explainedVariance, [7], 1e-14);
    const wide = randomRows(5, 9);
    const pca = await fit(wide);
    expect([pca.nComponents, pca.explainedVariance[4]]).toEqual([5, 0]);
    expectPromiseKept(pca, independentPca(wide), precision);
  });

  test('any cuts, weights, merges and copies give the one fit of the repeated rows', async () => {
    const part = fc.record({
      weights: fc.array(fc.nat(3), { maxLength: 9 }),
      via: fc.constantFrom('wait', 'flush', 'merge', 'copy'),
    });
    const law = fc.property(fc.array(part, { maxLength: 8 }), fc.nat(), async (parts, seed) => {
      const all = randomRows(4, 3, seed);
      let stream = await summarized([all], { precision });
      for (const [i, { weights, via }] of parts.entries()) {
        const rows = randomRows(weights.length, 3, seed + i + 1).map((row) =>
          row.map((value) => value + 10 * i),
        );
        all.push(...rows.flatMap((row, r) => tabulate(weights[r], () => row)));
        const target = via === 'merge' ? new IncrementalPCA({ precision }) : stream;
        await target.partialFit(rows, { weights });
        if (via === 'flush') await stream.flush();
        if (via === 'merge') stream.merge(target);
        if (via === 'copy') stream = copyOf(stream);
      }
      expectClose(stream.nSamples, all.length, 1e-9);
      expectPromiseKept(await stream.toPCA(), independentPca(all), precision);
    });
    await fc.assert(law, { seed: 1, numRuns: 150 });
  });

  test('a summary whose squares underflow can still be loaded', async () => {
    const rows = randomRows(50, 1).map(([value]) => [value, 1e-163 * value, 1e-161 * value]);
    const stream = await summarized(batchesOf(rows, 7), { precision });
    expect(copyOf(stream).toJSON()).toEqual(stream.toJSON());
  });

  test('counts more than 2³¹ rows', async () => {
    const stream = await summarized([iris.rows], { precision, ddof: 0 });
    for (let i = 0; i < 30; i++) stream.merge(copyOf(stream));
    const pca = await stream.toPCA();
    expect(pca.nSamples).toBe(150 * 2 ** 30);
    expectPromiseKept(pca, independentPca(iris.rows, { ddof: 0 }), precision);
  });

  test('merges records by name, and leaves the other summary as it was', async () => {
    const ours = await summarized([recordsOf(iris.rows.slice(0, 60))], { precision });
    const theirs = await summarized([recordsOf(iris.rows.slice(60), [...iris.names].reverse())], {
      precision,
    });
    const before = theirs.toJSON();
    const pca = await ours.merge(theirs).merge(new IncrementalPCA()).toPCA();
    expect(pca.featureNames).toEqual(iris.names);
    expectPromiseKept(pca, independentPca(iris.rows), precision);
    expect(theirs.toJSON()).toEqual(before);
  });

  test('a saved summary gives the same model to the bit', async () => {
    const options = { precision, nComponents: 3, scale: Float32Array.of(1, 2, 3, 4), onProgress() {} };
    const stream = await summarized(batchesOf(recordsOf(iris.rows), 40), options);
    expect(copyOf(stream).toJSON()).toEqual(stream.toJSON());
    const copy = IncrementalPCA.fromJSON(structuredClone(stream.toJSON()));
    expect((await copy.toPCA()).toJSON()).toEqual((await stream.toPCA()).toJSON());
  });
});

test("digits in batches give scikit-learn's answers, with a model at any time", async () => {
  const { rows, expected } = digits;
  const stream = new IncrementalPCA({ nComponents: expected.nComponents });
  await stream.partialFit(rows.slice(0, 900));
  expectPromiseKept(await stream.toPCA(), independentPca(rows.slice(0, 900)));
  for (const row of rows.slice(900)) await stream.partialFit(row);
  expect([stream.nSamples, stream.nFeatures]).toEqual([1797, 64]);
  const pca = await stream.toPCA();
  expectClose(pca.explainedVariance, expected.explainedVariance, 0, 1e-8);
  expectClose(pca.components, expected.components, 1e-5);
});

test('batches of different kinds mix, and their storage can be reused', async () => {
  const rows = [...toFloat32(randomRows(20, 3)), ...randomRows(20, 3, 2)];
  const data = Float32Array.from(rows.slice(0, 20).flat());
  const stream = new IncrementalPCA();
  await stream.partialFit({ data, shape: [20, 3] });
  data.fill(NaN);
  await stream.partialFit({ xs: rows.slice(20), ys: 'ignored' });
  await stream.partialFit([]);
  expectPromiseKept(await stream.toPCA(), independentPca(rows), 'float64');
});

test('rows that only begin with a Float32Array keep all their digits', async () => {
  const rows = [[0, 0], ...randomRows(20, 2)];
  const stream = await summarized([[new Float32Array(2), ...rows.slice(1)]]);
  expectPromiseKept(await stream.toPCA(), independentPca(rows), 'float64');
});

test('calls that overlap take effect in order', async () => {
  const stream = new IncrementalPCA();
  const calls = batchesOf(iris.rows, 50).map((batch) => stream.partialFit(batch));
  const pca = stream.toPCA();
  await expectFailure(() => stream.toJSON(), 'INVALID_INPUT', 'Await partialFit');
  await Promise.all(calls);
  expectPromiseKept(await pca, independentPca(iris.rows));
});

test('a loop of single rows lets a timer abort it', async () => {
  const stream = new IncrementalPCA({ signal: AbortSignal.timeout(1) });
  const forEver = async () => {
    for (;;) await stream.partialFit([1, 2]);
  };
  await expectFailure(forEver, 'ABORTED');
});

describe('a bad batch leaves the summary as it was', () => {
  const good = [1, 2, 3, 4];
  const long = (last: unknown) => [...tabulate(140_000, () => good), last];

  test.each([
    ['NaN', [good, [1, 2, NaN, 4]], {}, 'NON_FINITE', 'row 1, column 2'],
    ['text', [good, [1, '2', 3, 4]], {}, 'INVALID_INPUT', 'row 1, column 1'],
    ['a ragged row', [good, [1, 2]], {}, 'INVALID_SHAPE', 'row 1'],
    ['another width', [[1, 2, 3]], {}, 'INVALID_SHAPE', /4 values.* 3/],
    ['Infinity late in a large batch', long([1, 2, 3, Infinity]), {}, 'NON_FINITE', 'row 140000, column 3'],
    ['a value whose square overflows', [[1e200, 2, 3, 4]], {}, 'OUT_OF_RANGE', 'Rescale'],
    ['the same in a large batch', long([1e200, 2, 3, 4]), {}, 'OUT_OF_RANGE', 'Rescale'],
    ['weights whose sum overflows', [good, good], { weights: [1e308, 1e308] }, 'OUT_OF_RANGE', 'weights'],
    ['a negative weight', [good], { weights: [-1] }, 'INVALID_OPTION', 'weights'],
    ['too many weights', [good], { weights: [1, 1] }, 'INVALID_OPTION', 'weights'],
    ['records after arrays', recordsOf([good]), {}, 'INVALID_INPUT', 'no column names'],
    ['null', null, {}, 'INVALID_INPUT', 'null'],
    ['an unknown option', [good], { weight: [1] }, 'INVALID_OPTION', 'weight'],
    ['an aborted signal', [good], { signal: AbortSignal.abort() }, 'ABORTED', 'aborted'],
  ])('%s', async (_, batch: any, options: any, code, message) => {
    const stream = await summarized([iris.rows.slice(0, 50)]);
    await stream.partialFit(iris.rows.slice(50, 100));
    const before = stream.toJSON();
    await expectFailure(() => stream.partialFit(batch, options), code, message);
    expect(stream.toJSON()).toEqual(before);
    await stream.partialFit(iris.rows.slice(100));
    expectPromiseKept(await stream.toPCA(), independentPca(iris.rows), 'float64');
  });

  test('a bad first batch settles no width', async () => {
    const stream = new IncrementalPCA();
    await expectFailure(() => stream.partialFit([[NaN]]), 'NON_FINITE');
    expect([stream.nSamples, stream.nFeatures]).toEqual([0, undefined]);
    expect((await copyOf(stream).partialFit(good)).nFeatures).toBe(4);
  });
});

test('refuses what it cannot do, as early as it can tell', async () => {
  const create = (options: any) => new IncrementalPCA(options);
  await expectFailure(() => create({ weights: [1] }), 'INVALID_OPTION', 'weights');
  await expectFailure(
    () => create({ solver: 'svd', precision: 'float32' }),
    'INVALID_OPTION',
    'several times',
  );
  await expectFailure(() => create({ nComponents: 3 }).partialFit([1, 2]), 'INVALID_OPTION', /2 columns/);
  await expectFailure(() => create({}).partialFit(new Float32Array(8193)), 'TOO_LARGE', 'tf.data.Dataset');
  await expectFailure(() => create({}).toPCA(), 'INVALID_SHAPE', '2 rows');
  const tiny = await summarized([[[1e-170], [3e-170]]]);
  await expectFailure(() => tiny.toPCA(), 'OUT_OF_RANGE', 'Rescale');
});

test('refuses to merge what does not match', async () => {
  const stream = await summarized([recordsOf(iris.rows)], { precision: 'float64' });
  const before = stream.toJSON();
  const merge = async (batch: unknown) => stream.merge(await summarized([batch]));
  await expectFailure(() => merge([[1, 2]]), 'INVALID_SHAPE', /4 columns.* 2/);
  await expectFailure(() => merge([{ a: 1, b: 2, c: 3, d: 4 }]), 'INVALID_SHAPE', iris.names[0]);
  await expectFailure(() => merge(iris.rows), 'PRECISION_LOSS', 'float64');
  await expectFailure(() => stream.merge(before as any), 'INVALID_INPUT', 'fromJSON');
  expect(stream.toJSON()).toEqual(before);
  expect(new IncrementalPCA().merge(stream).toJSON()).not.toHaveProperty('root');
});

test.each([
  ['version', 99],
  ['type', 'PCA'],
  ['options', { whiten: 'yes' }],
  ['rows', -1],
  ['nSamples', undefined],
  ['nFeatures', 0],
  ['origin', [1, 2, 3]],
  ['offset', [0, null]],
  ['scatter', [[1]]],
  ['scatter', [[1], [0, -1]]],
  ['scatter', [[1], [5, 1]]],
  ['root', [[1, 0]]],
  ['root', undefined],
  ['featureNames', ['a', 'a']],
])('a saved summary whose %s is %j is refused by that name', async (field, value) => {
  const saved = (await summarized([randomRows(5, 2)], { precision: 'float64' })).toJSON();
  await expectFailure(() => IncrementalPCA.fromJSON({ ...saved, [field]: value }), 'INVALID_MODEL', field);
});
