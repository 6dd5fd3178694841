import * as Plot from '@observablehq/plot';
import { columnNames, isPca } from '../analysis/checks.js';
import { oneOf } from '../data/options.js';
import { descendingOrder } from '../dense/runs.js';
import { largestMagnitude } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import type { FrozenRows } from '../models/transform.js';
import { componentAxis } from './component-axis.js';
import { draw, type Figure } from './draw.js';
import { clamp } from './interval.js';
import { layoutOf, widthOf } from './layout.js';
import { caption, ramp, unlessReplaced } from './legend.js';
import {
  componentTitle,
  type LinearModel,
  loadingsOf,
  requireComponents,
  requireLinearModel,
} from './model.js';
import { checkPlotOptions, countOrAll } from './options.js';
import { redraw } from './redraw.js';
import { formatCount, formatNumber, shorten, widestOf } from './text.js';
import { FONT_SIZE } from './theme.js';

/** Options of {@link loadingsPlot}. */
export interface LoadingsPlotOptions extends Plot.PlotOptions {
  /** The components to show, counted from 0. By default the leading ones, as many as the width has room for. */
  components?: readonly number[];
  /** The most columns to show. Those that load most are kept, in the data's order. Default 30. */
  maxColumns?: number;
  /** `'weights'` shows `pca.components`, in which later components are as vivid as the first. Default `'loadings'`. */
  values?: 'loadings' | 'weights';
}

const RULES = {
  components: {
    expected: 'an array of different components, counted from 0',
    accepts: (value: unknown) =>
      Array.isArray(value) && value.length > 0 && new Set(value).size === value.length,
  },
  maxColumns: countOrAll,
  values: oneOf('loadings', 'weights'),
};

/** Enough for a share in the heading. */
const MIN_CELL_WIDTH = 48;
const MAX_FRAME_HEIGHT = 900;
const MIN_LINE = FONT_SIZE + 2;
const GAP = 10;

/** A heat map of how each column loads on each component: red for positive, and blue for negative. */
export function loadingsPlot(model: LinearModel, options: LoadingsPlotOptions = {}): Figure {
  requireLinearModel(model);
  checkPlotOptions(options, RULES);
  const { components: chosen, maxColumns = 30, values = 'loadings', ...rest } = options;
  if (chosen) requireComponents(model, chosen);
  const matrix = values === 'weights' ? weightsOf(model) : loadingsOf(model);
  const width = widthOf(rest);
  const names = columnNames(model);
  const nameWidth = Math.min(widestOf(names), 0.36 * width);
  const room = Math.max(2, Math.floor((width - nameWidth - 2 * GAP) / MIN_CELL_WIDTH));
  const components = chosen ?? [...matrix.keys()].slice(0, room);
  const shown = components.map((index) => matrix[index]);
  const columns = strongestColumns(shown, maxColumns);
  const cells = components.flatMap((index, at) =>
    columns.map((column, line) => ({ x: at + 1, y: line, index, column, value: matrix[index][column] })),
  );

  const limit = largestMagnitude(cells.map(({ value }) => value)) || 1;
  const label = isPca(model) && matrix === model.components ? 'Weight' : 'Loading';
  const notes = [
    !chosen &&
      components.length < model.nComponents &&
      `The first ${room} of ${formatCount(model.nComponents)} components`,
    columns.length < names.length &&
      `The ${columns.length} strongest of ${formatCount(names.length)} columns`,
  ];
  const layout = layoutOf(rest, {
    frameHeight: Math.min(columns.length * clamp(320 / columns.length, [16, 32]), MAX_FRAME_HEIGHT),
    marginTop: 34,
    marginRight: GAP,
    marginBottom: GAP,
    marginLeft: Math.ceil(nameWidth) + GAP,
    banners: [
      unlessReplaced(ramp([-limit, limit], rest.color?.label ?? label), rest),
      ...notes.map((note) => (note ? caption(note) : undefined)),
    ],
  });

  const [cellWidth, cellHeight] = [
    layout.frameWidth / components.length,
    layout.frameHeight / columns.length,
  ];
  const texts = cells.map(({ value }) => formatCell(value, limit));
  const hasNumbers = cellHeight >= MIN_LINE && widestOf(texts) + 4 <= cellWidth;
  const title = ({ index, column, value }: (typeof cells)[number]) =>
    `${names[column]} on ${componentTitle(model, index)}: ${formatNumber(value)}`;
  const marks = [
    Plot.rect(cells, {
      className: 'loadings',
      x1: ({ x }) => x - 0.5,
      x2: ({ x }) => x + 0.5,
      y1: ({ y }) => y - 0.5,
      y2: ({ y }) => y + 0.5,
      fill: 'value',
      inset: cellHeight >= MIN_LINE ? 0.5 : 0,
      shapeRendering: 'crispEdges',
      title,
    }),
    hasNumbers ? cellNumbers(cells, texts) : null,
  ];
  const step = Math.ceil(MIN_LINE / cellHeight);
  return draw(
    layout,
    {
      ariaLabel: 'Loadings plot',
      x: { ...componentAxis(model, components, layout.frameWidth), axis: 'top' },
      // Lines go by number, since two shortened names can be equal.
      y: {
        domain: [columns.length - 0.5, -0.5],
        label: null,
        tickSize: 0,
        tickPadding: 6,
        ticks: [...columns.keys()].filter((line) => line % step === 0),
        tickFormat: (line: number) => shorten(names[columns[line]] ?? '', layout.size.marginLeft - GAP),
      },
      color: {
        type: 'linear',
        domain: [-limit, limit],
        label,
        ...(rest.color?.range ? {} : { scheme: 'burd' }),
      },
      marks,
    },
    rest,
  );
}

