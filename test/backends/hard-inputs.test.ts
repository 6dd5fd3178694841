import * as tf from '@tensorflow/tfjs-core';
import { PCA, Standardizer } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { wine } from '../support/datasets.js';
import {
  expectClose,
  expectFailure,
  expectPromiseKept,
  independentPca,
  owned,
  read,
  tensorOf,
} from '../support/expectations.js';
import { dot, planted, randomRows, SPECTRA, tabulate, toFloat32 } from '../support/planted.js';

const mapValues = (rows: number[][], entry: (value: number, j: number) => number) =>
  rows.map((row) => row.map(entry));
const column = (rows: number[][], j: number) => rows.map((row) => row[j]);
const identity = (size: number) => tabulate(size, (i) => tabulate(size, (j) => +(i === j)));
const isGpu = tf.getBackend().startsWith('web');
const noise = planted(200, 6, [6, 5, 4, 3, 2, 1]).rows;

describe.each(['auto', 'float32', 'float64'] as const)('with precision %s', (precision) => {
  const fit = async (x, options = {}) => owned(await PCA.fit(x, { precision, ...options }));

  test.each(['eig', 'svd', 'qr'])('%s takes two rows and a constant column', async (solver) => {
    const pca = await fit(
      [
        [5, 7],
        [8, 7],
      ],
      { solver },
    );
    expectClose(pca.explainedVariance, [4.5, 0], 0, 1e-6);
    expectClose(pca.components, identity(2), 1e-6);
  });

  test('equal rows have no variance, and no NaN', async () => {
    const rows = tabulate(200, () => [0.1, -7, 1e9, 0, 3, 3]);
    const pca = await fit(rows, { whiten: true });
    expectClose(
      [pca.explainedVariance, pca.explainedVarianceRatio, pca.transform(rows[0])],
      new Array(18).fill(0),
      0,
    );
    expectClose(
      pca.components.map((a) => pca.components.map((b) => dot(a, b))),
      identity(6),
      1e-12,
    );
  });

  test('a constant column scales to exactly 0 and comes back', async () => {
    const rows = tabulate(500, (i) => [Math.sin(i), 9.81]);
    const pca = await fit(rows, { scale: true });
    expect(pca.scale[1]).toBe(1);
    expect(pca.transform(rows).every((row) => row[1] === 0)).toBe(true);
    expect(pca.inverseTransform(pca.transform(rows)).every((row) => row[1] === 9.81)).toBe(true);
  });

  test('a tiny real variation is not taken for a constant', async () => {
    const pca = await fit(
      mapValues(noise, (value, j) => (j === 0 ? 1 + 1e-12 * value : j === 1 ? 1e-12 * value : value)),
      { scale: true },
    );
    expectClose(pca.totalVariance, 6, 1e-4);
  });

  test('two float32 rows far from zero', async () => {
    const pca = await fit(
      tensorOf([
        [20002, 20000],
        [20000, 20002],
      ]),
    );
    expectClose(pca.explainedVariance, [4, 0], 0, 1e-6);
    expectClose(pca.components[0], [Math.SQRT1_2, -Math.SQRT1_2], 1e-6);
  });

  test('an offset costs no digits', async () => {
    const narrow = toFloat32(mapValues(noise, (value) => value + 1e6));
    expectPromiseKept(
      await fit(tensorOf(narrow)),
      independentPca(mapValues(narrow, (value) => value - 1e6)),
      precision,
    );
    const wide = mapValues(noise, (value) => value + 1e12);
    expectPromiseKept(await fit(wide), independentPca(mapValues(wide, (value) => value - 1e12)), precision);
  });

  test('int32 values beyond 2²⁴ keep their last digits', async () => {
    const small = mapValues(noise, (value) => Math.round(5 * value));
    const x = owned(
      tf.tensor2d(
        mapValues(small, (value) => value + 2 ** 30),
        undefined,
        'int32',
      ),
    );
    if (precision === 'float32' && isGpu) await expectFailure(() => fit(x), 'PRECISION_LOSS', /int32/);
    else expectPromiseKept(await fit(x), independentPca(small), precision);
  });

  test.each([1e-25, 1e25])('data times %d has the same components', async (factor) => {
    const rows = toFloat32(mapValues(noise, (value) => value * factor));
    expectPromiseKept(await fit(tensorOf(rows)), independentPca(rows), precision);
  });

  test('unscaled wine whitens to the identity', async () => {
    const scores = (await fit(wine.rows, { whiten: true })).transform(wine.rows);
    const covariance = tabulate(13, (i) =>
      tabulate(13, (j) => dot(column(scores, i), column(scores, j)) / 177),
    );
    expectClose(covariance, identity(13), 1e-3);
  });

  test('a null direction scores 0, for new points too', async () => {
    const pca = await fit(
      [0, 1, 5, 6].map((t) => [3 * t, t, 2 * t]),
      { nComponents: 2, whiten: true },
    );
    expectClose(pca.transform([1, 9, -4])[1], 0, 0);
    expectClose((await read(pca.transform(tensorOf([[1, 9, -4]]))))[0][1], 0, 0);
  });

  test('whitening and scaling are undone together', async () => {
    const pca = await fit(wine.rows, { whiten: true, scale: true });
    expectClose(pca.inverseTransform(pca.transform(wine.rows)), wine.rows, 0, 1e-6);
  });

  test('scaling without centring divides by the root mean square', async () => {
    const rows = mapValues(noise, (value) => value + 3);
    const divisors = tabulate(6, (j) => Math.sqrt(dot(column(rows, j), column(rows, j)) / 199));
    const pca = await fit(rows, { center: false, scale: true });
    expectClose(pca.mean, new Array(6).fill(0), 0);
    expectClose(pca.scale, divisors, 0, 1e-6);
    expectPromiseKept(
      pca,
      independentPca(
        mapValues(rows, (value, j) => value / divisors[j]),
        { center: false },
      ),
      precision,
    );
  });

  test.each([
    ['ties across the cut', tabulate(40, (i) => (i < 2 ? 9 - i : i < 30 ? 3 : 1))],
    ['a flat spectrum', SPECTRA.flat(40)],
    ['one variance 1e8 times the next', tabulate(40, (i) => (i === 0 ? 1e8 : 1 / i))],
  ])('the iteration converges on %s', async (_, variances) => {
    const data = planted(200, 40, variances);
    expectPromiseKept(await fit(data.rows, { nComponents: 4, solver: 'qr' }), data, precision);
  });

  test('entries that tie in size give the first the positive sign', async () => {
    for (let seed = 0; seed < 8; seed++) {
      const pca = await fit(tensorOf(randomRows(200, 2, seed)), { scale: true });
      expectClose(column(pca.components, 0), [Math.SQRT1_2, Math.SQRT1_2], 1e-4);
    }
  });

  test.each([NaN, Infinity, -Infinity])('%d is reported with its place', async (bad) => {
    const rows = noise.map((row, i) => row.map((value, j) => (i === 117 && j === 3 ? bad : value)));
    for (const x of [rows, tensorOf(rows), { data: new Float32Array(rows.flat()), shape: [200, 6] }]) {
      await expectFailure(() => fit(x), 'NON_FINITE', /row 117, column 3/);
      await expectFailure(() => Standardizer.fit(x as any, { precision }), 'NON_FINITE', /row 117, column 3/);
    }
  });

  test.each([null, undefined, '3', 'hole'])('%s is reported with its place', async (bad) => {
    const rows: any[][] = noise.map((row) => [...row]);
    if (bad === 'hole') delete rows[117][3];
    else rows[117][3] = bad;
    await expectFailure(() => fit(rows), 'INVALID_INPUT', /row 117, column 3/);
  });

  test('a ragged row is reported', async () => {
    await expectFailure(
      () => fit(noise.map((row, i) => (i === 117 ? row.slice(1) : row))),
      'INVALID_SHAPE',
      /row 117/,
    );
  });
});

