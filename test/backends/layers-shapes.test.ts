import * as tf from '@tensorflow/tfjs';
import { PCA, Standardizer } from 'tfjs-pca';
import { affineLayer, denseLayer } from 'tfjs-pca/layers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { compiled, reloaded, stack } from '../support/models.js';
import { randomRows, tabulate, toFloat32, uniform } from '../support/planted.js';

const rows = toFloat32(randomRows(12, 6).map((row) => row.map((value, j) => value + j)));
const fit = (sampleShape: number[]) => PCA.fit(rows, { nComponents: 4, sampleShape });
const pca = await fit([2, 3]);
const scores = pca.transform(rows);
const restored = pca.inverseTransform(scores);

const shaped = (values: number[][], shape: number[]) => owned(tf.tensor(values.flat(), shape));
const passing = (inputShape: tf.Shape) => tf.layers.activation({ activation: 'linear', inputShape });
const weightsOf = (layer: tf.layers.Layer) => Promise.all(layer.getWeights().map((weight) => weight.array()));

/** The model gives these values in this shape, and so does its saved form. */
async function expectOutput(model: tf.LayersModel, x: tf.Tensor, values: number[][], shape: number[]) {
  const loaded = await reloaded(model);
  // tfjs frees no model that it has loaded after the first layer of a Sequential one.
  if (loaded instanceof tf.Sequential)
    for (const layer of loaded.layers.slice(1)) if (layer instanceof tf.Sequential) owned(layer);
  for (const each of [model, loaded]) {
    const y = each.predict(x) as tf.Tensor;
    expect(y.shape).toEqual(shape);
    expect(each.outputs[0].shape.map((size, axis) => size ?? shape[axis])).toEqual(shape);
    expectClose(await read(y), values, 2e-5);
  }
}

describe.each(Object.entries({ affineLayer, denseLayer }))('%s with a sampleShape', (_, layerOf) => {
  test.each([
    [undefined, [12, 2, 3], [12, 4]],
    [[6], [12, 6], [12, 4]],
    [
      [4, 6],
      [3, 4, 6],
      [3, 4, 4],
    ],
    [
      [4, 2, 3],
      [3, 4, 2, 3],
      [3, 4, 4],
    ],
    [
      [null, 2, 3],
      [2, 6, 2, 3],
      [2, 6, 4],
    ],
  ])('takes the inputShape %j', async (inputShape, from, to) => {
    await expectOutput(stack(layerOf(pca, { inputShape })), shaped(rows, from), scores, to);
  });

  test.each([
    [undefined, [12, 4], [12, 2, 3]],
    [
      [null, 4],
      [2, 6, 4],
      [2, 6, 2, 3],
    ],
  ])('gives samples their shape on the way back, from %j', async (inputShape, from, to) => {
    await expectOutput(
      stack(layerOf(pca, { inverse: true, inputShape })),
      shaped(scores, from),
      restored,
      to,
    );
  });

  test.each([[[2, 3]], [[6]]])('follows a layer that gives %j, without a warning', async (shape) => {
    const warn = vi.spyOn(console, 'warn');
    onTestFinished(() => warn.mockRestore());
    const both = () => [layerOf(pca), layerOf(pca, { inverse: true })];
    const input = tf.input({ shape });
    const outputs = both().reduce((x, layer) => layer.apply(x) as tf.SymbolicTensor, input);
    for (const model of [stack(passing(shape), ...both()), owned(tf.model({ inputs: input, outputs }))])
      await expectOutput(model, shaped(rows, [12, ...shape]), restored, [12, 2, 3]);
    expect(warn).not.toHaveBeenCalled();
  });

  test('gives flat results for a Standardizer too', async () => {
    const standardizer = await Standardizer.fit(rows, { sampleShape: [2, 3] });
    const x = shaped(rows, [12, 2, 3]);
    await expectOutput(stack(layerOf(standardizer)), x, standardizer.transform(rows), [12, 6]);
  });

  test('reads [1, d] as one sample, but never counts the batch axis or a size that varies in it', async () => {
    const model = await fit([1, 6]);
    const [row, score] = [rows.slice(0, 1), scores.slice(0, 1)];
    await expectOutput(stack(layerOf(model)), shaped(row, [1, 1, 6]), score, [1, 4]);
    await expectOutput(stack(passing([6]), layerOf(model)), shaped(row, [1, 6]), score, [1, 4]);
    const varying = layerOf(model, { inputShape: [null, 6] });
    await expectOutput(stack(varying), shaped(row, [1, 1, 6]), score, [1, 1, 4]);
  });

  test('has the gradient of the transform', async () => {
    const layer = owned(layerOf(pca));
    const [x, dy] = [shaped(rows, [12, 2, 3]), tensorOf(scores)];
    const gradient = tf.grad((x) => layer.apply(x) as tf.Tensor)(x, dy);
    expect(gradient.shape).toEqual(x.shape);
    expectClose(await read(gradient), pca.inverseTransformDirection(scores), 2e-5);
  });

  test.each([
    ['stays frozen', undefined, false],
    ['trains if asked to', true, false],
    ['can be thawed', false, true],
  ])('%s, before and after saving', async (_, trainable, thawed) => {
    const layer = layerOf(pca, { trainable, name: 'myPca' });
    if (thawed) layer.trainable = true;
    expect(layer.trainable).toBe(!!trainable || thawed);
    const made = stack(layer, tf.layers.dense({ units: 4, kernelInitializer: 'identity' }));
    for (const model of [await reloaded(made), made]) {
      const inner = model.getLayer('myPca');
      const before = String(await weightsOf(inner));
      await compiled(model).fit(shaped(rows, [12, 2, 3]), tensorOf(randomRows(12, 4, 3)), { verbose: 0 });
      expect(String(await weightsOf(inner)) !== before).toBe(layer.trainable);
    }
  });

  test('refuses other shapes', async () => {
    const message = /end in \[2, 3\] or in 6, but is \[3, 2\]/;
    await expectFailure(() => layerOf(pca, { inputShape: [3, 2] }), 'INVALID_OPTION', message);
    await expectFailure(() => layerOf(pca, { inputShape: [2, null] }), 'INVALID_OPTION', 'null');
    const layer = layerOf(pca);
    await expectFailure(() => layer.apply(tf.input({ shape: [3, 2] })), 'INVALID_SHAPE', message);
    if (layer.built) layer.dispose();
  });

  test('a dataset of images reaches a trained, saved and loaded classifier with no reshape', async () => {
    const noise = uniform(1);
    const labels = tabulate(16, (i) => i % 2);
    // One class is brighter in its upper half, and the other in its lower.
    const pixels = labels.map((label) =>
      tabulate(28, (y) => tabulate(28, () => [noise() + +(+(y < 14) === label)])),
    );
    const images = tf.data.generator(function* () {
      for (const [i, image] of pixels.entries())
        yield { xs: tf.tensor3d(image), ys: tf.tensor1d([labels[i]]) };
    });
    const reducer = await PCA.fit(images, { nComponents: 2, whiten: true, sampleShape: [28, 28, 1] });
    const head = tf.layers.dense({ units: 1, activation: 'sigmoid', kernelInitializer: 'zeros' });
    const model = compiled(stack(layerOf(reducer), head), 'binaryCrossentropy', 1);
    await model.fitDataset(images.batch(16), { epochs: 2, verbose: 0 });

    const x = owned(tf.tensor4d(pixels));
    const shares: number[][] = await read(model.predict(x) as tf.Tensor);
    expect(shares.map(([share]) => Math.round(share))).toEqual(labels);
    expect(await read((await reloaded(model)).predict(x) as tf.Tensor)).toEqual(shares);
  });
});

