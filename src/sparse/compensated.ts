/**
 * Adds a term to the sum `totals[at]`, and what that rounds away to `totals[at + 1]` (Knuth's two-sum). Sparse data has
 * long runs of equal terms, whose roundings would otherwise all add up.
 */
export function addCompensated(totals: Float64Array, at: number, term: number): void {
  const before = totals[at];
  const after = before + term;
  const added = after - before;
  totals[at] = after;
  totals[at + 1] += before - (after - added) + (term - added);
}

export function compensatedSum(totals: Float64Array, at: number): number {
  return totals[at] + totals[at + 1];
}
