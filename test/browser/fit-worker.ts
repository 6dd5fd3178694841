// Fits what the page sends, until the page sends 'abort'.
import * as tf from '@tensorflow/tfjs';
import '@tensorflow/tfjs-backend-webgpu';
import { PCA } from 'tfjs-pca';

const stop = new AbortController();

self.onmessage = async ({ data: message }) => {
  if (message === 'abort') return stop.abort();
  const { backend, rows, options } = message;
  try {
    await tf.setBackend(backend);
    const onProgress = () => self.postMessage('progress');
    const { model, scores } = await PCA.fitTransform(rows, { ...options, signal: stop.signal, onProgress });
    self.postMessage({ saved: model.toJSON(), scores, tensors: tf.memory().numTensors });
  } catch (error: any) {
    self.postMessage({ code: error.code ?? String(error), tensors: tf.memory().numTensors });
  }
};
