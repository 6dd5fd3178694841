import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { affineLayer, denseLayer } from 'tfjs-pca/layers';
import { expect, onTestFinished, test } from 'vitest';
import { iris } from '../support/datasets.js';
import { expectClose, owned, read, tensorOf } from '../support/expectations.js';
import { stack } from '../support/models.js';

test.each(Object.entries({ affineLayer, denseLayer }))('%s survives IndexedDB', async (name, layerOf) => {
  const pca = await PCA.fit(iris.rows, { nComponents: 2, scale: true });
  const model = stack(layerOf(pca), layerOf(pca, { inverse: true, trainable: true }));
  const address = `indexeddb://${name}`;
  await model.save(address);
  onTestFinished(async () => void (await tf.io.removeModel(address)));

  const loaded = owned(await tf.loadLayersModel(address));
  const rows = iris.rows.slice(0, 8);
  const found = await read(loaded.predict(tensorOf(rows)) as tf.Tensor);
  expect(found).toEqual(await read(model.predict(tensorOf(rows)) as tf.Tensor));
  expectClose(found, pca.inverseTransform(pca.transform(rows)), 1e-5);
  expect(loaded.layers.map((layer) => layer.trainable)).toEqual([false, true]);
});
