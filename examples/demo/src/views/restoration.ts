// One sample beside what its leading scores restore of it.
import type * as Plot from '@observablehq/plot';
import type { Analysis } from '../analysis.js';
import { isComplete } from '../csv/table.js';
import { byId, create, plotWidthIn } from '../dom.js';
import { formatShare, shorten } from '../format.js';
import { imageOf, isImage, rangeOf } from './image.js';
import { profile } from './profile.js';

const sample = byId<HTMLInputElement>('sample');
const kept = byId<HTMLInputElement>('kept');
const holder = byId('restoration');

/** Where the visitor left the slider, which a passing k of 1 on the way to 12 must not undo. */
let chosenCount: number | undefined;

kept.addEventListener('change', () => (chosenCount = kept.valueAsNumber));

export function resetSliders(): void {
  sample.valueAsNumber = 1;
  chosenCount = undefined;
}

export function limitSliders({ pca, table }: Analysis): void {
  sample.max = String(table.rows.length);
  kept.max = String(pca.nComponents);
  kept.valueAsNumber = chosenCount ?? Math.ceil(pca.nComponents / 2);
}

export function drawRestoration({ pca, table }: Analysis): void {
  const row = sample.valueAsNumber - 1;
  const names = [table.identifiers[0], table.label].flatMap((column) =>
    column?.values[row] ? `${shorten(column.name)} ${shorten(column.values[row])}` : [],
  );
  byId('sample-value').textContent = sample.value + (names.length > 0 ? ` (${names.join(', ')})` : '');
  byId('kept-value').textContent = kept.value;

  const note = byId('restoration-error');
  const isWhole = isComplete(table.rows[row]);
  if (!isWhole && pca.missing === 'drop') {
    holder.replaceChildren();
    note.textContent = 'This sample was dropped, as it has missing cells. Choose another, or fill them.';
    return;
  }
  const model = pca.truncate(kept.valueAsNumber);
  const [original] = isWhole ? [table.rows[row]] : pca.impute([table.rows[row]]);
  const restored = model.inverseTransform(model.transform(original));

  // Centred and scaled as in the fit, so that features of different units share an axis.
  const centre = (values: number[]) =>
    values.map((value, column) => (value - pca.mean[column]) / pca.scale[column]);
  holder.replaceChildren(
    isImage(pca.nFeatures)
      ? imagePair(original, restored)
      : profile(centre(original), centre(restored), table.featureNames, plotWidthIn(holder)),
  );

  const [error] = model.reconstructionError([original]);
  const squaredLength = centre(original).reduce((sum, value) => sum + value * value, 0);
  const share = formatShare(squaredLength > 0 ? error / squaredLength : 0);
  note.textContent =
    `${share} of the sample's squared distance from the mean is lost.` +
    (isWhole ? '' : ' Its missing cells were filled first.');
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
