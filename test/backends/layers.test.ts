import * as tf from '@tensorflow/tfjs';
import { AffineMap, chain, kabschSync, PCA, Standardizer, type Transform, Whitener } from 'tfjs-pca';
import { affineLayer, denseLayer } from 'tfjs-pca/layers';
import { describe, expect, test } from 'vitest';
import { digits, iris } from '../support/datasets.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { compiled, reloaded, stack } from '../support/models.js';
import { randomRows, toFloat32 } from '../support/planted.js';
import savedModel from '../fixtures/layers-1/model.json';
import savedWeights from '../fixtures/layers-1/weights.bin?url&inline';
import savedAnswers from '../fixtures/layers-1/expected.json';
import savedModel2 from '../fixtures/layers-2/model.json';
import savedWeights2 from '../fixtures/layers-2/weights.bin?url&inline';
import savedAnswers2 from '../fixtures/layers-2/expected.json';

const LAYERS = Object.entries({ affineLayer, denseLayer });
const rows = toFloat32(randomRows(30, 7).map((row) => row.map((value, j) => (j + 1) * value + 3 - j)));
const few = rows.slice(0, 5);
const pca = await PCA.fit(rows, { nComponents: 3, whiten: true });
const standardizer = await Standardizer.fit(rows);

const TRANSFORMS = Object.entries<Transform>({
  PCA: pca,
  Standardizer: standardizer,
  ZCA: await Whitener.fit(rows),
  'low-rank ZCA': await Whitener.fit(rows.slice(0, 3), { epsilon: 0.5 }),
  'a shift': new AffineMap({ shift: rows[9] }),
  'an alignment': kabschSync(rows, randomRows(30, 7, 2)),
  'a chain': chain(standardizer, await PCA.fit(standardizer.transform(rows), { nComponents: 3 })),
});

const predict = (model: tf.LayersModel, x: number[][]) => read(model.predict(tensorOf(x)) as tf.Tensor);
const weightsOf = (layer: tf.layers.Layer) => Promise.all(layer.getWeights().map((weight) => weight.array()));

