import type { Data } from '../data/types.js';
import { draw, type Figure } from './draw.js';
import { clamp } from './interval.js';
import { widthOf } from './layout.js';
import { isKernelPca, type Model, requireLinearModel } from './model.js';
import { checkPlotOptions } from './options.js';
import { FIRST_TWO, SCATTER_RULES, scatterOf, type ScatterOptions } from './scatter.js';
import { scoresOf } from './scores.js';

/** Options of {@link scoresPlot}. */
export type ScoresPlotOptions = ScatterOptions;

/**
 * The rows of `x` on two components.
 *
 * ```ts
 * document.body.append(scoresPlot(pca, x, { color: species, ellipses: true }));
 * ```
 */
export function scoresPlot(model: Model, x: Data, options: ScoresPlotOptions = {}): Figure {
  if (!isKernelPca(model)) requireLinearModel(model);
  checkPlotOptions(options, SCATTER_RULES);
  const points = scoresOf(model, x, options.components ?? FIRST_TWO);
  const frameHeight = clamp(0.6 * widthOf(options), [220, 640]);
  const { layout, extents, ours, theirs } = scatterOf(model, x, points, options, { frameHeight });
  return draw(layout, { ariaLabel: 'Scores plot', ...ours(extents) }, theirs);
}