describe('affineLayer', () => {
  test('finds its leading axes in the middle of a model', async () => {
    const after = (shape: tf.Shape, layer = affineLayer(pca)) => stack(passing(shape), layer);
    await expectOutput(after([null, null, 2, 3]), shaped(rows, [2, 2, 3, 2, 3]), scores, [2, 2, 3, 4]);
    const model = after([null, 6], affineLayer(await fit([1, 6])));
    await expectOutput(model, shaped(rows, [12, 1, 6]), scores, [12, 1, 4]);
  });

  test('masks the steps of a sequence whose whole sample is masked', async () => {
    const [blank, halfBlank] = [rows[0].map(() => 0), [0, 0, 0, 1, 2, 3]];
    const showMask = Object.assign(passing([3, 4]), { call: (_, { mask }) => tf.cast(mask, 'float32') });
    const model = stack(tf.layers.masking({ inputShape: [3, 2, 3] }), affineLayer(pca), showMask);
    const mask = model.predict(shaped([rows[0], blank, halfBlank], [1, 3, 2, 3])) as tf.Tensor;
    expect(await read(mask)).toEqual([[1, 0, 1]]);
  });

  test('is saved in format 2 only if it needs a shape', async () => {
    const layers = [
      affineLayer(pca),
      affineLayer(pca, { inverse: true }),
      affineLayer(pca, { inputShape: [6] }),
      affineLayer(await fit([6])),
      affineLayer(await fit([6]), { inverse: true }),
    ];
    expect(layers.map((layer) => layer.getConfig().formatVersion)).toEqual([2, 2, 1, 1, 1]);
  });
});

describe('denseLayer', () => {
  test('is made of stock layers, and is one Dense layer where samples are flat', async () => {
    expect(stack(denseLayer(pca)).toJSON(null, true)).not.toMatch(/affine|pca|nested/i);
    for (const layer of [denseLayer(pca, { inputShape: [6] }), denseLayer(await fit([6]))])
      expect(layer.getClassName()).toBe('Dense');
  });

  test('refuses leading axes that Reshape cannot follow', async () => {
    await expectFailure(
      () => denseLayer(pca, { inputShape: [null, null, 2, 3] }),
      'INVALID_OPTION',
      'affineLayer',
    );
    const layer = owned(denseLayer(pca));
    await expectFailure(
      () => layer.apply(tf.input({ shape: [5, 2, 3] })),
      'INVALID_SHAPE',
      'inputShape: [5, 2, 3]',
    );
  });
});