describe.each(LAYERS)('%s', (_, layerOf) => {
  test.each(TRANSFORMS)('applies %s and its inverse, before and after saving', async (_, transform) => {
    const mapped = transform.transform(few);
    for (const [inverse, x, expected] of [
      [false, few, mapped],
      [true, mapped, transform.inverseTransform(mapped)],
    ] as const) {
      const model = stack(layerOf(transform, { inverse }));
      expect(model.outputs[0].shape).toEqual([null, expected[0].length]);
      const found = await predict(model, x);
      expectClose(found, expected, 2e-5);
      expect(await predict(await reloaded(model), x)).toEqual(found);
    }
  });

  test('takes feature maps, in a functional model', async () => {
    const input = tf.input({ shape: [2, 3, 7] });
    const outputs = layerOf(pca).apply(input) as tf.SymbolicTensor;
    expect(outputs.shape).toEqual([null, 2, 3, 3]);
    const model = await reloaded(owned(tf.model({ inputs: input, outputs })));
    const maps = owned(tf.tensor(rows.flat(), [5, 2, 3, 7]));
    expectClose(await read(model.predict(maps) as tf.Tensor), pca.transform(rows), 2e-5);
    expect(stack(layerOf(pca, { inputShape: [null, 7] })).outputs[0].shape).toEqual([null, null, 3]);
  });

  test.each([false, true])('with trainable: %s, training and saving respect it', async (trainable) => {
    const head = tf.layers.dense({ units: 3, kernelInitializer: 'identity' });
    const model = compiled(await reloaded(stack(layerOf(pca, { trainable, name: 'myPca' }), head)));
    const layer = model.getLayer('myPca');
    expect(layer.trainable).toBe(trainable);
    const before = await weightsOf(layer);
    const { history } = await model.fit(tensorOf(few), tensorOf(randomRows(5, 3, 3)), {
      epochs: 3,
      verbose: 0,
    });
    expect(history.loss[2]).toBeLessThan(history.loss[0] as number);
    expect(String(await weightsOf(layer)) !== String(before)).toBe(trainable);
    expectClose(await predict(await reloaded(model), few), await predict(model, few), 0);
    expectClose(await read(owned(pca).transform(tensorOf(few))), pca.transform(few), 2e-5);
  });

  test('an optimizer with no list of variables leaves a frozen layer alone', async () => {
    const model = stack(layerOf(pca));
    const before = await weightsOf(model);
    const x = owned(tf.variable(tensorOf(few)));
    owned(tf.train.sgd(0.1)).minimize(() => tf.sum(tf.square(model.apply(x) as tf.Tensor)));
    expect(await weightsOf(model)).toEqual(before);
    expect(await x.array()).not.toEqual(few);
  });

  test('a classifier of digits trains, saves, loads and predicts the same', async () => {
    const [training, held] = [digits.rows.slice(0, 1280), digits.rows.slice(1280, 1792)];
    const reducer = await PCA.fit(training, { nComponents: 24, whiten: true, precision: 'float64' });
    const head = tf.layers.dense({ units: 10, activation: 'softmax', kernelInitializer: 'zeros' });
    const model = compiled(stack(layerOf(reducer), head), 'categoricalCrossentropy', 2);
    const targets = digits.labels
      .slice(0, 1280)
      .map((label) => digits.labels.slice(0, 10).map((_, i) => +(i === label)));
    await model.fit(tensorOf(training), tensorOf(targets), {
      epochs: 4,
      batchSize: 256,
      shuffle: false,
      verbose: 0,
    });

    const classify = (model: tf.LayersModel) =>
      read(model.predict(tensorOf(held), { batchSize: 256 }) as tf.Tensor);
    const shares: number[][] = await classify(model);
    const right = shares.filter((row, i) => row[digits.labels[1280 + i]] === Math.max(...row));
    expect(right.length / held.length).toBeGreaterThan(0.85);
    expect(await classify(await reloaded(model))).toEqual(shares);
  });

  test('refuses bad arguments', async () => {
    await expectFailure(() => layerOf(PCA.fit(rows) as any), 'INVALID_INPUT', 'Await the fit');
    await expectFailure(() => layerOf(pca, { frozen: true } as any), 'INVALID_OPTION', 'frozen');
    await expectFailure(() => layerOf(pca, { inputShape: [4, 6] }), 'INVALID_OPTION', /end in 7.*\[4, 6\]/);
    for (const size of [-1, 2.5, '4']) {
      await expectFailure(
        () => layerOf(pca, { inputShape: [size as any, 7] }),
        'INVALID_OPTION',
        'inputShape',
      );
    }
    await expectFailure(() => layerOf(new AffineMap({ scale: [1e-60, 1] })), 'OUT_OF_RANGE', 'float32');
  });
});

describe('with a mean a million times the spread', async () => {
  const far = toFloat32(rows.map((row) => row.map((value) => value + 1e6)));
  const transforms = [await PCA.fit(far, { nComponents: 3 }), await Standardizer.fit(far)];

  test.each(transforms)('affineLayer keeps its digits, also after saving (%#)', async (transform) => {
    const model = await reloaded(stack(affineLayer(transform)));
    expectClose(await predict(model, far.slice(0, 5)), transform.transform(far.slice(0, 5)), 2e-5);
  });

  test.each(transforms)('denseLayer refuses (%#)', async (transform) => {
    await expectFailure(() => denseLayer(transform), 'PRECISION_LOSS', 'affineLayer');
  });

  test('denseLayer refuses a chain that passes through it, but takes the way back', async () => {
    const there = new AffineMap({ shift: far[0].map(() => -1e6) });
    await expectFailure(() => denseLayer(chain(there, transforms[0])), 'PRECISION_LOSS');
    const scores = transforms[0].transform(far.slice(0, 5));
    const model = stack(denseLayer(transforms[0], { inverse: true }));
    expectClose(await predict(model, scores), transforms[0].inverseTransform(scores), 0, 2e-7);
  });
});

