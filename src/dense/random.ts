import type { Matrix } from './matrix.js';
import { vectorOf } from './vector.js';

/** A stream of numbers spread evenly over (−1, 1). */
export type Random = () => number;

/** A Weyl sequence through an integer hash, so that every seed is as good as any other, 0 included. */
export function seededRandom(seed: number): Random {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) + 0.5) / 2 ** 31;
  };
}

export function randomMatrix(rows: number, columns: number, random: Random): Matrix {
  return { rows, columns, data: vectorOf(rows * columns, random) };
}
