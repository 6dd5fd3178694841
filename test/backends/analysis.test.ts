// The analyses of tensors, and of models that were fitted in float32.
import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { contributions, controlLimits, describeVariables, parallelAnalysis, rotate } from 'tfjs-pca/analysis';
import { expect, test } from 'vitest';
import { mapEntries } from '../support/algebra.js';
import { wine } from '../support/datasets.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { randomRows, toFloat32 } from '../support/planted.js';
import { canReadAtOnce, countReads, readOnlyZeros } from '../support/readbacks.js';

const rows = toFloat32(wine.rows);
const options = { nComponents: 3, scale: true };

test('contributions are tensors, made with no readback', async () => {
  const pca = owned(await PCA.fit(rows, options));
  const x = tensorOf(rows);
  const reads = countReads();
  const { t2, q } = tf.tidy(() => contributions(pca, x));
  expect(reads).toEqual([]);
  const expected = contributions(pca, rows);
  expectClose([await read(t2), await read(q)], [expected.t2, expected.q], 1e-5, 1e-4);
});

test('limits are those of the plain rows, and raise no alarm for rounding', async ({ skip }) => {
  skip(!canReadAtOnce());
  const x = tensorOf(rows);
  const pca = owned(await PCA.fit(rows, options));

  expectClose(Object.values(controlLimits(pca, x)), Object.values(controlLimits(pca, rows)), 0, 1e-5);
  const bad = tensorOf(rows.with(9, rows[9].with(2, NaN)));
  await expectFailure(() => controlLimits(pca, bad), 'NON_FINITE', 'Row 9');
  for (const precision of ['float32', 'float64'] as const) {
    const whole = owned(await PCA.fit(x, { scale: true, precision }));
    expect(Math.max(...(await read(whole.reconstructionError(x))))).toBeLessThan(controlLimits(whole, x).q);
  }
});

test('a backend that reads only zeros gives no limits', async () => {
  const pca = owned(await PCA.fit(rows, options));
  const x = tensorOf(rows);
  readOnlyZeros();
  await expectFailure(() => controlLimits(pca, x), 'BACKEND_FAILURE', 'tensor.array()');
});

test('parallel analysis reads a tensor, even one disposed of meanwhile', async () => {
  const x = tf.tensor2d(rows);
  const pending = parallelAnalysis(x, { scale: true, iterations: 10 });
  x.dispose();
  expect(await pending).toEqual(await parallelAnalysis(rows, { scale: true, iterations: 10 }));
});

test.each([
  ['tall', rows],
  // The first column's spread is lost if it is squared before it is centred.
  ['wide', toFloat32(mapEntries(randomRows(20, 400), (value, j) => (j ? value : 9 + value / 500)))],
  [
    'wide, with many such columns,',
    toFloat32(mapEntries(randomRows(20, 400), (value, j) => (j % 20 ? value : 3 + value / 500))),
  ],
])('a float32 fit of data that is %s has the correlations and the rotation of float64', async (_, data) => {
  const exact = await PCA.fit(data, { nComponents: 2, precision: 'float64' });
  const pca = await PCA.fit(tensorOf(data), { nComponents: 2, precision: 'float32' });
  expect(pca.info.precision).toBe('float32');
  const [found, expected] = [pca, exact].map((model) => describeVariables(model).map((v) => v.correlation));
  expectClose(found, expected, 1e-3);
  expectClose(pca.columnVariance, exact.columnVariance, 0, 1e-3);
  expectClose(rotate(pca).rotation, rotate(exact).rotation, 1e-3);
});
