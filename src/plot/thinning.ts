// Keeps a crowd of dots to a number that a page can hold, by letting one dot stand for those beneath it.

export interface Thinned {
  /** The dots to draw, in order, each with the number that it stands for. */
  readonly counts: Map<number, number>;
  /** The side of the grid's cells, in pixels, or 0 if every dot is kept. */
  readonly cell: number;
}

export interface Crowd {
  /** Positions in pixels. */
  readonly x: ArrayLike<number>;
  readonly y: ArrayLike<number>;
  /** A whole number of 0 or more. Only dots of one layer stand for each other, and higher layers are drawn last. */
  readonly layer: (dot: number) => number;
}

const FINEST_CELL = 1.5;
const GROWTH = 1.25;

/** More than any frame has along a side, so that a cell's place and layer make one exact number. */
const SIDE = 2 ** 20;

/** The first dot in each cell of the finest grid that leaves at most `budget`. A dot on its own therefore always stays. */
export function thin(dots: readonly number[], crowd: Crowd, budget: number): Thinned {
  if (dots.length <= budget) return { counts: new Map(dots.map((dot) => [dot, 1])), cell: 0 };
  for (let cell = FINEST_CELL; ; cell *= GROWTH) {
    const firsts = firstInEachCell(dots, crowd, cell, budget);
    if (!firsts) continue;
    firsts.sort(([a], [b]) => crowd.layer(a) - crowd.layer(b));
    return { counts: new Map(firsts), cell };
  }
}

function firstInEachCell(dots: readonly number[], { x, y, layer }: Crowd, cell: number, budget: number) {
  const cells = new Map<number, [first: number, count: number]>();
  for (const dot of dots) {
    const key = (layer(dot) * SIDE + Math.floor(x[dot] / cell)) * SIDE + Math.floor(y[dot] / cell);
    const entry = cells.get(key);
    if (entry) entry[1]++;
    else if (cells.set(key, [dot, 1]).size > budget) return undefined;
  }
  return [...cells.values()];
}
