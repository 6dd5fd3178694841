// Gabriel's (1971) biplot, scaled as R's is: standardized scores, with loadings for arrows.
import type { PlotOptions } from '@observablehq/plot';
import { columnNames, isPca } from '../analysis/checks.js';
import type { Data } from '../data/types.js';
import { deviationsOf } from '../fit/parameters.js';
import { type Arrow, arrowMarks } from './arrows.js';
import { draw, type Figure } from './draw.js';
import { clamp, extentOf, type Interval, resized, spanOf } from './interval.js';
import { type Layout, widthOf } from './layout.js';
import { caption } from './legend.js';
import { ifKnown, type LinearModel, loadingsOf, requireLinearModel } from './model.js';
import { checkPlotOptions, countOrAll, merged } from './options.js';
import { FIRST_TWO, INSET, SCATTER_RULES, scatterOf, type ScatterOptions } from './scatter.js';
import { type Pair, type Points, scoresOf } from './scores.js';
import { formatCount } from './text.js';

/** Options of {@link biplot}. */
export interface BiplotOptions extends ScatterOptions {
  /** How many of the longest arrows to draw. By default all of up to 16 columns, and otherwise 10. */
  arrows?: number;
}

const [MAX_WHOLE, DEFAULT_ARROWS] = [16, 10];

/** The longest arrow, as a share of the dots' mean span. */
const REACH = 0.48;

/** Room for names beyond the tips, as a share of the arrows' length. */
const OVERSHOOT = 1.12;

/**
 * The rows of `x` as dots, and the columns as arrows. Where two components hold most of the variance, the cosine of the
 * angle between two arrows is about the correlation of their columns.
 */
export function biplot(model: LinearModel, x: Data, options: BiplotOptions = {}): Figure {
  requireLinearModel(model);
  checkPlotOptions(options, { ...SCATTER_RULES, arrows: countOrAll });
  const { nFeatures } = model;
  const { arrows: count = nFeatures > MAX_WHOLE ? DEFAULT_ARROWS : nFeatures, ...rest } = options;
  const { components = FIRST_TWO } = rest;
  const points = standardized(scoresOf(model, x, components), model, components);
  const longest = arrowsOf(model, components).slice(0, count);
  const note = count < nFeatures ? `The ${longest.length} longest of ${formatCount(nFeatures)} arrows` : '';
  const { layout, extents, ours, theirs } = scatterOf(model, x, points, rest, {
    frameHeight: clamp(0.72 * widthOf(rest), [230, 720]),
    note: note ? caption(note) : undefined,
  });

  const arrows = stretched(longest, REACH * ((spanOf(extents[0]) + spanOf(extents[1])) / 2 || 1));
  const withArrows = (['x', 'y'] as const).map((axis, index) =>
    extentOf(
      [0, ...extents[index]],
      arrows.map((arrow) => OVERSHOOT * arrow[axis]),
    ),
  );
  const marks = [arrowMarks(arrows, clamp(layout.frameWidth / 3, [70, 180]))];
  const domains = atOneScale(withArrows, layout, theirs);
  return draw(layout, merged(ours(domains), { ariaLabel: 'Biplot', marks }), theirs);
}

/** Dots times arrows must give the data. Loadings hold the components' spreads, so the scores may not. */
function standardized(points: Points, model: LinearModel, components: Pair): Points {
  const deviations = isPca(model) && !model.whiten && ifKnown(() => deviationsOf(model.parameters));
  if (!deviations) return points;
  const [x, y] = [points.x, points.y].map((scores, axis) => {
    const deviation = deviations[components[axis]];
    return scores.map((score) => deviation && score / deviation);
  });
  return { ...points, x, y };
}

const lengthOf = ({ x, y }: Arrow) => Math.hypot(x, y);

/** Longest first. */
function arrowsOf(model: LinearModel, [first, second]: Pair): Arrow[] {
  const loadings = loadingsOf(model);
  return columnNames(model)
    .map((name, column) => ({ name, x: loadings[first][column], y: loadings[second][column] }))
    .filter((arrow) => lengthOf(arrow) > 0)
    .sort((a, b) => lengthOf(b) - lengthOf(a));
}

function stretched(arrows: Arrow[], reach: number): Arrow[] {
  return arrows.map(({ name, x, y }) => {
    const longest = lengthOf(arrows[0]);
    return { name, x: (x / longest) * reach, y: (y / longest) * reach };
  });
}

/** Makes a unit as long on both axes, or the picture's angles would be false. A domain of the user's sets that length. */
function atOneScale(
  domains: Interval[],
  { frameWidth, frameHeight }: Layout,
  { x, y }: PlotOptions,
): Interval[] {
  const sides = [frameWidth, frameHeight].map((side) => Math.max(1, side - 2 * INSET));
  const given = [x, y].map((scale) => scale?.domain && extentOf(scale.domain as Iterable<number>));
  const binding = given.some(Boolean) ? given : domains;
  const perPixel = Math.max(...binding.map((domain, axis) => (domain ? spanOf(domain) / sides[axis] : 0)));
  return domains.map((domain, axis) => resized(domain, perPixel * sides[axis]));
}
