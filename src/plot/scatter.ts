// What a scores plot and a biplot share: the dots, their colours and ellipses, and the axes.
import * as Plot from '@observablehq/plot';
import * as rule from '../data/options.js';
import { type Coloring, coloringOf, type ColorOption } from './coloring.js';
import { dots, radiusFor } from './dots.js';
import { confidenceEllipse } from './ellipse.js';
import { clamp, extentOf, type Interval, resized, spanOf } from './interval.js';
import { type Layout, layoutOf, widthOf } from './layout.js';
import { type Banner, unlessReplaced } from './legend.js';
import { componentTitle, type Model } from './model.js';
import type { Pair, Points } from './scores.js';
import { formatNumber } from './text.js';
import { ACCENT } from './theme.js';

export interface ScatterOptions extends Omit<Plot.PlotOptions, 'color'> {
  /** The components along x and y, counted from 0. Default `[0, 1]`: PC1 and PC2. */
  components?: Pair;
  /** A label or a number for each row, or the name of a field. Labels get a colour each, and numbers a ramp. */
  color?: ColorOption;
  /** Draws, for each group, the ellipse in which a new row falls with this probability. `true` means 0.95. */
  ellipses?: boolean | number;
}

export const SCATTER_RULES = {
  components: {
    expected: 'an array of two different components, counted from 0',
    accepts: (value: unknown) => Array.isArray(value) && value.length === 2 && value[0] !== value[1],
  },
  ellipses: rule.either(rule.boolean, rule.fraction),
};

export const FIRST_TWO: Pair = [0, 1];

export interface Scatter {
  readonly layout: Layout;
  /** What the dots and ellipses span along x and y. */
  readonly extents: readonly Interval[];
  /** Plot's options for these domains of x and y. */
  ours(domains: readonly Interval[]): Plot.PlotOptions;
  /** The user's options for Plot. */
  readonly theirs: Plot.PlotOptions;
}

export const INSET = 10;

const MAX_DOTS = 6000;

/** A group with at most this share of the rows is drawn above the crowd, and never merged into it. */
const RARE = 0.01;

/** The frame grows to this many times the dots' span for an ellipse, which can be vast for a group of three. */
const MAX_GROWTH = 2;

export function scatterOf(
  model: Model,
  data: unknown,
  points: Points,
  options: ScatterOptions,
  note?: Banner,
): Scatter {
  const { components = FIRST_TWO, color, ellipses = false, ...rest } = options;
  const coloring = coloringOf(color, data, points.x.length);
  const theirs = { ...rest, color: coloring.scale };
  const layout = layoutOf(theirs, {
    frameHeight: clamp(0.6 * widthOf(rest), [220, 640]),
    marginTop: 26,
    marginRight: 16,
    marginBottom: 36,
    marginLeft: 46,
    banners: [unlessReplaced(coloring.legend, theirs), note],
  });

  const groups = rowsByGroup(points.rows, coloring);
  const confidence = ellipses === true ? 0.95 : ellipses;
  const outlines = [...groups].flatMap(([label, rows]) =>
    confidence ? confidenceEllipse({ ...points, rows }, confidence).map((at) => ({ at, label })) : [],
  );
  const extents = [points.x, points.y].map((values, axis) => {
    const ofDots = extentOf(points.rows.map((row) => values[row]));
    const limits = resized(ofDots, MAX_GROWTH * spanOf(ofDots));
    return extentOf(
      ofDots,
      outlines.map(({ at }) => clamp(at[axis], limits)),
    );
  });

  const marks = [
    Plot.ruleX([0], { strokeOpacity: 0.3, clip: true }),
    Plot.ruleY([0], { strokeOpacity: 0.3, clip: true }),
    coloredDots(points, coloring, groups, layout),
    Plot.line(outlines, {
      className: 'ellipses',
      x: ({ at }) => at[0],
      y: ({ at }) => at[1],
      stroke: coloring.groups ? { value: 'label', scale: 'color' } : 'currentColor',
      clip: true,
    }),
  ];
  const axis = (index: number, domain: Interval, pixels: number): Plot.ScaleOptions => ({
    label: componentTitle(model, components[index]),
    domain,
    ticks: Math.max(3, pixels / 70),
    tickFormat: isExtreme(domain) ? formatNumber : undefined,
  });
  return {
    layout,
    extents,
    theirs,
    ours: ([x, y]) => ({
      grid: true,
      inset: INSET,
      x: axis(0, x, layout.frameWidth),
      y: axis(1, y, layout.frameHeight),
      marks,
    }),
  };
}

/** Whether Plot would write ticks with more digits than the margin holds. */
function isExtreme(domain: Interval): boolean {
  return spanOf(domain) < 0.01 || spanOf(domain) > 1e4;
}

/** Without labels, all the rows are one group. */
function rowsByGroup(rows: readonly number[], { values, groups }: Coloring): Map<unknown, readonly number[]> {
  if (!groups) return new Map([[undefined, rows]]);
  const members = new Map([...groups.keys()].map((label) => [label, [] as number[]]));
  for (const row of rows) members.get(values![row])?.push(row);
  return members;
}

function coloredDots(
  { x, y, rows }: Points,
  { values, groups }: Coloring,
  members: Map<unknown, readonly number[]>,
  { frameWidth, frameHeight }: Layout,
): Plot.Markish {
  const layers = new Uint16Array(x.length);
  [...members.values()]
    .filter((group) => group.length <= RARE * rows.length)
    .sort((a, b) => b.length - a.length)
    .forEach((group, index) => group.forEach((row) => (layers[row] = index + 1)));
  const hasSymbols = new Set(groups?.values()).size > 1;
  return dots(rows, {
    className: 'scores',
    x: (row) => x[row],
    y: (row) => y[row],
    r: radiusFor(rows.length, frameWidth * frameHeight) * (hasSymbols ? 1.3 : 1),
    fill: values ? { value: (row: number) => values[row], scale: 'color' } : ACCENT,
    symbol: hasSymbols ? (row: number) => groups!.get(values![row]) ?? 'circle' : undefined,
    title: (row) => `Row ${row}${values?.[row] === undefined ? '' : `: ${values[row]}`}`,
    layer: (row) => layers[row],
    budget: MAX_DOTS,
  });
}
