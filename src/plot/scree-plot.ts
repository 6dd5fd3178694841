import * as Plot from '@observablehq/plot';
import { boolean } from '../data/options.js';
import { componentAxis } from './component-axis.js';
import { draw, type Figure } from './draw.js';
import { clamp, extentOf } from './interval.js';
import { layoutOf, widthOf } from './layout.js';
import { swatches, unlessReplaced } from './legend.js';
import { componentName, type LinearModel, requireLinearModel, sharesOf } from './model.js';
import { checkPlotOptions } from './options.js';
import { formatNumber, formatShare } from './text.js';
import { ACCENT, CENTERED_TITLE } from './theme.js';

/** Options of {@link screePlot}. */
export interface ScreePlotOptions extends Plot.PlotOptions {
  /** Whether to draw the running total. Without it the bars fill the frame. Default `true`. */
  cumulative?: boolean;
}

/** With fewer pixels than this for each component, gaps and markers would be most of the picture. */
const ROOMY = 8;

const LEGEND = swatches([
  { label: 'Each component', color: ACCENT },
  { label: 'Cumulative', color: 'currentColor', symbol: 'circle' },
]);

/** Each component's share of the variance, and their running total. A model that lacks the total shows its variances. */
export function screePlot(model: LinearModel, options: ScreePlotOptions = {}): Figure {
  requireLinearModel(model);
  checkPlotOptions(options, { cumulative: boolean });
  const { cumulative = true, ...rest } = options;
  const shares = sharesOf(model);
  const hasTotal = cumulative && shares !== undefined;
  let total = 0;
  const bars = (shares ?? model.explainedVariance).map((value, index) => {
    total += value;
    const amount = shares ? `${formatShare(value)}, cumulative ${formatShare(total)}` : formatNumber(value);
    const title = `${componentName(model, index)}: ${amount}`;
    return { place: index + 1, value, total: Math.min(1, total), title };
  });

  const layout = layoutOf(rest, {
    frameHeight: clamp(0.45 * widthOf(rest), [180, 360]),
    marginTop: 12,
    marginRight: 22,
    marginBottom: 34,
    marginLeft: shares ? 60 : 72,
    banners: [hasTotal ? unlessReplaced(LEGEND, rest) : undefined],
  });
  const isRoomy = layout.frameWidth / bars.length >= ROOMY;
  const halfWidth = isRoomy ? 0.42 : 0.5;
  // A log scale has no 0 for the bars to stand on.
  const base = rest.y?.type === 'log' ? extentOf(bars.map(({ value }) => value || NaN))[0] / 2 : 0;
  const marks = [
    Plot.rect(bars, {
      x1: ({ place }) => place - halfWidth,
      x2: ({ place }) => place + halfWidth,
      y1: base,
      y2: 'value',
      fill: ACCENT,
      title: 'title',
    }),
    hasTotal ? Plot.line(bars, { x: 'place', y: 'total' }) : null,
    hasTotal && isRoomy
      ? Plot.dot(bars, { x: 'place', y: 'total', fill: 'currentColor', title: 'title' })
      : null,
  ];
  return draw(
    layout,
    {
      ariaLabel: 'Scree plot',
      x: componentAxis(model, [...bars.keys()], layout.frameWidth),
      y: {
        ...CENTERED_TITLE,
        label: shares ? 'Share of variance' : 'Variance',
        tickFormat: shares ? '~%' : formatNumber,
        ticks: 5,
        nice: base === 0,
        grid: rest.grid ?? true,
      },
      marks,
    },
    rest,
  );
}
