import type { Analysis } from '../analysis.js';
import { byId } from '../dom.js';
import { componentsView } from './components.js';
import { drawRestoration, resetRestoration } from './restoration.js';
import { scatterPlot } from './scatter.js';
import { screePlot } from './scree.js';
import { showSummary } from './summary.js';
import { plotWidthIn } from './theme.js';

const results = byId('results');
const PLOTS = { scatter: scatterPlot, scree: screePlot, components: componentsView };

let shown: Analysis | undefined;
let drawnWidth = 0;

export function showResults(analysis: Analysis): void {
  shown = analysis;
  results.hidden = false;
  showSummary(analysis);
  resetRestoration(analysis);
  draw(analysis);
}

export function hideResults(): void {
  shown = undefined;
  results.hidden = true;
}

function draw(analysis: Analysis): void {
  drawnWidth = results.clientWidth;
  for (const [id, plot] of Object.entries(PLOTS)) {
    const holder = byId(id);
    holder.replaceChildren(plot(analysis, plotWidthIn(holder)));
  }
  drawRestoration(analysis);
}

// Plots are drawn at their real width, so that their text keeps its size on a phone.
addEventListener('resize', () => {
  if (shown && results.clientWidth !== drawnWidth) draw(shown);
});
for (const id of ['sample', 'kept']) {
  byId(id).addEventListener('input', () => shown && drawRestoration(shown));
}
