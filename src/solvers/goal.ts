import { sum } from '../dense/vector.js';

/** Which components a fit is after: a count, or the fewest that exceed a share of the variance. */
export interface Goal {
  readonly count?: number;
  readonly share?: number;
  /** How many there are in all. */
  readonly most: number;
}

/** How many components meet the goal, given the leading shares, or nothing if those are too few to tell. */
export function countFor({ count, share = 1, most }: Goal, shares: Float64Array): number | undefined {
  if (count !== undefined) return count;
  if (shares.length < most) return countExceeding(shares, share);
  // Their own sum is the better total, since it has the same rounding.
  return Math.min(most, countExceeding(shares, share * sum(shares)) ?? most);
}

/** The fewest leading shares whose sum exceeds `share`, if any do. */
export function countExceeding(shares: ArrayLike<number>, share: number): number | undefined {
  for (let i = 0, total = 0; i < shares.length; i++) {
    total += shares[i];
    if (total > share) return i + 1;
  }
  return undefined;
}

/** How many components to try next. None holds more than the last one found, and they are likely to hold half of that. */
export function nextCount({ share = 1, most }: Goal, shares: Float64Array): number {
  const missing = (share - sum(shares)) / Math.max(shares[shares.length - 1], Number.MIN_VALUE);
  return Math.min(most, shares.length + Math.max(1, Math.ceil(2 * missing)));
}
