// Runs seeded cases of matrices that combine traits. A script uses it too, so it imports nothing from Vitest.
import { Tally } from '../tally.js';
import { drawFit, drawMatrix, type Drawn } from './cases.js';
import { fitAndJudge } from './judge.js';
import { type ModeName, MODES } from './modes.js';
import { type Reference, referenceFor } from './reference.js';

/** `'auto'` is given up on after this many cases for each that was to take float32. */
const MOST_TRIES = 5;

/** The outcome of each seed from `first` on. A refusal has no ratios, and an error is a ratio of Infinity. */
export async function* outcomes(name: ModeName, first = 0) {
  const mode = MODES[name];
  let matrix: Drawn | undefined;
  let reference: Promise<Reference> | undefined;
  for (let seed = first; ; seed++) {
    if (!matrix || seed % mode.casesPerMatrix === 0) {
      matrix = drawMatrix(mode, Math.floor(seed / mode.casesPerMatrix));
      reference = referenceFor(matrix, Math.max(...(matrix.allowed.counts ?? [Infinity])));
    }
    const { kind, options } = drawFit(mode, matrix, seed);
    const result = await reference!
      .then((truth) => fitAndJudge(matrix!, kind, options, truth))
      .catch((error) => ({ model: undefined, ratios: { [String(error)]: Infinity } }));
    const info = result?.model?.info;
    const { center, scale } = matrix.options;
    const fit = `${JSON.stringify({ ...options, center, scale })}${info ? ` ran ${JSON.stringify(info)}` : ''}`;
    const description = `${name} seed ${seed}: ${matrix.description}; as ${kind}, ${fit}`;
    yield { ratios: result?.ratios, precision: info?.precision, description };
  }
}

/** Runs `wanted` cases; under `'auto'`, as many as it takes for `wanted` of them to end in float32. */
export async function sweepCombined(name: ModeName, wanted: number, first = 0) {
  const [tally, start] = [new Tally(), performance.now()];
  const isAuto = MODES[name].precision === 'auto';
  let inFloat32 = 0;
  for await (const { ratios, precision, description } of outcomes(name, first)) {
    tally.add(ratios, precision ?? 'error', description);
    if (precision === 'float32') inFloat32++;
    if (isAuto ? inFloat32 >= wanted || tally.cases >= MOST_TRIES * wanted : tally.cases >= wanted) break;
  }
  const each = Math.round((performance.now() - start) / tally.cases);
  return { tally, inFloat32, summary: `${name}, ${each} ms a case: ${inFloat32} in float32 of ${tally}` };
}
