// What the two uses of sparse data cost, in milliseconds: forming G, and multiplying by it through the entries.
import { LANES } from '../dense/kernels/layout.js';
import type { Profile } from '../engine/profile.js';
import type { Sides } from '../sources/blocks.js';
import type { Sparsity } from '../sources/source.js';
import { PAIR_COST } from '../sparse/gram.js';

/** Measured: an entry costs a vector as much as this many flops of a dense product, and a row as much as this many entries. */
const ENTRY = { flops: 12, perRow: 4 };

/** G is formed only if it has at most this many times the numbers that a fit holds anyway, or is as small as 8 MiB. */
const GRAM_ROOM = { times: 4, least: 2 ** 20 };

export function sparseGramCost(
  { flopsPerMs }: Profile,
  { shortSide, longSide, count }: Sides & { count: number },
  { entries, pairs }: Sparsity,
): number {
  const room = Math.max(GRAM_ROOM.least, GRAM_ROOM.times * (entries + count * (shortSide + longSide)));
  if (shortSide ** 2 > room) return Infinity;
  return Math.min(PAIR_COST * (pairs + 3 * entries), longSide * shortSide ** 2) / flopsPerMs;
}

export function sparseProductCost(
  { flopsPerMs, elementsPerMs }: Profile,
  { shortSide, longSide }: Sides,
  { entries }: Sparsity,
  width: number,
): number {
  const lanes = LANES * Math.ceil(width / LANES);
  return (
    lanes *
    ((ENTRY.flops * (entries + ENTRY.perRow * longSide)) / flopsPerMs + (8 * shortSide) / elementsPerMs)
  );
}
