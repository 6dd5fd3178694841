import { uniform } from '../planted.js';

export type Random = ReturnType<typeof randomFor>;

/** The seeded draws that a case is made from. Each `purpose` gives a separate sequence. */
export function randomFor(seed: number, purpose: number) {
  // Neighbouring seeds start a xorshift in related states, so each is scrambled first.
  const mixed = Math.imul(seed + 1, 0x9e3779b1) ^ Math.imul(purpose + 1, 0x85ebca6b);
  const next = uniform(Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 1);
  const below = (limit: number) => Math.floor(next() * limit);
  return {
    next,
    below,
    normal: () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next()),
    chance: (probability: number) => next() < probability,
    pick: <T>(choices: readonly T[]) => choices[below(choices.length)],
    /** Between 10^low and 10^high, most often near the first: half fall in the first quarter of the decades. */
    mildToExtreme: (low: number, high: number) => 10 ** (low + (high - low) * next() ** 2),
  };
}
