// One sample beside what its leading scores restore of it.
import * as Plot from '@observablehq/plot';
import type { Analysis } from '../analysis.js';
import { byId, create } from '../dom.js';
import { formatShare, shorten } from '../format.js';
import { featureAxis } from './feature-axis.js';
import { imageOf, isImage, rangeOf } from './image.js';
import { ACCENT, INK, PLOT_STYLE, plotWidthIn } from './theme.js';

const sample = byId<HTMLInputElement>('sample');
const kept = byId<HTMLInputElement>('kept');
const holder = byId('restoration');

export function resetRestoration({ pca, table }: Analysis): void {
  sample.max = String(table.rows.length);
  sample.valueAsNumber = 1;
  kept.max = String(pca.nComponents);
  kept.valueAsNumber = Math.ceil(pca.nComponents / 2);
}

export function drawRestoration({ pca, table }: Analysis): void {
  const row = sample.valueAsNumber - 1;
  const model = pca.truncate(kept.valueAsNumber);
  const original = table.rows[row];
  const restored = model.inverseTransform(model.transform(original));

  // Centred and scaled as in the fit, so that features of different units share an axis.
  const centre = (values: number[]) =>
    values.map((value, column) => (value - pca.mean[column]) / pca.scale[column]);
  holder.replaceChildren(
    isImage(pca.nFeatures)
      ? imagePair(original, restored)
      : profile(centre(original), centre(restored), table.featureNames),
  );

  const [error] = model.reconstructionError([original]);
  const squaredLength = centre(original).reduce((sum, value) => sum + value * value, 0);
  const share = formatShare(squaredLength > 0 ? error / squaredLength : 0);
  byId('restoration-error').textContent = `${share} of the sample's squared distance from the mean is lost.`;
  byId('sample-value').textContent =
    sample.value + (table.label ? ` (label ${shorten(table.label.values[row])})` : '');
  byId('kept-value').textContent = kept.value;
}

function imagePair(original: number[], restored: number[]): Element {
  const color: Plot.ScaleOptions = { scheme: 'greys', domain: rangeOf(original) };
  return create(
    'div',
    { className: 'pair' },
    imageOf(original, 'Original', color),
    imageOf(restored, 'Restored', color),
  );
}

function profile(original: number[], restored: number[], names: string[]): Element {
  const y = [...names.keys()];
  return Plot.plot({
    ...featureAxis(names),
    width: plotWidthIn(holder),
    marginBottom: 36,
    style: PLOT_STYLE,
    x: { label: 'Difference from the mean', grid: true, ticks: plotWidthIn(holder) < 400 ? 3 : 5, inset: 8 },
    color: { domain: ['Original', 'Restored'], range: [ACCENT, INK], legend: true },
    marks: [
      Plot.barX(original, { y, fill: () => 'Original' }),
      Plot.dotX(restored, { y, fill: () => 'Restored', r: names.length > 50 ? 1.2 : 4 }),
      Plot.ruleX([0]),
    ],
  });
}
