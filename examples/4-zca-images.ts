// ZCA whitening removes the correlations between pixels, and leaves each pixel in its place.
import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { PCA, Whitener } from 'tfjs-pca';
import { loadData, outputPath } from './support.js';

const { rows } = loadData('digits');

// Epsilon keeps pixels that hardly ever change from being magnified into noise.
const zca = await Whitener.fit(rows, { method: 'zca', epsilon: 0.1 });
const whitened = zca.transform(rows);

/** One row of 8 × 8 images in SVG, with `low` as white and `high` as black. */
const strip = (images: number[][], top: number, low: number, high: number) =>
  images.slice(0, 10).flatMap((image, i) =>
    image.map((value, p) => {
      const [x, y] = [9 * i + (p % 8), top + Math.floor(p / 8)];
      const light = Math.min(100, Math.max(0, Math.round((100 * (high - value)) / (high - low))));
      return `<rect x="${x}" y="${y}" width="1" height="1" fill="hsl(0,0%,${light}%)"/>`;
    }),
  );
const pixels = [...strip(rows, 0, 0, 16), ...strip(whitened, 9, -3, 3)].join('');
const path = outputPath('zca.svg');
writeFileSync(
  path,
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 89 17" width="890" shape-rendering="crispEdges">${pixels}</svg>`,
);

const ratio = ({ explainedVariance }: PCA) => explainedVariance[0] / explainedVariance[39];
const [before, after] = [ratio(await PCA.fit(rows)), ratio(await PCA.fit(whitened))];
console.log(`The 1st variance over the 40th: ${before.toFixed(2)} before, ${after.toFixed(2)} after`);
console.log(`Ten digits, above their whitened versions: ${path}`);
assert(after < 1.05, 'The whitened variances are not even.');
