import * as Plot from '@observablehq/plot';
import type { Analysis } from '../analysis.js';
import { create } from '../dom.js';
import { formatCount, formatShare, shorten } from '../format.js';
import { loadingArrows } from './arrows.js';
import { ACCENT, PLOT_STYLE } from './theme.js';

// Every dot is an SVG element, and tens of thousands of them make the page sluggish.
const MAX_DOTS = 4000;
const MAX_COLOURS = 10;

export function scatterPlot({ pca, scores, table }: Analysis, width: number): Element {
  if (pca.nComponents < 2) return create('p', { className: 'hint' }, 'This plot needs k of 2 or more.');
  const count = Math.min(scores.length, MAX_DOTS);
  const dots = Array.from({ length: count }, (_, index) => {
    const row = Math.floor((index * scores.length) / count);
    return { x: scores[row][0], y: scores[row][1], label: table.label?.values[row] };
  });
  const groups = [...new Set(table.label?.values)].sort(new Intl.Collator('en', { numeric: true }).compare);
  const hasLegend = groups.length > 0 && groups.length <= MAX_COLOURS;
  const axisTitle = (index: number) => `PC${index + 1} (${formatShare(pca.explainedVarianceRatio[index])})`;

  const plot = Plot.plot({
    width,
    height: Math.min(340, 0.9 * width),
    marginBottom: 36,
    inset: 8,
    grid: true,
    style: PLOT_STYLE,
    x: { label: axisTitle(0), ticks: 6 },
    y: { label: axisTitle(1), ticks: 6 },
    color: table.label && { type: 'categorical', domain: groups, legend: hasLegend, tickFormat: shorten },
    marks: [
      Plot.dot(dots, {
        x: 'x',
        y: 'y',
        r: count > 500 ? 2 : 3.2,
        fill: table.label ? 'label' : ACCENT,
        fillOpacity: 0.75,
        title: 'label',
      }),
      loadingArrows(pca.loadings, table.featureNames, dots, width),
    ],
  });
  const notes = [
    count < scores.length ? `Showing ${formatCount(count)} evenly spaced samples.` : '',
    groups.length > MAX_COLOURS ? `Colours repeat among the ${formatCount(groups.length)} labels.` : '',
  ];
  return create('div', {}, plot, create('p', { className: 'hint' }, notes.join(' ').trim()));
}
