// A tfjs classifier of handwritten digits, with PCA as its first layer.
import assert from 'node:assert';
import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { affineLayer } from 'tfjs-pca/layers';
import { useFastestBackend } from 'tfjs-pca/node';
import { loadData, percent } from './support.js';

await useFastestBackend();

const { rows, labels } = loadData('digits');
const images = tf.tensor4d(rows.flat(), [rows.length, 8, 8, 1]);
const [trainX, testX] = tf.split(images, [1400, -1]);
const [trainY, testY] = tf.split(tf.oneHot(labels, 10).toFloat(), [1400, -1]);

// Whitened scores all have the same scale, which suits gradient descent. The layer is frozen.
const pca = await PCA.fit(trainX, { nComponents: 24, whiten: true, sampleShape: [8, 8, 1] });
const kernelInitializer = tf.initializers.glorotUniform({ seed: 1 });
const model = tf.sequential({
  layers: [
    affineLayer(pca),
    tf.layers.dense({ units: 48, activation: 'relu', kernelInitializer }),
    tf.layers.dense({ units: 10, activation: 'softmax', kernelInitializer }),
  ],
});
model.compile({ optimizer: tf.train.adam(0.02), loss: 'categoricalCrossentropy', metrics: ['accuracy'] });
await model.fit(trainX, trainY, { epochs: 10, batchSize: 100, shuffle: false, verbose: 0 });

// The model takes raw images, so nothing has to be done to them before a prediction.
const [, metric] = model.evaluate(testX, testY, { verbose: 0 }) as tf.Scalar[];
const accuracy = await metric.array();
console.log(
  `Accuracy on ${testX.shape[0]} unseen digits, from ${pca.nComponents} components: ${percent(accuracy)}`,
);
assert(accuracy > 0.88, 'The classifier has not learnt the digits.');
