// Matrices given by a formula, and the promise as an expectation about them.
import type { PCAOptions } from 'tfjs-pca';
import { expect } from 'vitest';
import type { InputKind, Sample } from './combined/inputs.js';
import { fitAndJudge } from './combined/judge.js';
import { referenceFor } from './combined/reference.js';
import { gaussian, tabulate } from './planted.js';

type Storage = Float32ArrayConstructor | Float64ArrayConstructor;

export function sampleOf(
  [n, d]: readonly [number, number],
  entry: (i: number, j: number) => number,
  Storage: Storage = Float64Array,
  options: Sample['options'] = {},
): Sample {
  const data = new Storage(n * d);
  for (let i = 0; i < n; i++) for (let j = 0; j < d; j++) data[i * d + j] = entry(i, j);
  return { data, shape: [n, d], options };
}

/** A product of two Gaussian factors, plus Gaussian noise of this size. */
export function lowRank([n, d]: readonly [number, number], rank: number, noise: number, Storage?: Storage) {
  const next = gaussian(rank);
  const [scores, axes] = [tabulate(n * rank, next), tabulate(d * rank, next)];
  const entry = (i: number, j: number) => {
    let value = noise * next();
    for (let c = 0; c < rank; c++) value += scores[i * rank + c] * axes[j * rank + c];
    return value;
  };
  return sampleOf([n, d], entry, Storage);
}

/** Holds a fit to the whole promise, against float64. Gives the model, or nothing if explicit float32 refused. */
export async function expectRightFit(sample: Sample, options: PCAOptions, kind: InputKind = 'flat') {
  const { nComponents } = options;
  const reference = await referenceFor(
    sample,
    Number.isInteger(nComponents) ? Number(nComponents) : Infinity,
  );
  const result = await fitAndJudge(sample, kind, options, reference);
  const broken = Object.entries(result?.ratios ?? {}).filter(([, ratio]) => !(ratio <= 1));
  const fit = `${JSON.stringify(options)} as ${kind} ran ${JSON.stringify(result?.model.info)}`;
  expect(broken, `errors over their bounds, where ${fit}`).toEqual([]);
  return result?.model;
}
