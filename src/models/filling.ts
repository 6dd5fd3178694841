// What a PCA model puts in a missing cell.
import { deviationsOf, known, type Parameters } from '../fit/parameters.js';
import type { Filling } from '../missing/filler.js';
import { weightsFor } from '../missing/posterior.js';

/** A model without noise is given this share of its smallest variance, which leaves the cells exact to rounding. */
const LEAST_NOISE = 1e-16;

export function fillingOf(model: Parameters): Filling {
  const { observedMean, mean, scale, components } = model;
  if (observedMean) return { mean: observedMean };
  const { rows: k, columns: d } = components;
  const deviations = deviationsOf(model);
  const [largest] = deviations;
  if (largest === 0) return { mean };
  const shares = deviations.map((deviation) => (deviation / largest) ** 2);
  // With every component, the last can play the noise: the covariance is the same.
  const outside =
    k < d ? known(model.residualVariance, 'totalVariance') / (d - k) / largest ** 2 : shares[k - 1];
  const noise = Math.max(outside, LEAST_NOISE * Math.min(...shares.filter((share) => share > 0)));
  const lengths = shares.map((share) => Math.sqrt(Math.max(0, share - noise)));
  const units = mean.map((_, j) => largest * (scale?.[j] ?? 1));
  return { mean, latent: { weights: weightsFor(components, lengths), noise, units } };
}
