import { data } from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { expect, test } from 'vitest';
import { expectFailure } from '../support/expectations.js';
import { randomRows } from '../support/planted.js';
import { countTurns, slowMachine } from '../support/turns.js';

const rows = randomRows(2000, 96);

test('fitTransform pauses between blocks of rows, and gives what transform gives', async () => {
  slowMachine();
  const turns = countTurns();
  let turnsOfFit = 0;
  const { model, scores } = await PCA.fitTransform(rows, { onProgress: () => (turnsOfFit = turns.count) });
  expect(turns.count - turnsOfFit).toBeGreaterThan(8);
  expect(scores).toEqual(model.transform(rows));
});

test('an abort after the fit stops the transform', async () => {
  slowMachine();
  const stop = new AbortController();
  const onProgress = ({ fraction }) => fraction === 1 && setImmediate(() => stop.abort());
  await expectFailure(() => PCA.fitTransform(rows, { signal: stop.signal, onProgress }), 'ABORTED');
});

test('a stream is refused before any of it is read', async () => {
  let isRead = false;
  const stream = (async function* () {
    isRead = true;
    yield [1, 2];
  })();
  await expectFailure(() => PCA.fitTransform(stream as any), 'INVALID_INPUT', 'PCA.fit');
  expect(isRead).toBe(false);
  const pca = PCA.fromComponents({ components: [[1, 0]] });
  await expectFailure(() => pca.transform(data.array([[1, 2]]) as any), 'INVALID_INPUT', 'dataset.map');
});
