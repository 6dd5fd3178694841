/** Variances this close, relatively, are equal as far as a fit can tell. */
const TIE = 1e-5;

/**
 * The number of components with the most evidence under probabilistic PCA, by Laplace's approximation (Minka,
 * "Automatic choice of dimensionality for PCA", equation 30). The sums over pairs are carried from each count to
 * the next, so the cost is quadratic.
 */
export function minkaDimension(variances: Float64Array, nullCount: number, samples: number): number {
  const d = variances.length;
  // Noise of variance 0 has unbounded evidence.
  if (nullCount > 0) return Math.max(1, d - nullCount);

  const values = variances.map((value) => value / variances[0]);
  const tails = new Float64Array(d + 1);
  for (let i = d - 1; i >= 0; i--) tails[i] = tails[i + 1] + values[i];
  const logGammaOfHalf = [NaN, Math.log(Math.PI) / 2, 0];
  for (let i = 3; i <= d; i++) logGammaOfHalf[i] = logGammaOfHalf[i - 2] + Math.log(i / 2 - 1);
  // The approximation fails for a tied pair, which leaves a rotation undetermined. Such a pair adds no term.
  const differ = (i: number, j: number) => values[i] - values[j] > TIE * values[i];

  let best = { count: 1, evidence: -Infinity };
  let logPrior = 0;
  let logVariances = 0;
  let logPairs = 0;
  for (let count = 1; count < d; count++) {
    const last = count - 1;
    logPrior += logGammaOfHalf[d - last] - ((d - last) / 2) * Math.log(Math.PI) - Math.LN2;
    logVariances += Math.log(values[last]);
    for (let j = count; j < d; j++) if (differ(last, j)) logPairs += Math.log(values[last] - values[j]);
    for (let i = 0; i < last; i++)
      if (differ(i, last)) logPairs += Math.log(1 / values[last] - 1 / values[i]);
    if (!differ(last, count)) continue;

    const noise = tails[count] / (d - count);
    let logNoisePairs = 0;
    for (let i = 0; i < count; i++) logNoisePairs += (d - count) * Math.log(1 / noise - 1 / values[i]);
    const freedom = d * count - (count * (count + 1)) / 2;
    const evidence =
      logPrior -
      (samples / 2) * (logVariances + (d - count) * Math.log(noise)) +
      ((freedom + count) / 2) * Math.log((2 * Math.PI) / samples) -
      (logPairs + logNoisePairs) / 2;
    if (evidence > best.evidence) best = { count, evidence };
  }
  return best.count;
}
