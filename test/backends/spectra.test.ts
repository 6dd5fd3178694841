import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import {
  expectClose,
  expectFailure,
  expectPromiseKept,
  independentPca,
  tensorOf,
} from '../support/expectations.js';
import { dot, planted, randomRows, SPECTRA, tabulate, toFloat32 } from '../support/planted.js';

const SHAPES = [
  ['tall', 601, 47],
  ['wide', 48, 601],
] as const;

describe.each(SHAPES)('%s data', (_, n, d) => {
  describe.each(Object.entries(SPECTRA))('with a %s spectrum', (_, spectrum) => {
    const rows = toFloat32(planted(n, d, spectrum(47)).rows);
    const truth = independentPca(rows);

    test.each([
      ['eig', undefined],
      ['svd', undefined],
      ['qr', 5],
    ] as const)('keeps the promise with %s', async (solver, nComponents) => {
      for (const precision of ['float32', 'float64'] as const) {
        const pca = await PCA.fit(tensorOf(rows), { solver, nComponents, precision });
        expect(pca.info).toMatchObject({ solver, precision });
        expectPromiseKept(pca, truth, precision);
      }
    });
  });
});

test('svd resolves variances that a covariance matrix cannot hold', async () => {
  const data = planted(
    200,
    8,
    tabulate(8, (i) => 1000 ** -i),
  );
  const pca = await PCA.fit(data.rows, { solver: 'svd', precision: 'float64' });
  // The last is 1e-21 of the first, and the data's own rounding leaves it five digits.
  pca.explainedVariance.forEach((value, i) =>
    expect(Math.abs(value / data.variances[i] - 1)).toBeLessThan(1e-4),
  );
});

describe('the QR step', () => {
  test('can be tf.linalg.qr', async () => {
    const data = planted(40, 4, [8, 4, 2, 1]);
    const pca = await PCA.fit(data.rows, {
      nComponents: 2,
      solver: 'qr',
      orthogonalizer: 'householder',
      precision: 'float32',
    });
    expect(pca.info).toMatchObject({ solver: 'qr', backend: tf.getBackend() });
    expectPromiseKept(pca, data, 'float32');
  });

  test('refuses tf.linalg.qr where it would exhaust memory', async () => {
    const x = { data: new Float32Array(2100 * 2100), shape: [2100, 2100] } as const;
    const options = {
      nComponents: 2,
      solver: 'qr',
      orthogonalizer: 'householder',
      precision: 'float32',
    } as const;
    await expectFailure(() => PCA.fit(x, options), 'TOO_LARGE', /tf\.linalg\.qr/);
  });
});

test('an iteration that is given too few cycles says so', async () => {
  const options = { nComponents: 3, solver: 'qr', maxIterations: 1, precision: 'float32' } as const;
  await expectFailure(() => PCA.fit(randomRows(200, 80), options), 'NOT_CONVERGED', /maxIterations/);
});

describe('whitened scores are uncorrelated across nine decades', () => {
  const expectWhitened = async (n: number, d: number, options) => {
    const { rows } = planted(
      n,
      d,
      tabulate(Math.min(n - 1, d), (i) => (i < 3 ? 1 : 10 ** (-7 - (2 * i) / d))),
    );
    const pca = await PCA.fit(rows, { whiten: true, ...options });
    // One row at a time, which is float64.
    const scores = rows.map((row) => pca.transform(row));
    const columns = tabulate(pca.nComponents, (j) => scores.map((row) => row[j]));
    for (let i = 0; i < 3; i++) {
      const covariances = columns.map((column) => dot(columns[i], column) / (n - 1));
      expectClose(
        covariances,
        tabulate(columns.length, (j) => +(i === j)),
        1e-3,
      );
    }
  };

  test.each(['eig', 'svd'])('in float32, with %s', (solver) =>
    expectWhitened(601, 47, { solver, precision: 'float32' }),
  );

  test.runIf(['tensorflow', 'wasm'].includes(tf.getBackend())).each([
    [2000, 280, 280],
    [2000, 280, 6],
    [100, 4000, 99],
  ])('by default, for %d × %d and k = %d', (n, d, nComponents) => expectWhitened(n, d, { nComponents }));
});
