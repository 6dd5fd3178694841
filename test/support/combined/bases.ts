// The matrices that traits are added to. Each fills an n × d array of zeros, row by row.
import type { Random } from './random.js';

export interface Grid {
  readonly data: Float64Array;
  readonly n: number;
  readonly d: number;
}

/** Gives the sizes that it drew, if any, for the case's description. */
type Base = (grid: Grid, random: Random) => string | void;

export function fill({ data, n, d }: Grid, entry: (i: number, j: number, value: number) => number) {
  for (let i = 0, at = 0; i < n; i++) {
    for (let j = 0; j < d; j++, at++) data[at] = entry(i, j, data[at]);
  }
}

const vectorOf = (length: number, entry: (i: number) => number) =>
  new Float64Array(length).map((_, i) => entry(i));

export const BASES: Record<string, Base> = {
  uniform: (grid, { next }) => fill(grid, next),

  gaussian: (grid, { normal }) => fill(grid, normal),

  'sparse 0/1'(grid, { next, pick }) {
    const density = pick([0.01, 0.05, 0.3]);
    fill(grid, () => +(next() < density));
    return `of density ${density}`;
  },

  'one-hot rows'({ data, n, d }, { next, pick }) {
    const [classes, skew] = [Math.min(d, pick([12, 60, d, d])), pick([1, 2])];
    for (let i = 0; i < n; i++) data[i * d + Math.floor(classes * next() ** skew)] = 1;
    return `of ${classes} classes`;
  },

  identity: (grid) => fill(grid, (i, j) => +(i === j)),

  // Equal terms in a row are the worst case for a float32 sum.
  'few values in long runs'({ data, n, d }, { below, pick }) {
    const levels = pick([2, 3, 5]);
    for (let j = 0; j < d; j++) {
      const ends = vectorOf(levels - 1, () => below(n)).sort();
      for (let i = 0, level = 0; i < n; i++) {
        while (level < ends.length && i > ends[level]) level++;
        data[i * d + j] = 0.1 + 0.3 * level;
      }
    }
    return `of ${levels} levels`;
  },

  'power law'(grid, { normal, pick }) {
    const exponent = pick([0.5, 1, 1, 2]);
    const spreads = vectorOf(grid.d, (j) => (j + 1) ** (-exponent / 2));
    fill(grid, (_, j) => normal() * spreads[j]);
    mixColumns(grid);
    return `of exponent ${exponent}`;
  },

  'smooth bumps'(grid, { next, mildToExtreme }) {
    const width = mildToExtreme(-2.7, -0.7);
    const [centres, heights] = [vectorOf(grid.n, next), vectorOf(grid.n, () => 0.5 + next())];
    fill(grid, (i, j) => heights[i] * Math.exp(-Math.min(60, ((j / grid.d - centres[i]) / width) ** 2)));
    return `of width ${width.toPrecision(2)}`;
  },

  'low rank'(grid, { next, normal, pick, mildToExtreme }) {
    const { n, d } = grid;
    const [rank, noise] = [pick([1, 3, 5, 12]), mildToExtreme(0, -7)];
    const [scores, axes] = [vectorOf(n * rank, normal), vectorOf(d * rank, normal)];
    fill(grid, (i, j) => {
      let value = noise * (2 * next() - 1);
      for (let c = 0; c < rank; c++) value += scores[i * rank + c] * axes[j * rank + c];
      return value;
    });
    return `${rank} with noise of ${noise.toPrecision(2)}`;
  },
};

/** Turns pairs of columns at doubling distances, an orthogonal map that spreads each column over the rest. */
function mixColumns({ data, n, d }: Grid) {
  for (let start = 0; start < n * d; start += d) {
    for (let distance = 1; distance < d; distance *= 2) {
      for (let j = 0; j + distance < d; j++) {
        if (j & distance) continue;
        const first = data[start + j];
        const second = data[start + j + distance];
        data[start + j] = 0.8 * first - 0.6 * second;
        data[start + j + distance] = 0.6 * first + 0.8 * second;
      }
    }
  }
}
