/** Which components a fit is after. */
export interface Goal {
  /** How many, when that is known before the variances are. */
  readonly count?: number;
  /** The share of the variance to exceed, when that decides. */
  readonly share?: number;
  /** Components from here on are null whatever the data: centring uses up one row. */
  readonly maxRank: number;
  /** How many are wanted, given the leading shares of the variance, or nothing if those are too few to tell. */
  countFrom(shares: Float64Array): number | undefined;
}

/** `wanted` is a count, or a share below 1. */
export function goalFor(wanted: number, most: number, maxRank: number): Goal {
  if (wanted >= 1) return { count: wanted, maxRank, countFrom: () => wanted };
  return {
    share: wanted,
    maxRank,
    countFrom: (shares) => countExceeding(shares, wanted) ?? (shares.length >= most ? most : undefined),
  };
}

/** The fewest leading shares whose sum exceeds `share`, if any do. */
export function countExceeding(shares: ArrayLike<number>, share: number): number | undefined {
  for (let i = 0, total = 0; i < shares.length; i++) {
    total += shares[i];
    if (total > share) return i + 1;
  }
  return undefined;
}
