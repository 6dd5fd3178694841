import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { evaluate, FORMATS } from '../package/support.js';
import { iris } from '../support/datasets.js';
import { bareProject, projectWith } from './project.js';

const PARTS = ['layers', 'backend-cpu'];

const PREAMBLE = `
  const tf = await load('@tensorflow/tfjs-core');
  const tfl = await load('@tensorflow/tfjs-layers');
  await load('@tensorflow/tfjs-backend-cpu');
  const fs = await load('node:fs');
  const rows = ${JSON.stringify(iris.rows)};
  const inputOf = (model) => tf.tensor(rows.flat(), [rows.length, ...model.inputs[0].shape.slice(1)]);
  const predict = (model) => model.predict(inputOf(model)).arraySync();`;

const trainAndSave = (layer: string, file: string, sampleShape?: number[]) => `${PREAMBLE}
  const { PCA } = await load('tfjs-pca');
  const { ${layer} } = await load('tfjs-pca/layers');
  const pca = await PCA.fit(rows, ${JSON.stringify({ nComponents: 3, whiten: true, sampleShape })});
  const first = ${layer}(pca, { trainable: true });
  const head = tfl.layers.dense({ units: 3, activation: 'softmax', kernelInitializer: 'zeros' });
  const model = tfl.sequential({ layers: [first, head] });
  model.compile({ optimizer: tf.train.sgd(0.5), loss: 'sparseCategoricalCrossentropy' });
  await model.fit(inputOf(model), tf.tensor1d(${JSON.stringify(iris.labels)}), { batchSize: 150, epochs: 3, verbose: 0 });
  await model.save(tf.io.withSaveHandler(async ({ modelTopology, weightSpecs, weightData }) => {
    const bytes = [...new Uint8Array(weightData)];
    fs.writeFileSync(${JSON.stringify(file)}, JSON.stringify({ modelTopology, weightSpecs, bytes }));
  }));
  return predict(model);`;

const loadAndPredict = (file: string, before = '') => `${PREAMBLE} ${before}
  const { bytes, ...saved } = JSON.parse(fs.readFileSync(${JSON.stringify(file)}, 'utf8'));
  const source = tf.io.fromMemory({ ...saved, weightData: Uint8Array.from(bytes).buffer });
  return tfl.loadLayersModel(source).then(predict, (error) => error.message);`;

describe.each(FORMATS)('a model saved as %s, in a fresh process of the other format', (format) => {
  const other = FORMATS.find((name) => name !== format)!;

  // One format saves flat rows and the other shaped samples, which spares two more processes for each layer.
  const sampleShape = format === FORMATS[0] ? undefined : [2, 2];

  async function save(layer: string) {
    const project = projectWith(PARTS);
    const file = join(project, 'model.json');
    const predictions = await evaluate(project, format, trainAndSave(layer, file, sampleShape));
    expect(predictions[0][0], 'the share of the right class').toBeGreaterThan(0.4);
    return { project, file, predictions };
  }

  test('predicts the same with affineLayer, once tfjs-pca/layers is imported', async () => {
    const { project, file, predictions } = await save('affineLayer');
    expect(await evaluate(project, other, loadAndPredict(file, "await load('tfjs-pca/layers');"))).toEqual(
      predictions,
    );
    expect(await evaluate(project, other, loadAndPredict(file))).toContain('Unknown layer: PCAAffine');
  });

  test('predicts the same with denseLayer, where this package is not installed', async () => {
    const { file, predictions } = await save('denseLayer');
    expect(await evaluate(bareProject(PARTS), other, loadAndPredict(file))).toEqual(predictions);
  });
});

test('a bundler keeps the registration when tfjs-pca/layers is imported for it alone', async () => {
  const { outputFiles } = await build({
    stdin: { contents: "import 'tfjs-pca/layers';", resolveDir: projectWith(PARTS) },
    bundle: true,
    external: ['@tensorflow/*'],
    write: false,
  });
  expect(outputFiles[0].text).toContain('registerClass');
});