test("an iteration that stalls falls back to a direct solver under 'auto'", async () => {
  const data = planted(600, 500, SPECTRA.geometric(20));
  expect((await PCA.fit(data.rows, { nComponents: 1, precision: 'float64' })).info.solver).toBe('qr');
  const pca = await PCA.fit(data.rows, { nComponents: 1, precision: 'float64', maxIterations: 1 });
  expect(pca.info.solver).toBe('eig');
  expectPromiseKept(pca, data, 'float64');
});

test('large int32 values keep their digits in a tensor that would stay on its device', async () => {
  const small = mapValues(randomRows(9000, 4), (value, j) => Math.round(5 * (j + 1) * value));
  const x = owned(
    tf.tensor2d(
      mapValues(small, (value) => value + 2 ** 30),
      undefined,
      'int32',
    ),
  );
  const pca = owned(await PCA.fit(x));
  expectPromiseKept(pca, independentPca(small));
  if (isGpu) await expectFailure(() => pca.transform(x), 'PRECISION_LOSS', /plain arrays/);
  else expectClose(await read(pca.transform(x)), pca.transform(await x.array()), 1e-4);
});

test.each([0.9, 0.7])('long runs of the value %d, beside a modest mean, keep the promise', async (value) => {
  const [n, d] = [20_000, 16];
  const data = new Float32Array(n * d).map((_, at) => (Math.floor(at / d) % 100 < 84 ? value : value / 10));
  const pca = await PCA.fit({ data, shape: [n, d] }, { nComponents: 1, ddof: 0, precision: 'float32' });
  const variance = d * 0.84 * 0.16 * (data[0] - data[n * d - 1]) ** 2;
  expectClose([pca.explainedVariance, pca.totalVariance], [variance, variance], 0, 1e-4);
});

test('repeated rows leave no spurious direction to whiten', async () => {
  for (let seed = 0; seed < 3; seed++) {
    const distinct = mapValues(randomRows(3, 1000, seed), (value) => Math.round(40 * value));
    const rows = tabulate(300, (i) => distinct[Math.floor(i / 100)]);
    const pca = await PCA.fit(rows, { nComponents: 5, whiten: true, solver: 'eig', precision: 'float32' });
    expectClose(pca.transform(rows[0]).slice(2), [0, 0, 0], 0);
  }
});
