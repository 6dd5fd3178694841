import {
  AffineMap,
  chain,
  kabsch,
  PCA,
  type Precision,
  Standardizer,
  type Transform,
  Whitener,
} from 'tfjs-pca';
import { rotate } from 'tfjs-pca/analysis';
import { covarianceOf, randomRotation } from './algebra.js';
import { iris } from './datasets.js';
import { moved } from './motions.js';

type Make = (x: any, precision?: Precision) => Promise<Transform>;

const turn = randomRotation(4);

/** Every kind of transform, made from the iris data in any form. */
export const TRANSFORMS = Object.entries<Make>({
  PCA: (x, precision) => PCA.fit(x, { nComponents: 2, precision }),
  'a whitening PCA': (x, precision) => PCA.fit(x, { scale: [1, 2, 3, 4], whiten: true, precision }),
  'PCA of a covariance': () =>
    PCA.fromCovariance(covarianceOf(iris.rows), { mean: iris.expected.mean, scale: true }),
  'PCA from components': async () => PCA.fromComponents({ components: turn.slice(0, 3) }),
  'a rotated PCA': async (x, precision) =>
    rotate(await PCA.fit(x, { nComponents: 3, scale: true, precision }), { method: 'promax' }),
  Standardizer: (x, precision) => Standardizer.fit(x, { precision }),
  'PCA whitening': (x, precision) => Whitener.fit(x, { method: 'pca', epsilon: 0.01, precision }),
  ZCA: (x, precision) => Whitener.fit(x, { scale: true, precision }),
  AffineMap: async () => new AffineMap({ shift: [5, 3, 4, 1], scale: [2, -1, 0.5, 1], basis: turn.slice(1) }),
  'an AffineMap without a basis': async () => new AffineMap({ shift: [5, -0, 4, 1], scale: 3 }),
  Alignment: (x, precision) => kabsch(x, moved(iris.rows, turn, 1, 2), { allowScaling: true, precision }),
  'a chain': async (x, precision) => {
    const standardizer = await Standardizer.fit(x, { precision });
    const pca = await PCA.fit(x, { scale: true, nComponents: 3, precision });
    return chain(
      standardizer,
      PCA.fromComponents({ components: pca.components }),
      new AffineMap({ shift: [1, 2, 3] }),
    );
  },
});
