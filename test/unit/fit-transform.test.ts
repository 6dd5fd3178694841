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
