import { IncrementalPCA, kabsch, linalg, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { dot, randomRows } from './planted.js';
import { wordCounts } from './sparse.js';

const rows = randomRows(48, 8);
const symmetric = rows.slice(0, 8).map((a, _, all) => all.map((b) => dot(a, b)));

async function* batches() {
  yield rows;
  yield rows;
}

/** Every call that takes `signal` and `onProgress`, on a small input. */
export const LONG_CALLS = Object.entries<(options: object) => Promise<unknown>>({
  "PCA.fit with 'eig'": (options) => PCA.fit(rows, { solver: 'eig', ...options }),
  "PCA.fit with 'svd'": (options) => PCA.fit(rows, { solver: 'svd', ...options }),
  "PCA.fit with 'qr'": (options) => PCA.fit(rows, { solver: 'qr', nComponents: 2, ...options }),
  'PCA.fit of wide data': (options) => PCA.fit(randomRows(8, 48), options),
  'PCA.fit of a stream': (options) => PCA.fit(batches(), options),
  'PCA.fit of a sparse matrix': (options) => PCA.fit(wordCounts(400, 300, 5), { nComponents: 2, ...options }),
  'PCA.fitTransform': (options) => PCA.fitTransform(rows, options),
  'PCA.fromCovariance': (options) => PCA.fromCovariance(symmetric, options),
  'Standardizer.fit': (options) => Standardizer.fit(rows, options),
  'Whitener.fit': (options) => Whitener.fit(rows, options),
  kabsch: (options) => kabsch(rows, randomRows(48, 8, 2), options),
  'linalg.eigh': (options) => linalg.eigh(symmetric, options),
  'linalg.svd': (options) => linalg.svd(rows, options),
  'linalg.qr': (options) => linalg.qr(rows, options),
  async toPCA({ precision, ...options }: any) {
    const stream = new IncrementalPCA({ precision });
    await stream.partialFit(rows);
    return stream.toPCA(options);
  },
});
