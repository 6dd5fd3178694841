import * as tf from '@tensorflow/tfjs';
import { chain, PCA, Standardizer, type Transform, Whitener } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { covarianceOf, identity } from '../support/algebra.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { randomRows, tabulate, toFloat32, uniform } from '../support/planted.js';
import { countReads } from '../support/readbacks.js';

const precision = 'float64';
const nearLine = toFloat32(tabulate(1000, (i) => [Math.sin(i), 0.7 * Math.sin(i) + 3e-7 * Math.cos(3 * i)]));

function withSentinel(rows: number, columns: number, sentinel: number) {
  const next = uniform(1);
  return toFloat32(tabulate(rows, (i) => tabulate(columns, () => (i === 7 ? sentinel : next()))));
}

function bumps(rows: number, columns: number) {
  const next = uniform(2);
  const bumpAt = (place: number) =>
    tabulate(columns, (j) => Math.exp(-(((j / columns - place) / 0.15) ** 2)));
  return toFloat32(tabulate(rows, () => bumpAt(next())));
}

const inMixedUnits = toFloat32(
  randomRows(300, 5).map(([common, ...own]) =>
    own.map((value, j) => (3 + common + 1e-6 * value) * 1e6 ** (j - 2)),
  ),
);

const FITS: Record<string, (x: tf.Tensor2D) => Promise<Transform>> = {
  PCA: (x) => PCA.fit(x, { whiten: true, precision }),
  ZCA: (x) => Whitener.fit(x, { precision }),
  'PCA whitening': (x) => Whitener.fit(x, { method: 'pca', precision }),
};

/** The tensor's scores have the covariance that float64's have, and are close to them one by one. */
async function expectAsInFloat64(model: Transform, rows: number[][], x = tensorOf(rows)) {
  const [found, expected] = [await read(owned(model).transform(x)), model.transform(rows)];
  expectClose(covarianceOf(found), covarianceOf(expected), 1e-4);
  expectClose(found, expected, 5e-3);
  return found;
}

const countProducts = async (run: () => unknown) =>
  (await tf.profile(() => tf.tidy(() => void run()))).kernels.filter(({ name }) => /MatMul/.test(name))
    .length;

describe.each(Object.entries(FITS))('%s of a tensor', (_, fit) => {
  test.each([
    ['points close to a line', nearLine],
    ['a row of -99999', withSentinel(1000, 64, -99999)],
    ['a row of -1e7', withSentinel(1001, 63, -1e7)],
  ])('whitens %s', async (_, rows) => {
    const scores = await expectAsInFloat64(await fit(tensorOf(rows)), rows);
    expectClose(covarianceOf(scores), identity(rows[0].length), 1e-4);
  });

  test('whitens smooth bumps, null directions aside', async () => {
    const rows = bumps(600, 60);
    await expectAsInFloat64(await fit(tensorOf(rows)), rows);
  });

  test('has the gradient of its matrix', async () => {
    const model = owned(await fit(tensorOf(nearLine)));
    const [origin, ...images] = model.transform([[0, 0], ...identity(2)]);
    const matrix = images.map((image) => image.map((value, j) => value - origin[j]));
    const gradient = tf.grad((x) => model.transform(x))(
      tensorOf(nearLine.slice(0, 2)),
      tensorOf(identity(2)),
    );
    expectClose(await read(tf.tidy(() => tf.transpose(owned(gradient)))), matrix, 0, 1e-5);
  });
});

test('whitens the leading components of wide data', async () => {
  const rows = withSentinel(60, 6000, -999999);
  await expectAsInFloat64(await PCA.fit(rows, { nComponents: 30, whiten: true, precision }), rows);
});

test('whitens columns in very different units', async () => {
  await expectAsInFloat64(await Whitener.fit(inMixedUnits, { scale: true, precision }), inMixedUnits);
});

