import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { expectClose, owned, read, tensorOf } from '../support/expectations.js';
import { planted, tabulate, toFloat32 } from '../support/planted.js';

const precision = 'float64';

/** One component whose spread is a million times the others'. */
function dominated(width: number) {
  const variances = tabulate(width, (i) => (i === 0 ? 1e12 : 1 + 1 / i));
  return toFloat32(planted(200, width, variances).rows);
}

describe.each([
  [3, 3],
  [3, 1],
  [33, 33],
  [33, 20],
  [64, 4],
])('beside a far larger component, with %i columns and %i components', (width, nComponents) => {
  const rows = dominated(width);

  test.each([false, true])("a tensor's scores are those of float64 (scale: %s)", async (scale) => {
    const pca = owned(await PCA.fit(rows, { nComponents, scale, precision }));
    const x = tensorOf(rows);
    expectClose(await read(pca.hotellingT2(x)), pca.hotellingT2(rows), 1e-3, 1e-3);
    // The constant is left out of the tolerance: the part that varies is about width / 2.
    expectClose(await read(pca.logLikelihood(x)), pca.logLikelihood(rows), 1e-3 * width);
  });

  test('the log likelihood has the gradient of float64', async () => {
    const pca = owned(await PCA.fit(rows, { nComponents, precision }));
    const [row] = rows;
    const moved = (j: number, step: number) => pca.logLikelihood([row.with(j, row[j] + step)])[0];
    // A central difference is exact for a quadratic.
    const expected = tabulate(width, (j) => (moved(j, 1) - moved(j, -1)) / 2);
    expectClose(await read(tf.grad((x) => pca.logLikelihood(x))(tensorOf([row]))), expected, 5e-3);
  });
});

test('ordinary data is scored by plain products', async () => {
  const { rows } = planted(50, 6, [9, 5, 4, 3, 2, 1]);
  const pca = owned(await PCA.fit(rows, { nComponents: 2 }));
  const x = tensorOf(rows);
  const products = async (run: () => tf.Tensor) =>
    (await tf.profile(() => run().dispose())).kernels.filter(({ name }) => /MatMul/.test(name)).length;
  expect(await products(() => pca.hotellingT2(x))).toBe(await products(() => pca.transform(x)));
  expect(await products(() => pca.logLikelihood(x))).toBe(2);
});
