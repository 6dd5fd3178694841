import * as tf from '@tensorflow/tfjs-core';
import { linalg } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import {
  expectEigenpairsOf,
  expectQrOf,
  expectSvdOf,
  times,
  withEigenvalues,
  withSingularValues,
} from '../support/algebra.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { MATRIX_KINDS } from '../support/matrix-kinds.js';
import { randomRows, SPECTRA, tabulate, toFloat32 } from '../support/planted.js';

const float32 = { precision: 'float32' } as const;

async function readAll(pending: Promise<Record<string, tf.Tensor>>): Promise<any> {
  const parts = {};
  for (const [name, tensor] of Object.entries(await pending)) parts[name] = await read(tensor);
  return parts;
}

describe.each(MATRIX_KINDS)('a tensor that is %s', (_, make) => {
  test.each([
    [131, 17],
    [17, 131],
  ])('is factored in float32 at %i × %i', async (rows, columns) => {
    const a = toFloat32(make(rows, columns));
    const x = tensorOf(a);
    const factors = await readAll(linalg.svd(x, float32));
    expectSvdOf(a, factors, 1e-5);
    expectClose(factors.s, (await linalg.svd(a)).s, 1e-5 * factors.s[0]);
    expectQrOf(a, await readAll(linalg.qr(x, float32)), 1e-5);
  });
});

test.each([
  [1, 1],
  [1, 5],
  [5, 1],
])('a %i × %i tensor', async (rows, columns) => {
  const a = toFloat32(randomRows(rows, columns));
  expectSvdOf(a, await readAll(linalg.svd(tensorOf(a), float32)), 1e-6);
  expectQrOf(a, await readAll(linalg.qr(tensorOf(a), float32)), 1e-6);
});

test.each(['auto', 'float32', 'float64'] as const)(
  'the SVD of a singular int32 tensor in %s',
  async (precision) => {
    const a = [
      [2, 4],
      [3, 6],
    ];
    const factors = await readAll(linalg.svd(owned(tf.tensor2d(a, [2, 2], 'int32')), { precision }));
    expectClose(factors.s, [Math.sqrt(65), 0], 2e-6);
    expectSvdOf(a, factors, 1e-6);
  },
);

test('plain rows are factored on the backend on request, and stay plain', async () => {
  const a = times(randomRows(131, 17), 1e200);
  expectSvdOf(a, await linalg.svd(a, float32), 1e-5);
  expectQrOf(a, await linalg.qr(a, float32), 1e-5);
});

test('qr takes a tall tensor', async () => {
  const a = toFloat32(randomRows(2000, 64));
  expectQrOf(a, await readAll(linalg.qr(tensorOf(a))), 1e-5);
});

describe.each(['auto', 'float32'] as const)('the leading terms in %s', (precision) => {
  test('of an SVD', async () => {
    const values = SPECTRA['power law'](60);
    const a = toFloat32(withSingularValues(300, 300, values));
    const factors = await readAll(linalg.svd(tensorOf(a), { k: 4, precision }));
    expectClose(factors.s, values.slice(0, 4), 0, 1e-5);
    expectSvdOf(a, factors, 1e-4);
  });

  test.each([1, 1e-25, -1e25])('of an indefinite matrix times %d', async (gain) => {
    const values = tabulate(60, (i) => (gain * (-1) ** i) / (i + 1)).sort((x, y) => y - x);
    const a = toFloat32(withEigenvalues(values, 300));
    const pairs = await readAll(linalg.eigh(tensorOf(a), { k: 4, precision }));
    expectClose(pairs.values, values.slice(0, 4), 1e-5 * Math.abs(gain));
    expectEigenpairsOf(a, pairs, 1e-5, Math.abs(gain));
  });
});

test('eigh iterates on the backend when float32 is asked for', async () => {
  const values = tabulate(60, (i) => 0.5 ** i);
  const pairs = await linalg.eigh(withEigenvalues(values, 300), { k: 4, ...float32 });
  expectClose(pairs.values, values.slice(0, 4), 2e-6);
  // Only vectors that came from the backend hold nothing beyond float32.
  expect(pairs.vectors).toEqual(toFloat32(pairs.vectors));
});

test.each(['eigh', 'svd', 'qr'] as const)('%s refuses a bad tensor', async (name) => {
  const a = randomRows(17, 17);
  a[11][5] = NaN;
  await expectFailure(() => linalg[name](tensorOf(a), float32), 'NON_FINITE', 'column 5');
  await expectFailure(() => linalg[name](owned(tf.ones([2, 2, 2]))), 'INVALID_SHAPE', '[2, 2, 2]');
  await expectFailure(
    () =>
      linalg[name](
        tensorOf(
          times(
            [
              [1, 1],
              [1, 1],
            ],
            3e38,
          ),
        ),
      ),
    'OUT_OF_RANGE',
  );
});

test('a tensor may be disposed of while it is factored', async () => {
  const x = tf.tensor2d([
    [3, 0],
    [0, -4],
  ]);
  const pending = linalg.svd(x, float32);
  x.dispose();
  expect((await readAll(pending)).s).toEqual([4, 3]);
});
