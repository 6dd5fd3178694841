// Each plot of the wine data, written as an SVG file. In a page, leave out `document` and append the result.
import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { parseHTML } from 'linkedom';
import { PCA } from 'tfjs-pca';
import { controlLimits } from 'tfjs-pca/analysis';
import { biplot, controlChart, loadingsPlot, scoresPlot, screePlot } from 'tfjs-pca/plot';
import { loadData, outputPath } from './support.js';

const { rows, labels } = loadData('wine');
const cultivars = labels.map((label) => `Cultivar ${label + 1}`);
const featureNames = [
  ...['Alcohol', 'Malic acid', 'Ash', 'Alkalinity', 'Magnesium', 'Phenols', 'Flavanoids', 'Nonflavanoids'],
  ...['Proanthocyanins', 'Colour', 'Hue', 'OD280/OD315', 'Proline'],
];
const pca = await PCA.fit(rows, { featureNames, scale: true });

// A model of the first cultivar alone should find the other two unusual.
const normal = rows.filter((_, i) => labels[i] === 0);
const monitor = await PCA.fit(normal, { nComponents: 3, scale: true });
const limits = controlLimits(monitor, normal, { confidence: 0.99 });

const options = { document: parseHTML('<html></html>').document, style: { background: 'white' } };
const plots = {
  scree: screePlot(pca, options),
  scores: scoresPlot(pca, rows, { ...options, color: cultivars, ellipses: true }),
  biplot: biplot(pca, rows, { ...options, color: cultivars }),
  loadings: loadingsPlot(pca.truncate(5), options),
  control: controlChart(monitor, rows, { ...options, limits, y: { type: 'log' } }),
};
for (const [name, plot] of Object.entries(plots)) {
  const path = outputPath(`wine-${name}.svg`);
  writeFileSync(path, plot.outerHTML);
  console.log(`Wrote ${path}`);
  assert.equal(plot.localName, 'svg');
}

assert(plots.scores.textContent.includes('PC1 (36.2%)'));
assert.equal(plots.scores.querySelectorAll('.ellipses path').length, 3);
assert(plots.biplot.textContent.includes('Flavanoids'));
assert(plots.control.querySelectorAll('.above circle').length > rows.length - normal.length);
