// What a scores plot and a biplot share: the dots, their colours and ellipses, and the axes.
import * as Plot from '@observablehq/plot';
import * as rule from '../data/options.js';
import { type Coloring, coloringOf, type ColorOption } from './coloring.js';
import { dots, radiusFor } from './dots.js';
import { confidenceEllipse } from './ellipse.js';
import { clamp, extentOf, type Interval, resized, spanOf } from './interval.js';
import { type Layout, layoutOf } from './layout.js';
import { type Banner, unlessReplaced } from './legend.js';
import { componentTitle, type Model } from './model.js';
import type { Pair, Points } from './scores.js';
import { formatNumber } from './text.js';
import { ACCENT, BACKGROUND, CENTERED_TITLE } from './theme.js';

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

/** A group with at most this share of the rows could be lost in a crowd. */
const RARE = 0.01;

/** The rows of rare groups that may have dots of their own, out of `MAX_DOTS`. */
const MAX_RAISED = 1000;

/** The frame grows to this many times the dots' span for an ellipse, which can be vast for a group of three. */
const MAX_GROWTH = 2;

export function scatterOf(
  model: Model,
  data: unknown,
  points: Points,
  options: ScatterOptions,
  { frameHeight, note }: { frameHeight: number; note?: Banner },
): Scatter {
  const { components = FIRST_TWO, color, ellipses = false, ...rest } = options;
  const coloring = coloringOf(color, data, points.x.length);
  const theirs = { ...rest, color: coloring.scale };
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

  const layout = layoutOf(theirs, {
    frameHeight,
    marginTop: 8,
    marginRight: 16,
    marginBottom: 38,
    marginLeft: hasLongTicks(extents[1]) ? 72 : 50,
    banners: [unlessReplaced(coloring.legend, theirs), note],
  });
  const marks = [
    Plot.ruleX([0], { strokeOpacity: 0.3, clip: true }),
    Plot.ruleY([0], { strokeOpacity: 0.3, clip: true }),
    coloredDots(points, coloring, groups, layout),
    outlines.length > 0 ? ellipseMarks(outlines, coloring) : null,
  ];
  const axis = (index: number, domain: Interval, pixels: number): Plot.ScaleOptions => ({
    ...CENTERED_TITLE,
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

/** Each has a pale edge, or it would vanish among dots of its own colour. */
function ellipseMarks(outlines: { at: Pair; label: unknown }[], { groups }: Coloring): Plot.Markish {
  const path: Plot.LineOptions = { x: ({ at }) => at[0], y: ({ at }) => at[1], z: 'label', clip: true };
  const stroke = groups ? { value: 'label', scale: 'color' as const } : 'currentColor';
  return [
    Plot.line(outlines, { ...path, stroke: BACKGROUND, strokeWidth: 3.5, strokeOpacity: 0.8 }),
    Plot.line(outlines, { ...path, className: 'ellipses', stroke }),
  ];
}

function hasLongTicks(domain: Interval): boolean {
  return spanOf(domain) < 0.5 || spanOf(domain) > 500;
}

/** Whether Plot would write ticks with more digits than a margin holds. */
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

/** Each row's layer: 0 for the crowd, and a higher one for each rare group, with the rarest on top. */
function layersOf(groups: (readonly number[])[], rowCount: number): Uint16Array {
  const layers = new Uint16Array(rowCount);
  let room = MAX_RAISED;
  for (const group of groups.sort((a, b) => a.length - b.length)) {
    if (group.length > Math.min(room, RARE * rowCount)) break;
    for (const row of group) layers[row] = room;
    room -= group.length;
  }
  return layers;
}

function coloredDots(
  { x, y, rows }: Points,
  { values, groups }: Coloring,
  members: Map<unknown, readonly number[]>,
  { frameWidth, frameHeight }: Layout,
): Plot.Markish {
  const layers = layersOf([...members.values()], x.length);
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
