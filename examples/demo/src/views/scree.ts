import * as Plot from '@observablehq/plot';
import type { Analysis } from '../analysis.js';
import { formatShare } from '../format.js';
import { ACCENT, INK, PLOT_STYLE } from './theme.js';

const MAX_TICKS = 10;

export function screePlot({ pca }: Analysis, width: number): Element {
  const numbers = pca.explainedVarianceRatio.map((_, index) => index + 1);
  const tickStep = Math.ceil(numbers.length / MAX_TICKS);
  const title = (share: number, index: number) => `PC${index + 1}: ${formatShare(share)}`;
  return Plot.plot({
    width,
    height: Math.min(370, 0.8 * width),
    marginBottom: 36,
    style: PLOT_STYLE,
    x: { type: 'band', label: 'Component', ticks: numbers.filter((number) => number % tickStep === 0) },
    y: { domain: [0, 1], tickFormat: '.0%', grid: true, label: null },
    marks: [
      Plot.barY(pca.explainedVarianceRatio, { x: numbers, fill: ACCENT, title }),
      Plot.lineY(pca.cumulativeVarianceRatio, { x: numbers, stroke: INK, marker: 'circle' }),
      Plot.ruleY([0]),
    ],
  });
}
