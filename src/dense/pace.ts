/** About a millisecond of plain loops. */
const ENTRIES_PER_YIELD = 1 << 19;

let entriesSinceYield = 0;

/**
 * Counts matrix entries just visited and says whether it is time to yield. Small problems thus hardly ever
 * yield. The count is shared, which can move a yield but never changes a result.
 */
export function shouldYield(entries: number): boolean {
  entriesSinceYield += entries;
  if (entriesSinceYield < ENTRIES_PER_YIELD) return false;
  entriesSinceYield = 0;
  return true;
}
