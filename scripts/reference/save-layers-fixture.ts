// Saves a model whose layers use all that format 2 added, in test/fixtures/layers-2. It replaces no file, since those
// stand for what users have saved.
import { mkdirSync, writeFileSync } from 'node:fs';
import * as tf from '@tensorflow/tfjs';
import { Whitener } from 'tfjs-pca';
import { affineLayer } from 'tfjs-pca/layers';

// The columns differ by a few millionths, so whitening them takes the split product.
const rows = Array.from({ length: 40 }, (_, i) =>
  [2, 3, 5, 7].map((pace) => Math.fround(1 + Math.sin(i) + 4e-6 * Math.cos(pace * i))),
);
const zca = await Whitener.fit(rows, { sampleShape: [2, 2], precision: 'float64' });
const model = tf.sequential({
  name: 'restorer',
  layers: [affineLayer(zca, { name: 'whiten' }), affineLayer(zca, { name: 'restore', inverse: true })],
});

const folder = new URL('../../test/fixtures/layers-2/', import.meta.url);
const write = (name: string, data: string | Uint8Array) =>
  writeFileSync(new URL(name, folder), data, { flag: 'wx' });

mkdirSync(folder, { recursive: true });
await model.save(
  tf.io.withSaveHandler(async (artifacts) => {
    const { format, generatedBy, modelTopology, weightSpecs, weightData } = artifacts;
    const weightsManifest = [{ paths: ['weights.bin'], weights: weightSpecs }];
    write('model.json', JSON.stringify({ format, generatedBy, modelTopology, weightsManifest }));
    write('weights.bin', new Uint8Array(weightData as ArrayBuffer));
    return { modelArtifactsInfo: tf.io.getModelArtifactsInfoForJSON(artifacts) };
  }),
);
const inputs = rows.slice(0, 3);
const description =
  'The model whitens 2 x 2 samples and restores them. The answers are from float64. It stands for models that users have saved: never regenerate it.';
write('expected.json', JSON.stringify({ description, inputs, whitened: zca.transform(inputs) }));
