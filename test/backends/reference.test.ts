import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { DATASETS } from '../support/datasets.js';
import { expectClose, owned, read, tensorOf } from '../support/expectations.js';

const SOLVERS = ['eig', 'svd', 'qr'] as const;

describe.each(DATASETS)("%s gives scikit-learn's answers", (_, { rows, expected }) => {
  const { nComponents } = expected;
  const spread = Math.sqrt(expected.explainedVariance[0]);

  describe.each([
    ['float32', 1e-4, 2e-4],
    ['float64', 1e-9, 1e-8],
  ] as const)('in %s', (precision, varianceError, vectorError) => {
    test.each(SOLVERS)('with %s', async (solver) => {
      const x = precision === 'float32' ? tensorOf(rows) : rows;
      const pca = owned(await PCA.fit(x, { nComponents, solver, precision }));
      expect(pca.info).toMatchObject({
        solver,
        precision,
        backend: precision === 'float32' ? tf.getBackend() : 'cpu',
      });
      expectClose(pca.mean, expected.mean, 1e-3 * vectorError * spread);
      expectClose(pca.explainedVariance, expected.explainedVariance, 0, varianceError);
      expectClose(pca.explainedVarianceRatio, expected.explainedVarianceRatio, 0, varianceError);
      expectClose(pca.singularValues, expected.singularValues, 0, varianceError);
      expectClose(pca.components, expected.components, vectorError);

      const first = rows.slice(0, 5);
      const scores =
        precision === 'float32' ? await read(pca.transform(tensorOf(first))) : pca.transform(first);
      expectClose(scores, expected.scoresOfFirstRows, vectorError * spread);
      expect((await pca.validate(x)).ok).toBe(true);
    });

    test('whitened', async () => {
      const { model, scores } = await PCA.fitTransform(rows, { nComponents, whiten: true, precision });
      expect(model.info.precision).toBe(precision);
      expectClose(scores.slice(0, 5), expected.whitenedScoresOfFirstRows, 5 * vectorError);
    });

    test('restored from two components', async () => {
      const pca = owned(await PCA.fit(rows, { nComponents: 2, precision }));
      const first = tensorOf(rows.slice(0, 5));
      const restored = await read(tf.tidy(() => pca.inverseTransform(pca.transform(first))));
      expectClose(restored, expected.twoComponents.reconstructionOfFirstRows, 2e-4 * spread);
      expectClose(pca.noiseVariance, expected.twoComponents.noiseVariance, 0, 10 * varianceError);
    });
  });
});

test.each(SOLVERS)('the five-point example with %s', async (solver) => {
  const x = tensorOf([
    [2, 3],
    [3, 2],
    [4, 6],
    [5, 4],
    [6, 7],
  ]);
  const pca = owned(await PCA.fit(x, { ddof: 0, solver, precision: 'float32' }));
  expectClose(pca.explainedVariance, [4.84565284, 0.59434716], 1e-5);
  expectClose(pca.components[0], [0.57501327, 0.81814408], 1e-6);

  const first = owned(pca.truncate(1));
  const scores = first.transform(x);
  expectClose(await read(scores), [-2.29542826, -2.53855906, 1.30903053, 0.24775564, 3.27720115], 1e-5);
  expectClose((await read(first.inverseTransform(scores)))[0], [2.68009828, 2.52200896], 1e-5);
});
