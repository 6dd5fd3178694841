import * as Plot from '@observablehq/plot';
import type { FrozenRows } from 'tfjs-pca';
import type { Analysis } from '../analysis.js';
import { create } from '../dom.js';
import { featureAxis } from './feature-axis.js';
import { imageOf, isImage, rangeOf } from './image.js';
import { PLOT_STYLE } from './theme.js';

const MAX_IMAGES = 36;
const MAX_HEAT_MAP_COLUMNS = 14;

/** One picture per component if the features can be pixels, else a heat map of the weights. */
export function componentsView({ pca, table }: Analysis, width: number): Element {
  const asImages = isImage(pca.nFeatures);
  const shown = pca.components.slice(0, asImages ? MAX_IMAGES : MAX_HEAT_MAP_COLUMNS);
  const view = asImages ? gallery(shown) : heatMap(shown, table.featureNames, width);
  const note = shown.length < pca.nComponents ? `Showing the first ${shown.length}.` : '';
  return create('div', {}, view, create('p', { className: 'hint' }, note));
}

function signedColors(weights: readonly number[]): Plot.ScaleOptions {
  const limit = Math.max(...rangeOf(weights).map(Math.abs));
  return { type: 'linear', scheme: 'burd', domain: [-limit, limit] };
}

function gallery(components: FrozenRows): Element {
  const images = components.map((weights, index) =>
    imageOf(weights, `PC${index + 1}`, signedColors(weights)),
  );
  return create('div', { className: 'gallery' }, ...images);
}

function heatMap(components: FrozenRows, names: string[], width: number): Element {
  const cells = components.flatMap((weights, index) =>
    weights.map((weight, feature) => ({ component: index + 1, feature, weight })),
  );
  const title = ({ feature, weight }: (typeof cells)[number]) => `${names[feature]}: ${weight.toFixed(3)}`;
  return Plot.plot({
    ...featureAxis(names),
    width,
    marginBottom: 36,
    padding: 0,
    round: false,
    style: PLOT_STYLE,
    x: { label: 'Component', tickSize: 0 },
    color: signedColors(components.flat()),
    marks: [Plot.cell(cells, { x: 'component', y: 'feature', fill: 'weight', title })],
  });
}
