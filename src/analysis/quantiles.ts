import jStat from 'jstat';

/** Past this many degrees of freedom jStat slows and loses digits, while the limiting forms below err by about 1e-6 at most. */
const MANY_DEGREES = 1e7;

export function chiSquareQuantile(share: number, freedom: number): number {
  if (freedom < MANY_DEGREES) return jStat.chisquare.inv(share, freedom);
  // The cube root of χ² is nearly normal (Wilson and Hilferty, 1931).
  const variance = 2 / (9 * freedom);
  return freedom * jStat.normal.inv(share, 1 - variance, Math.sqrt(variance)) ** 3;
}

export function fQuantile(share: number, numerator: number, denominator: number): number {
  return denominator < 10 * MANY_DEGREES
    ? jStat.centralF.inv(share, numerator, denominator)
    : chiSquareQuantile(share, numerator) / numerator;
}

/** Interpolates between neighbours, as NumPy and R do by default. Sorts the values in place. */
export function sampleQuantile(share: number, values: Float64Array): number {
  values.sort();
  const place = share * (values.length - 1);
  const [below, above] = [values[Math.floor(place)], values[Math.ceil(place)]];
  return below + (place % 1) * (above - below);
}
