// What real data has on top of its base. Sizes run from those that float32 can bear to those far beyond it.
import { fill, type Grid } from './bases.js';
import type { Random } from './random.js';

export interface Draft extends Grid {
  /** The root mean square of the base's entries. */
  readonly unit: number;
  readonly isFloat32: boolean;
  weights?: Float64Array;
}

/** Changes the draft, and says what it did. */
type Trait = (draft: Draft, random: Random) => string;

const figure = (value: number) => Number(value.toPrecision(2));

/** The spread that a trait adds, over that of the base. */
const strength = ({ mildToExtreme }: Random) => mildToExtreme(-1, 4.5);

/** In the order in which they are applied. */
export const TRAITS: Record<string, Trait> = {
  groups(draft, random) {
    const [count, height] = [random.pick([2, 2, 3, 7]), figure(draft.unit * strength(random))];
    const isSorted = random.chance(0.6);
    const centres = Float64Array.from({ length: count * draft.d }, () => height * random.normal());
    const groups = Int32Array.from({ length: draft.n }, () => random.below(count));
    if (isSorted) groups.sort();
    fill(draft, (i, j, value) => value + centres[groups[i] * draft.d + j]);
    return `${count} ${isSorted ? 'sorted' : 'shuffled'} groups ${height} apart`;
  },

  step(draft, random) {
    const [first, height] = [1 + random.below(draft.n - 1), figure(2 * draft.unit * strength(random))];
    fill(draft, (i, _, value) => (i >= first ? value + height : value));
    return `a step of ${height} at row ${first}`;
  },

  duplicates(draft, { pick }) {
    const { data, d } = draft;
    const kept = Math.ceil(d * pick([0.25, 0.5, 0.9, 0.99]));
    fill(draft, (i, j) => data[i * d + (j % kept)]);
    return `columns repeated from ${kept} on`;
  },

  mean(draft, { chance, next, mildToExtreme }) {
    const factor = chance(0.5) ? 0.3 + 3 * next() : mildToExtreme(1, draft.isFloat32 ? 5 : 9);
    const size = figure(draft.unit * factor);
    fill(draft, (_, j, value) => value + size * (1 + (j % 3) / 2));
    return `a mean of ${size}`;
  },

  timestamps({ data, n, d, unit, isFloat32 }, random) {
    const column = random.pick([0, random.below(d)]);
    const tick = random.chance(0.2) ? 1000 : figure((3 * unit * Math.sqrt(d) * strength(random)) / n);
    // The column must span many of its own roundings, or it would be constant.
    const start = figure(Math.min(random.pick([1.7e9, 1.7e12]), tick * n * (isFloat32 ? 2e4 : 1e11)));
    for (let i = 0; i < n; i++) data[i * d + column] = start + tick * i;
    return `column ${column} is ${start} + ${tick}·i`;
  },

  sentinels({ data, n, d, unit }, random) {
    const rows = Array.from({ length: random.pick([1, 1, 3]) }, () => random.pick([0, random.below(n)]));
    const value = random.chance(0.2) ? -9999 : -figure(unit * Math.sqrt(n) * strength(random));
    for (const row of rows) data.fill(value, row * d, (row + 1) * d);
    return `${value} in rows ${rows.join(' and ')}`;
  },

  weights(draft, { below, chance, next, pick, mildToExtreme }) {
    const [count, heavy, zeros] = [pick([1, 2, 5]), figure(mildToExtreme(1, 6)), pick([0, 0.05, 0.3])];
    const isWhole = chance(0.5);
    const weights = Float64Array.from({ length: draft.n }, () =>
      chance(zeros) ? 0 : isWhole ? 1 : 0.5 + next(),
    );
    for (let i = 0; i < count; i++) weights[below(draft.n)] = heavy;
    draft.weights = weights;
    return `${count} weights of ${heavy} and a share of ${zeros} at 0`;
  },
};