test('denseLayer is a stock layer', () => {
  expect(stack(denseLayer(pca)).toJSON(null, true)).not.toMatch(/affine|pca/i);
});

test('a frozen affineLayer can be thawed, but its mean stays', async () => {
  const layer = affineLayer(pca);
  const model = stack(layer);
  const [factor, ...mean] = await weightsOf(layer);
  layer.trainable = true;
  await compiled(model).fit(tensorOf(few), tensorOf(randomRows(5, 3, 3)), { verbose: 0 });
  const [trained, ...kept] = await weightsOf(layer);
  expect(trained).not.toEqual(factor);
  expect(kept).toEqual(mean);
});

test('an affineLayer that is made in tf.tidy outlives it', async () => {
  const layer = affineLayer(pca);
  tf.tidy(() => void layer.apply(tf.tensor2d(few)));
  expectClose(await read(owned(layer).apply(tensorOf(few)) as tf.Tensor), pca.transform(few), 2e-5);
});

/** Loads a fixture, after a change to its text. */
function loaderOf(model: object, weightsUrl: string) {
  return async (change = (text: string) => text) => {
    const { modelTopology, weightsManifest } = JSON.parse(change(JSON.stringify(model)));
    const weightData = await (await fetch(weightsUrl)).arrayBuffer();
    const weightSpecs = weightsManifest[0].weights;
    return owned(await tf.loadLayersModel(tf.io.fromMemory({ modelTopology, weightSpecs, weightData })));
  };
}

describe('a model saved in format 1', () => {
  const load = loaderOf(savedModel, savedWeights);

  test('still loads', async () => {
    expectClose(
      await predict(await load(), iris.rows.slice(0, 5)),
      savedAnswers.outputsOfFirstIrisRows,
      1e-5,
    );
  });

  test.each([
    ['a newer version', '"format_version":1', '"format_version":3', /formatVersion.*Upgrade/],
    ['no stages', '"stages":', '"other":', 'stages'],
    ['a broken width', '"widths":[4]', '"widths":[-4]', 'widths'],
    ['widths that do not follow', '"widths":[4,2]', '"widths":[5,2]', 'widths'],
    ['too many parts', '"shift_parts":2', '"shift_parts":2e9', 'shiftParts'],
  ])('is refused with %s', async (_, from, to, message) => {
    await expectFailure(() => load((text) => text.replace(from, to)), 'INVALID_MODEL', message);
  });

  test('is refused before allocating if it claims a huge size', async () => {
    await expectFailure(
      () => load((text) => text.replace('"widths":[4,2]', '"widths":[4,1e9]')),
      'TOO_LARGE',
    );
  });
});

describe('a model saved in format 2', () => {
  const load = loaderOf(savedModel2, savedWeights2);

  test('still loads', async () => {
    const { inputs, whitened } = savedAnswers2;
    const model = await load();
    const x = owned(tf.tensor(inputs.flat(), [3, 2, 2]));
    expectClose(await read(model.getLayer('whiten').apply(x) as tf.Tensor), whitened, 1e-4);
    const restored = model.predict(x) as tf.Tensor;
    expect(restored.shape).toEqual(x.shape);
    expectClose(await read(restored), inputs, 1e-4);
  });

  test.each([
    [
      'a shape of another size',
      '"input_sample_shape":[2,2]',
      '"input_sample_shape":[2,3]',
      'inputSampleShape',
    ],
    ['too many slices', /"slices":\d+/, '"slices":2e9', 'slices'],
    ['slices of no bits', /"bits":\d+/, '"bits":0', 'bits'],
    ['a split without a shift', /"shift_parts":\d/, '"shift_parts":0', 'must have a shift'],
  ])('is refused with %s', async (_, from, to, message) => {
    await expectFailure(() => load((text) => text.replace(from, to)), 'INVALID_MODEL', message);
  });
});
