// Layers models that are disposed of when the test ends.
import * as tf from '@tensorflow/tfjs';
import { owned } from './expectations.js';

export const stack = (...layers: tf.layers.Layer[]) => owned(tf.sequential({ layers }));

export function compiled<Model extends tf.LayersModel>(model: Model, loss = 'meanSquaredError', rate = 0.01) {
  model.compile({ loss, optimizer: owned(tf.train.sgd(rate)) });
  return model;
}

/** The model after a trip through the text and bytes that `model.save` writes. */
export async function reloaded(model: tf.LayersModel) {
  let saved!: tf.io.ModelArtifacts;
  await model.save(
    tf.io.withSaveHandler(async (artifacts) => {
      saved = { ...artifacts, modelTopology: JSON.parse(JSON.stringify(artifacts.modelTopology)) };
      return { modelArtifactsInfo: tf.io.getModelArtifactsInfoForJSON(saved) };
    }),
  );
  return owned(await tf.loadLayersModel(tf.io.fromMemory(saved)));
}
