import { loadingsPlot } from 'tfjs-pca/plot';
import type { Analysis } from '../analysis.js';
import { create } from '../dom.js';
import { imageOf, isImage, rangeOf } from './image.js';

const MAX_IMAGES = 36;

/** One picture per component if the features can be pixels, else a heat map of the weights. */
export function componentsView({ pca }: Analysis, width: number): Element {
  if (!isImage(pca.nFeatures)) return loadingsPlot(pca, { width, values: 'weights' });
  const images = pca.components.slice(0, MAX_IMAGES).map((weights, index) => {
    const limit = Math.max(...rangeOf(weights).map(Math.abs));
    return imageOf(weights, `PC${index + 1}`, { scheme: 'burd', domain: [-limit, limit] });
  });
  const note = images.length < pca.nComponents ? `Showing the first ${images.length}.` : '';
  const gallery = create('div', { className: 'gallery' }, ...images);
  return create('div', {}, gallery, create('p', { className: 'hint' }, note));
}
