import * as tf from '@tensorflow/tfjs';
import { chain, PCA, Standardizer, type Transform, Whitener } from 'tfjs-pca';
import { affineLayer, denseLayer } from 'tfjs-pca/layers';
import { describe, expect, test } from 'vitest';
import { covarianceOf, identity } from '../support/algebra.js';
import { DATASETS } from '../support/datasets.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { compiled, reloaded, stack } from '../support/models.js';
import { randomRows, toFloat32 } from '../support/planted.js';

const precision = 'float64';

/** Four columns that differ from a common one by `thinness` of its spread. */
const nearLine = (thinness: number, mean = 0) =>
  toFloat32(
    randomRows(200, 5).map(([common, ...own]) => own.map((value) => mean + common + thinness * value)),
  );

const rows = nearLine(2e-6, 1);
const predict = (model: tf.LayersModel, x: number[][]) =>
  read(model.predictOnBatch(tensorOf(x)) as tf.Tensor);

const FITS: Record<string, (x: number[][]) => Promise<Transform>> = {
  PCA: (x) => PCA.fit(x, { whiten: true, precision }),
  'PCA with no shift': async (x) => PCA.fromJSON({ ...(await FITS.PCA(x)).toJSON(), mean: [0, 0, 0, 0] }),
  ZCA: (x) => Whitener.fit(x, { precision }),
  'ZCA after a Standardizer': async (x) => {
    const standardizer = await Standardizer.fit(x, { precision });
    return chain(standardizer, await FITS.ZCA(standardizer.transform(x)));
  },
};

describe.each(Object.entries(FITS))('%s of thin components', async (_, fit) => {
  const whitening = await fit(rows);

  test('affineLayer whitens, before and after saving', async () => {
    const model = stack(affineLayer(whitening));
    const scores = await predict(model, rows);
    expectClose(covarianceOf(scores), identity(4), 1e-4);
    expect(await predict(await reloaded(model), rows)).toEqual(scores);
    expect(model.layers[0].getConfig().formatVersion).toBe(2);
  });

  test('affineLayer has the gradient of the transform', async () => {
    const layer = owned(affineLayer(whitening));
    const [x, dy] = [tensorOf(rows.slice(0, 4)), tensorOf(identity(4))];
    const expected = await read(tf.grad((x) => owned(whitening).transform(x))(x, dy));
    expectClose(await read(tf.grad((x) => layer.apply(x) as tf.Tensor)(x, dy)), expected, 0, 1e-5);
  });

  test('a trainable affineLayer and denseLayer refuse', async () => {
    await expectFailure(() => affineLayer(whitening, { trainable: true }), 'PRECISION_LOSS', 'frozen');
    await expectFailure(() => denseLayer(whitening), 'PRECISION_LOSS', 'Use affineLayer');
  });

  test('denseLayer takes the way back', async () => {
    const model = stack(denseLayer(whitening, { inverse: true }));
    expectClose(await predict(model, whitening.transform(rows)), rows, 2e-5);
  });
});

test('thawing an affineLayer leaves its split product as it is', async () => {
  const layer = affineLayer(await FITS.PCA(rows));
  const model = stack(layer, tf.layers.dense({ units: 4, kernelInitializer: 'identity' }));
  const whitened = () => read(layer.apply(tensorOf(rows)) as tf.Tensor);
  const before = await whitened();
  layer.trainable = true;
  await compiled(model).fit(tensorOf(rows), tensorOf(rows), { batchSize: 200, verbose: 0 });
  expect(await whitened()).toEqual(before);
});

test.each(['ZCA', 'ZCA after a Standardizer'])('denseLayer counts the mean too, in %s', async (name) => {
  const [centered, far] = [nearLine(2e-3), nearLine(2e-3, 400)];
  const model = stack(denseLayer(await FITS[name](centered)));
  expectClose(covarianceOf(await predict(model, centered)), identity(4), 1e-3);
  const whitening = await FITS[name](far);
  await expectFailure(() => denseLayer(whitening), 'PRECISION_LOSS', 'thin');
});

describe.each(DATASETS)('the whitening of %s is ordinary', (_, { rows }) => {
  test.each([
    ['pca', false],
    ['pca', true],
    ['zca', false],
    ['zca', true],
  ] as const)('by %s with scale: %s', async (method, scale) => {
    const whitener = await Whitener.fit(rows, { method, scale, precision });
    const few = rows.slice(0, 8);
    expectClose(await predict(stack(denseLayer(whitener)), few), whitener.transform(few), 1e-4);
    expect(affineLayer(whitener, { trainable: true }).getConfig().formatVersion).toBe(1);
  });
});
