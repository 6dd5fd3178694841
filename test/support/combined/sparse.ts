// The combined sweep's matrices, thinned out and fitted as CSR or CSC.
import { PCA, type PCAOptions } from 'tfjs-pca';
import { fitByLanczos } from '../planned.js';
import { Tally } from '../tally.js';
import { drawFit, drawMatrix } from './cases.js';
import { fitAndJudge } from './judge.js';
import type { Mode } from './modes.js';
import { randomFor } from './random.js';
import { referenceFor } from './reference.js';

const MODE: Mode = {
  precision: 'auto',
  casesPerMatrix: 4,
  shapes: [
    { sides: [5, 2053] },
    { sides: [24, 90] },
    { sides: [48, 64] },
    { sides: [67, 1031] },
    { sides: [200, 330], counts: [1, 2, 5, 12, 20] },
    { sides: [301, 420], counts: [3, 10, 17, 40] },
  ],
};

/** A few columns keep all their entries, so that a large mean or a timestamp survives. */
function drawSparse(seed: number) {
  const matrix = drawMatrix(MODE, seed);
  const { chance, pick } = randomFor(seed, 2);
  const [density, d] = [pick([0.01, 0.05, 0.05, 0.5, 0.97, 1]), matrix.shape[1]];
  const isFull = Array.from({ length: d }, (_, j) => chance(j === 0 ? 0.7 : 1 / d));
  const data = matrix.data.map((value, at) => (isFull[at % d] || chance(density) ? value : 0));
  return { ...matrix, data, description: `${matrix.description}; ${density} kept` };
}

/** Judges so many cases, from the seed `first` on, by the float64 fit of the dense matrix. */
export async function sweepSparse(cases: number, first = 0) {
  const tally = new Tally();
  for (let start = first; start < first + cases; start += MODE.casesPerMatrix) {
    const matrix = drawSparse(Math.floor(start / MODE.casesPerMatrix));
    const reference = await referenceFor(matrix, Math.max(...(matrix.allowed.counts ?? [Infinity])));
    for (let seed = start; seed < start + MODE.casesPerMatrix; seed++) {
      const { chance, pick } = randomFor(seed, 3);
      const kind = pick(['csr', 'csc'] as const);
      const options: PCAOptions = drawFit(MODE, matrix, seed).options;
      // The plan keeps Lanczos's method for larger matrices than can be judged quickly.
      const isLanczos = !!matrix.allowed.counts && chance(0.7);
      const result = await fitAndJudge(
        matrix,
        kind,
        options,
        reference,
        isLanczos ? fitByLanczos : PCA.fit,
      ).catch((error) => ({ ratios: { [String(error)]: Infinity } }));
      const { center, scale } = matrix.options;
      const fit = JSON.stringify({ ...options, center, scale, isLanczos });
      tally.add(result?.ratios, 'float64', `sparse seed ${seed}: ${matrix.description}; as ${kind}, ${fit}`);
    }
  }
  return tally;
}
