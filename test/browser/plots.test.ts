// What only a real page can tell: how large the text is, and whether tensors on a GPU are read.
import { PCA } from 'tfjs-pca';
import { biplot, controlChart, loadingsPlot, scoresPlot, screePlot } from 'tfjs-pca/plot';
import { expect, onTestFinished, test } from 'vitest';
import { DATASETS, iris } from '../support/datasets.js';
import { expectClose, expectFailure, tensorOf } from '../support/expectations.js';
import { canReadAtOnce, readOnlyZeros } from '../support/readbacks.js';

function shown<Figure extends Element>(figure: Figure): Figure {
  // Plot would shrink the picture to the test runner's narrow page.
  figure.setAttribute('style', 'max-width: none');
  document.body.append(figure);
  onTestFinished(() => figure.remove());
  return figure;
}

/** A text's box has a little room above and below its letters. */
const SLACK = 3;

const overlap = (a: DOMRect, b: DOMRect) =>
  Math.min(a.right, b.right) > Math.max(a.left, b.left) &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK;

const isWithin = (box: DOMRect, frame: DOMRect) =>
  box.left > frame.left - 1 &&
  box.right < frame.right + 1 &&
  box.top > frame.top - SLACK &&
  box.bottom < frame.bottom + SLACK;

test.each(DATASETS)(
  'no text in a plot of %s is cut off or covers another',
  async (_, { rows, names, labels }) => {
    const color = labels.map((label) => `Class number ${label}`);
    for (const scale of [false, true]) {
      const pca = await PCA.fit(rows, { featureNames: names, scale, precision: 'float64' });
      for (const width of [300, 640]) {
        const figures = [
          screePlot(pca, { width }),
          scoresPlot(pca, rows, {
            width,
            color: { value: rows.map((row) => row[2] + 0.5), label: names[2] },
          }),
          biplot(pca, rows, { width, color, ellipses: true }),
          loadingsPlot(pca, { width }),
          controlChart(pca.truncate(2), rows, { width }),
        ];
        for (const figure of figures.map(shown)) {
          const texts = [...figure.querySelectorAll('text')];
          const boxes = texts.map((text) => text.getBoundingClientRect());
          const frame = figure.getBoundingClientRect();
          const faulty = texts.filter(
            (_, i) => !isWithin(boxes[i], frame) || boxes.some((box, j) => j !== i && overlap(box, boxes[i])),
          );
          expect(texts.length).toBeGreaterThan(5);
          expect
            .soft(
              faulty.map((text) => text.textContent),
              `${figure.ariaLabel} at ${width} px`,
            )
            .toEqual([]);
        }
      }
    }
  },
);

test("a tensor's plot is that of its rows, unless the browser cannot read it at once", async () => {
  const pca = await PCA.fit(iris.rows);
  const dotsOf = (x) =>
    [...scoresPlot(pca, x).querySelectorAll('circle')].map(({ cx, cy }) => [
      cx.baseVal.value,
      cy.baseVal.value,
    ]);
  const x = tensorOf(iris.rows);
  if (canReadAtOnce()) expectClose(dotsOf(x), dotsOf(iris.rows), 0.02);
  readOnlyZeros();
  await expectFailure(() => dotsOf(x), 'BACKEND_FAILURE', 'await tensor.array()');
});

test("a page's plot can be saved as a file", async () => {
  const figure = biplot(await PCA.fit(iris.rows), iris.rows, { color: iris.labels });
  for (const text of [figure.outerHTML, new XMLSerializer().serializeToString(figure)]) {
    const file = new DOMParser().parseFromString(text, 'image/svg+xml');
    expect(file.querySelector('parsererror')).toBeNull();
    expect(file.querySelectorAll('circle')).toHaveLength(150);
  }
});
