// Spectra that a narrow block could misread. A diagonal matrix has any spectrum, and large sparse data gets Lanczos's method.
import * as fc from 'fast-check';
import { PCA } from 'tfjs-pca';
import { expect, inject, test } from 'vitest';
import { expectClose } from '../support/expectations.js';
import { tabulate } from '../support/planted.js';

const SIZE = 1500;

/** A run of so many nearly equal values, and the factor down to the next run. */
const cluster = fc.record({
  length: fc.constantFrom(1, 1, 2, 7, 8, 9, 12, 17, 30),
  spread: fc.constantFrom(0, 1e-12, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3),
  fall: fc.constantFrom(0.999, 0.99, 0.9, 0.5, 1e-3),
});

function spectrumOf(clusters, tail: number) {
  const values: number[] = [];
  for (const { length, spread, fall } of clusters) {
    const top = (values.at(-1) ?? 1) * fall;
    values.push(...tabulate(length, (i) => top * (1 - (spread * i) / length)));
  }
  const top = 0.8 * values.at(-1)!;
  return [
    ...values,
    ...tabulate(SIZE - values.length, (i) => (tail === Infinity ? 0 : top / (i + 1) ** tail)),
  ];
}

test('no variance of a cluster is missed', { timeout: 3_000_000 }, async () => {
  const property = fc.property(
    fc.array(cluster, { minLength: 1, maxLength: 4 }),
    fc.constantFrom(0, 0.2, 1, Infinity),
    fc.integer({ min: 1, max: 40 }),
    fc.nat(1000),
    async (clusters, tail, nComponents, seed) => {
      const variances = spectrumOf(clusters, tail);
      const x = {
        data: variances.map((value) => Math.sqrt(value * SIZE)),
        indices: tabulate(SIZE, (i) => i),
        indptr: tabulate(SIZE + 1, (i) => i),
        shape: [SIZE, SIZE],
      };
      const pca = await PCA.fit(x, { nComponents, center: false, ddof: 0, seed });
      expect(pca.info.solver).toBe('qr');
      expectClose(pca.explainedVariance, variances.slice(0, nComponents), 1e-12 * variances[0], 1e-4);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: inject('sweepCases') ?? 40, endOnFailure: true });
});
