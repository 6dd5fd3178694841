import { PCA } from 'tfjs-pca';
import { expect, onTestFinished, test } from 'vitest';
import { iris } from '../support/datasets.js';
import { expectClose } from '../support/expectations.js';
import { noise } from '../support/large-data.js';
import { backend } from './devices.js';

function fitInWorker(rows: unknown, options: object, onProgress = (_: Worker) => {}): Promise<any> {
  const worker = new Worker(new URL('./fit-worker.ts', import.meta.url), { type: 'module' });
  onTestFinished(() => worker.terminate());
  worker.postMessage({ backend, rows, options });
  return new Promise((resolve, reject) => {
    worker.onerror = (event) => reject(new Error(event.message));
    worker.onmessage = ({ data }) => (data === 'progress' ? onProgress(worker) : resolve(data));
  });
}

test('a Web Worker fits on the GPU and hands the model to the page', async () => {
  const { rows, expected } = iris;
  const { saved, scores, tensors } = await fitInWorker(rows, { precision: 'float32' });
  const pca = PCA.fromJSON(saved);
  expect(pca.info).toMatchObject({ backend, precision: 'float32' });
  expectClose(pca.explainedVariance, expected.explainedVariance, 0, 1e-4);
  expectClose(scores.slice(0, 5), expected.scoresOfFirstRows, 1e-4);
  expect(tensors).toBe(0);
});

test.each(['float32', 'float64'])(
  'a Web Worker in a long %s fit hears a message to abort',
  async (precision) => {
    const options = { precision, solver: 'svd' };
    const result = await fitInWorker(noise(1500, 1000), options, (worker) => worker.postMessage('abort'));
    expect(result).toEqual({ code: 'ABORTED', tensors: 0 });
  },
);
