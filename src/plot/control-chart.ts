import * as Plot from '@observablehq/plot';
import { requirePca } from '../analysis/checks.js';
import { type ControlLimitOptions, type ControlLimits, limitsFrom } from '../analysis/control-limits.js';
import * as rule from '../data/options.js';
import { isRecord, isTensor } from '../data/table.js';
import type { Data } from '../data/types.js';
import { PCAError } from '../errors.js';
import type { PCA } from '../models/pca.js';
import { dots, radiusFor } from './dots.js';
import { draw, type Figure } from './draw.js';
import { clamp, extentOf } from './interval.js';
import { layoutOf, widthOf } from './layout.js';
import { checkPlotOptions } from './options.js';
import { numbersOf } from '../analysis/readback.js';
import { finiteRows } from './scores.js';
import { formatCount, formatNumber, widestOf } from './text.js';
import { ACCENT, ALARM } from './theme.js';

/** Options of {@link controlChart}. */
export interface ControlChartOptions extends Plot.PlotOptions, ControlLimitOptions {
  /** What `controlLimits` gave for rows that are known to be normal. Without it the limits come from `x` itself. */
  limits?: ControlLimits;
}

const RULES = {
  confidence: rule.fraction,
  limits: {
    expected: '{ t2, q }, two numbers of 0 or more',
    accepts: (value: unknown) => isRecord(value) && [value.t2, value.q].every(rule.nonNegative.accepts),
  },
};

/** One statistic. Plot's facets share their y scale, so each panel draws its values as shares of its own `top`. */
interface Panel {
  readonly name: string;
  readonly values: ArrayLike<number>;
  readonly limit: number;
  readonly top: number;
}

/** For each panel's rows on each side of the limit. */
const MAX_DOTS = 2000;

/** Between two panels, for the heading of the lower. */
const GAP = 34;

/** Rows are joined by a line while each has this many pixels. */
const JOINED = 2;

/** Each row's T² and Q, in the order of the rows, against their limits. A model that drops no component has no Q. */
export function controlChart(pca: PCA, x: Data, options: ControlChartOptions = {}): Figure {
  requirePca(pca);
  checkPlotOptions(options, RULES);
  const { limits: given, confidence, ...rest } = options;
  if (given && confidence !== undefined)
    throw new PCAError(
      'INVALID_OPTION',
      'limits already have a confidence. Pass it to controlLimits instead.',
    );
  const t2 = numbersOf(pca.hotellingT2(x));
  const errors: unknown = pca.reconstructionError(x);
  const isRounded = isTensor(errors);
  const q = numbersOf(errors);
  const rows = finiteRows(t2, q);
  const limits = given ?? limitsFrom(pca, q, confidence, isRounded);
  const panels = [panelOf('T²', t2, limits.t2)];
  if (pca.nComponents < pca.nFeatures) panels.push(panelOf('Q', q, limits.q));

  const panelHeight = clamp(0.25 * widthOf(rest), [110, 220]);
  const layout = layoutOf(rest, {
    frameHeight: panels.length * (panelHeight + GAP) - GAP,
    marginTop: 28,
    marginRight: 24,
    marginBottom: 36,
    marginLeft: 16 + Math.ceil(widestOf(panels.flatMap(({ top }) => [top / 2, top].map(formatNumber)))),
  });
  const { frameWidth, frameHeight } = layout;
  const r = radiusFor(rows.length, (frameWidth * frameHeight) / 4);
  return draw(
    layout,
    {
      ariaLabel: 'Control chart',
      x: {
        label: 'Row',
        domain: [0, t2.length - 1],
        inset: 6,
        ticks: Math.min(Math.max(1, t2.length - 1), frameWidth / 90),
        tickFormat: formatCount,
      },
      y: { axis: null, nice: false },
      fy: {
        axis: null,
        domain: panels.map(({ name }) => name),
        padding: 0,
        paddingInner: panels.length > 1 ? (2 * GAP) / (frameHeight + GAP) : 0,
      },
      marks: panels.map((panel) => [
        axisMarks(panel, rest.y?.type === 'log'),
        frameWidth / t2.length >= JOINED ? joiningLine(panel) : null,
        rowMarks(panel, rows, r),
      ]),
    },
    rest,
  );
}

function panelOf(name: string, values: number[] | Float64Array, limit: number): Panel {
  const [, highest] = extentOf(values, [limit]);
  const { domain } = Plot.scale({ y: { domain: [0, highest || 1], nice: 5 } });
  return { name, values, limit, top: [...domain!][1] as number };
}

function axisMarks({ name, top }: Panel, isLogarithmic: boolean): Plot.Markish {
  const shares = isLogarithmic ? [0.01, 0.1, 1] : [0, 0.5, 1];
  const fy = () => name;
  return [
    Plot.ruleY(shares, { fy, strokeOpacity: 0.1 }),
    Plot.axisY(shares, { fy, label: null, text: (share: number) => formatNumber(share * top) }),
  ];
}

function joiningLine({ name, values, top }: Panel): Plot.Markish {
  return Plot.lineY(values, {
    y: (value: number) => value / top,
    fy: () => name,
    stroke: ACCENT,
    strokeWidth: 1,
    strokeOpacity: 0.35,
    clip: true,
  });
}

/** The rows, the limit, and a heading that counts the rows above it. */
function rowMarks({ name, values, limit, top }: Panel, rows: readonly number[], r: number): Plot.Markish {
  const within = rows.filter((row) => values[row] <= limit);
  const above = rows.filter((row) => values[row] > limit);
  const fy = () => name;
  const shared = {
    x: (row: number) => row,
    y: (row: number) => values[row] / top,
    fy,
    title: (row: number) => `Row ${row}: ${name} = ${formatNumber(values[row])}`,
    budget: MAX_DOTS,
  };
  const heading = `${name} limit ${formatNumber(limit)}: ${formatCount(above.length)} of ${formatCount(rows.length)} above`;
  return [
    dots(within, { ...shared, className: 'within', fill: ACCENT, r }),
    dots(above, { ...shared, className: 'above', fill: ALARM, r: r + 0.5 }),
    Plot.ruleY([limit / top], { fy, className: 'limit', strokeDasharray: '5 3' }),
    Plot.text([heading], { fy, frameAnchor: 'top-left', dy: -19, fontWeight: 600, clip: false }),
  ];
}
