import { describe, expect, test } from 'vitest';
import { evaluate } from '../package/support.js';
import { projectWith } from './project.js';

const project = projectWith(['backend-wasm', 'backend-cpu', 'layers']);

const PREAMBLE = `
  const tf = await load('@tensorflow/tfjs-core');
  const { PCA, Whitener, IncrementalPCA, AffineMap, fromJSON, linalg } = await load('tfjs-pca');
  await (await load('tfjs-pca/node')).useFastestBackend();
  const wave = (length, step) => Float32Array.from({ length }, (_, i) => Math.sin(step * i * i));
  // A few distinct rows stand for a matrix that would not fit in memory.
  const repeated = (rows, columns) => {
    const distinct = [1, 2, 3].map((step) => wave(columns, step));
    return Array.from({ length: rows }, (_, i) => distinct[i % 3]);
  };
  const oneAxis = (d) => PCA.fromComponents({
    components: [new Float64Array(d).fill(d ** -0.5)], mean: new Float64Array(d), explainedVariance: [2], totalVariance: 3,
  });`;

// The flag caps the JavaScript heap. Typed arrays lie outside it, so the process's peak is checked as well.
const CAP = ['--max-old-space-size=256', '--expose-gc'];
const MOST_MEGABYTES = 400;

async function underCap(body: string) {
  const { result, peak } = await evaluate(
    project,
    'module',
    `${PREAMBLE}
     const result = await (async () => { ${body} })().catch((error) => error.code ?? String(error));
     return { result, peak: process.resourceUsage().maxRSS / 1024 };`,
    CAP,
  );
  expect(peak, 'peak memory in MB').toBeLessThan(MOST_MEGABYTES);
  return result;
}

describe('under a memory cap', () => {
  test.each(
    Object.entries({
      'all components of 20,000 × 20,000': 'await PCA.fit(repeated(20_000, 20_000))',
      '1,000 components of a million features': 'await PCA.fit(repeated(1000, 1e6))',
      "'eig' on 20,000 × 20,000":
        "await PCA.fit(repeated(20_000, 20_000), { nComponents: 2, solver: 'eig' })",
      "'svd' on 20,000 × 20,000":
        "await PCA.fit(repeated(20_000, 20_000), { nComponents: 2, solver: 'svd' })",
      'tf.linalg.qr on 5,000 rows':
        "await PCA.fit(repeated(5000, 5000), { nComponents: 2, solver: 'qr', orthogonalizer: 'householder' })",
      'whitening 20,000 × 20,000': 'await Whitener.fit(repeated(20_000, 20_000))',
      'a covariance matrix of side 50,000': 'await PCA.fromCovariance(repeated(50_000, 50_000))',
      'eigh of side 50,000': 'await linalg.eigh(repeated(50_000, 50_000))',
      'svd of 20,000 × 20,000': 'await linalg.svd(repeated(20_000, 20_000))',
      'qr of 200,000 × 9,000': 'await linalg.qr(repeated(200_000, 9000))',
      'a summary of 100,000 features': 'await new IncrementalPCA().partialFit(repeated(3, 1e5))',
      "a model's covariance of side 100,000": 'oneAxis(1e5).covariance()',
      'restoring 20,000 × 100,000 plain numbers': 'oneAxis(1e5).inverseTransform(repeated(20_000, 1))',
      'a tensor larger than the wasm heap': 'oneAxis(1e5).inverseTransform(tf.ones([20_000, 1]))',
      'a Dense layer of 20,000 × 20,000':
        "(await load('tfjs-pca/layers')).denseLayer(new AffineMap({ shift: new Float64Array(20_000) }))",
    }),
  )('%s is refused before it is allocated', async (_, call) => {
    expect(await underCap(call)).toBe('TOO_LARGE');
  });

  test('a saved model that claims a huge size is refused', async () => {
    const body = 'fromJSON({ ...oneAxis(4).toJSON(), nFeatures: 2e9, nComponents: 2e9 })';
    expect(await underCap(body)).toMatch(/^(TOO_LARGE|INVALID_MODEL)$/);
  });

  test('plain rows that would take 800 MB as one tensor are fitted in blocks', async () => {
    const body = `
      const pca = await PCA.fit(repeated(3e6, 66), { nComponents: 2, precision: 'float32' });
      const small = await PCA.fit(repeated(3, 66), { nComponents: 2, ddof: 0 });
      return [pca.info.backend, pca.totalVariance / small.totalVariance];`;
    expect(await underCap(body)).toEqual(['wasm', expect.closeTo(1, 4)]);
  });

  test.each(['float32', 'float64'])('1,000 fits in %s leave the heap flat', async (precision) => {
    const body = `
      const x = tf.tensor2d(wave(200 * 16, 1), [200, 16]);
      const { signal } = new AbortController();
      const heapAfter = async (fits) => {
        for (let i = 0; i < fits; i++) {
          const pca = await PCA.fit(x, { precision: '${precision}', signal });
          tf.dispose(pca.transform(x));
          pca.dispose();
        }
        gc();
        gc();
        const { heapUsed, arrayBuffers } = process.memoryUsage();
        return heapUsed + arrayBuffers;
      };
      // Compiled code comes and goes by as much as the bound. A leak would show in every thousand.
      const heaps = [];
      for (let i = 0; i < 5; i++) heaps.push(await heapAfter(1000));
      return Math.min(...heaps.slice(1).map((heap, i) => heap - heaps[i]));`;
    // One model alone holds more than 2 kB.
    expect(await underCap(body)).toBeLessThan(1000 * 500);
  });
});