test('whitens after a Standardizer in a chain', async () => {
  const standardizer = await Standardizer.fit(inMixedUnits, { precision });
  const whitener = await Whitener.fit(standardizer.transform(inMixedUnits), { precision });
  await expectAsInFloat64(chain(standardizer, whitener), inMixedUnits);
});

test.each<[string, (scores: number[][]) => Promise<Transform>]>([
  ['ZCA', (scores) => Whitener.fit(scores, { precision })],
  ['a whitening PCA', (scores) => PCA.fit(scores.slice(300), { whiten: true, precision })],
  ['a Standardizer', (scores) => Standardizer.fit(scores, { precision })],
])('whitens by %s after a rotation in a chain', async (_, fit) => {
  const pca = await PCA.fit(nearLine, { precision });
  await expectAsInFloat64(chain(pca, await fit(pca.transform(nearLine))), nearLine);
  const standardizer = await Standardizer.fit(nearLine, { precision });
  const both = chain(standardizer, await PCA.fit(standardizer.transform(nearLine), { precision }));
  await expectAsInFloat64(chain(both, await fit(both.transform(nearLine))), nearLine);
});

test.each([
  [1e6, 0],
  [1e8, 1.7e9],
])('whitens integers of spread %d about %d', async (spread, mean) => {
  const rows = randomRows(300, 3).map(([common, ...own]) =>
    own.map((value) => Math.round(mean + spread * common + value)),
  );
  const model = owned(await Whitener.fit(rows, { precision }));
  const x = owned(tf.tensor2d(rows, undefined, 'int32'));
  if (mean > 0 && tf.getBackend().startsWith('web'))
    await expectFailure(() => model.transform(x), 'PRECISION_LOSS');
  else await expectAsInFloat64(model, rows, x);
});

test('takes any rank and no rows, reads nothing back and leaves no tensor', async () => {
  const model = await Whitener.fit(nearLine, { precision });
  const cube = owned(tf.tensor3d(nearLine.flat(), [10, 100, 2]));
  const inputs = [cube, owned(tf.tensor1d(nearLine[1])), owned(tf.zeros([0, 2]))];
  const before = tf.memory().numTensors;
  const reads = countReads();
  const outputs = inputs.map((x) => model.transform(x));
  model.dispose();
  expect(tf.memory().numTensors).toBe(before + 3);
  expect(reads).toEqual([]);
  expect(outputs.map((y) => y.shape)).toEqual(inputs.map((x) => x.shape));
  expectClose(await Promise.all(outputs.map(read)), model.transform([...nearLine, nearLine[1]]), 1e-3);
});

test('keeps NaN to its row, and maps a row at the mean to zero', async () => {
  const model = owned(await Whitener.fit(nearLine, { center: false, precision }));
  const rows = [[NaN, 1], [0, 0], ...nearLine];
  const [spoilt, ...others] = await read(model.transform(tensorOf(rows)));
  expect(spoilt).toEqual([NaN, NaN]);
  expectClose(others, model.transform(rows.slice(1)), 1e-3);
});

test('takes one product where that is enough', async () => {
  const x = tensorOf(nearLine);
  const unwhitened = owned(await PCA.fit(nearLine, { precision }));
  const ordinary = owned(await PCA.fit(randomRows(50, 2), { whiten: true, precision }));
  const hard = owned(await PCA.fit(nearLine, { whiten: true, precision }));
  const plain = await countProducts(() => ordinary.transform(x));
  expect(await countProducts(() => unwhitened.transform(x))).toBe(plain);
  expect(await countProducts(() => hard.transform(x))).toBeGreaterThan(plain);
});

test('keeps large plain data in float64, even for a model that was fitted in float32', async () => {
  const rows = withSentinel(2000, 128, -99999);
  const exact = await PCA.fit(rows, { whiten: true, precision });
  const model = PCA.fromJSON({ ...exact.toJSON(), info: { ...exact.info, precision: 'float32' } });
  expectClose(model.transform(rows), exact.transform(rows), 1e-9);
});