function weightsOf(model: LinearModel): FrozenRows {
  if (isPca(model)) return model.components;
  throw new PCAError('INVALID_OPTION', "A rotated model has no orthonormal weights. Use values: 'loadings'.");
}

/** The components take turns to pick their strongest column, so that the first does not fill the whole picture. */
function strongestColumns(rows: FrozenRows, count: number): number[] {
  if (rows[0].length <= count) return [...rows[0].keys()];
  const orders = rows.map((row) => descendingOrder(Float64Array.from(row, Math.abs)));
  const picked = new Set<number>();
  for (let turn = 0; picked.size < count; turn++)
    picked.add(orders[turn % rows.length][Math.floor(turn / rows.length)]);
  return [...picked].sort((a, b) => a - b);
}

/** Every cell has the decimals that give the largest two or three digits. */
function formatCell(value: number, limit: number): string {
  if (limit < 0.01 || limit >= 1e5) return formatNumber(value);
  const digits = Math.abs(value).toFixed(limit < 0.1 ? 3 : clamp(2 - Math.floor(Math.log10(limit)), [0, 2]));
  return value < 0 && Number(digits) > 0 ? `−${digits}` : digits;
}

/** Black or white, whichever stands out from the cell under any colour scheme. */
function cellNumbers(cells: readonly object[], texts: string[]): Plot.Markish {
  return Plot.text(cells, {
    x: 'x',
    y: 'y',
    text: texts,
    fill: 'value',
    pointerEvents: 'none',
    render: redraw(({ values }) => ({
      fill: values.fill!.map((color) => (isDark(color) ? 'white' : 'black')),
    })),
  });
}

/** Plot's ramps give `rgb(r, g, b)` or `#rrggbb`. The weights are those of Rec. 601's luma. */
function isDark(color = ''): boolean {
  const isHex = color.startsWith('#');
  const [red, green, blue] = (color.match(isHex ? /\w\w/g : /\d+/g) ?? []).map((part) =>
    parseInt(part, isHex ? 16 : 10),
  );
  return 0.299 * red + 0.587 * green + 0.114 * blue < 125;
}
