// Plot's dot mark, for any number of rows.
import * as Plot from '@observablehq/plot';
import { clamp } from './interval.js';
import { isInFrame } from './layout.js';
import { redraw } from './redraw.js';
import { type Crowd, thin } from './thinning.js';

export interface DotsOptions extends Pick<
  Plot.DotOptions,
  'x' | 'y' | 'fy' | 'fill' | 'symbol' | 'className'
> {
  /** A row's tooltip. */
  readonly title: (row: number) => string;
  /** See {@link Crowd.layer}. */
  readonly layer?: (row: number) => number;
  /** The most elements to make. */
  readonly budget: number;
  readonly r: number;
}

/** Beyond this many dots, a group that came last would cover the others. */
const MAX_IN_ORDER = 1000;

const OPACITY = 0.75;

/** Smaller dots for a fuller frame. */
export function radiusFor(count: number, area: number): number {
  return Math.round(10 * clamp(0.17 * Math.sqrt(area / count), [1.8, 3.5])) / 10;
}

export function dots(
  rows: readonly number[],
  { title, layer, budget, ...options }: DotsOptions,
): Plot.Markish {
  const render = redraw(({ index, values, dimensions }) => {
    const [x, y] = [values.x!, values.y!] as number[][];
    const inSight = index.filter((dot) => isInFrame(x[dot], y[dot], dimensions));
    const crowd: Crowd = { x, y, layer: (dot) => layer?.(rows[dot]) ?? 0 };
    const { counts, cell } = thin(inSight, crowd, budget);
    const drawn = { x: [], y: [], r: [], fillOpacity: [], stroke: [], title: [] } as Record<
      string,
      unknown[]
    >;
    for (const [dot, count] of counts) {
      drawn.x[dot] = hundredths(x[dot]);
      drawn.y[dot] = hundredths(y[dot]);
      if (count === 1) drawn.title[dot] = title(rows[dot]);
      // One dot covers as much, and as densely, as those that it stands for.
      else drawn.fillOpacity[dot] = hundredths(1 - (1 - OPACITY) ** count);
      // A few dots above a crowd need an outline to be seen.
      const isRaised = cell > 0 && crowd.layer(dot) > 0;
      if (isRaised) drawn.stroke[dot] = 'currentColor';
      drawn.r[dot] = count > 1 || isRaised ? hundredths(Math.max(options.r, 0.7 * cell)) : options.r;
    }
    return { ...drawn, index: [...counts.keys()] };
  });
  const mark = { ...options, fillOpacity: OPACITY, render };
  return Plot.dot(rows, rows.length > MAX_IN_ORDER ? Plot.shuffle({ ...mark, seed: 1 }) : mark);
}

/** Seventeen digits would double the size of a file. */
const hundredths = (value: number) => Math.round(100 * value) / 100;
