// Plot's dot mark, for any number of rows.
import * as Plot from '@observablehq/plot';
import { clamp } from './interval.js';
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

/** Smaller dots for a fuller frame. */
export function radiusFor(count: number, area: number): number {
  return Math.round(10 * clamp(0.12 * Math.sqrt(area / count), [1.5, 3.5])) / 10;
}

export function dots(
  rows: readonly number[],
  { title, layer, budget, ...options }: DotsOptions,
): Plot.Markish {
  const opacity = rows.length > budget ? 0.5 : 0.8;

  const render = redraw(({ index, values, dimensions }) => {
    const [x, y] = [values.x!, values.y!] as number[][];
    const inSight = index.filter((dot) => isInFrame(x[dot], y[dot], dimensions));
    const crowd: Crowd = { x, y, layer: (dot) => layer?.(rows[dot]) ?? 0 };
    const { counts, cell } = thin(inSight, crowd, budget);
    const drawn = { x: [] as number[], y: [] as number[], r: [] as number[] };
    const [fillOpacity, titles] = [[] as number[], [] as string[]];
    for (const [dot, count] of counts) {
      drawn.x[dot] = hundredths(x[dot]);
      drawn.y[dot] = hundredths(y[dot]);
      // One dot covers as much, and as densely, as those that it stands for.
      drawn.r[dot] = hundredths(count > 1 ? Math.max(options.r, 0.7 * cell) : options.r);
      if (count > 1) fillOpacity[dot] = hundredths(1 - (1 - opacity) ** Math.sqrt(count));
      else titles[dot] = title(rows[dot]);
    }
    return { index: [...counts.keys()], ...drawn, fillOpacity, title: titles };
  });
  const mark = { ...options, fillOpacity: opacity, render };
  return Plot.dot(rows, rows.length > MAX_IN_ORDER ? Plot.shuffle({ ...mark, seed: 1 }) : mark);
}

function isInFrame(x: number, y: number, frame: Plot.Dimensions): boolean {
  const { width, height, marginTop, marginRight, marginBottom, marginLeft } = frame;
  // The pixel of slack is for rounding, where a dot lies on the edge.
  return (
    x > marginLeft - 1 && x < width - marginRight + 1 && y > marginTop - 1 && y < height - marginBottom + 1
  );
}

/** Seventeen digits would double the size of a file. */
const hundredths = (value: number) => Math.round(100 * value) / 100;
