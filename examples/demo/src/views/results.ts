import { screePlot } from 'tfjs-pca/plot';
import type { Analysis } from '../analysis.js';
import { byId, plotWidthIn } from '../dom.js';
import { componentsView } from './components.js';
import { drawRestoration, limitSliders, resetSliders } from './restoration.js';
import { scoresView } from './scores.js';
import { showSummary, showVerdict } from './summary.js';

const results = byId('results');
const PLOTS = {
  scatter: scoresView,
  scree: ({ pca }: Analysis, width: number) => screePlot(pca, { width, height: 0.8 * width }),
  components: componentsView,
};

let shown: Analysis | undefined;
let drawnWidth = 0;

export function showResults(analysis: Analysis): void {
  shown = analysis;
  results.hidden = false;
  results.classList.remove('outdated');
  showSummary(analysis);
  limitSliders(analysis);
  draw(analysis);
}

/** Old plots must not pass for the result of new settings. */
export function markOutdated(reason: string): void {
  results.classList.add('outdated');
  showVerdict(`These results are out of date. ${reason}`, 'warning');
}

export function clearResults(): void {
  shown = undefined;
  results.hidden = true;
  resetSliders();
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
