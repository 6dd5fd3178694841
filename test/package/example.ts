// A worked example that every way of loading the package must reproduce.
import { expect } from 'vitest';

/** The body of an async function, which needs `tf` and `PCA` in scope. */
export const FIT_EXAMPLE = `
  const x = tf.tensor2d([[2, 3], [3, 2], [4, 6], [5, 4], [6, 7]]);
  const pca = await PCA.fit(x, { ddof: 0, precision: 'float32' });
  const scores = pca.transform(x);
  return {
    backend: pca.info.backend,
    variances: pca.explainedVariance,
    scoresAreTensor: scores instanceof tf.Tensor,
    firstScore: (await scores.data())[0],
  };`;

export const EXAMPLE_ON_CPU = {
  backend: 'cpu',
  variances: [expect.closeTo(4.84565284, 4), expect.closeTo(0.59434716, 4)],
  scoresAreTensor: true,
  firstScore: expect.closeTo(-2.29542826, 4),
};
