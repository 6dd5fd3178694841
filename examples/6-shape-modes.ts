// How do some outlines differ in shape? Kabsch removes their position, angle and size, and PCA finds what is left.
import assert from 'node:assert';
import { kabschSync, PCA } from 'tfjs-pca';
import { percent } from './support.js';

/** 24 points around a leaf, which varies in width and bend, as a camera might see it. */
function leaf(i: number): number[][] {
  const [width, bend] = [0.5 + 0.12 * Math.sin(1.7 * i), 0.15 * Math.sin(2.9 * i)];
  const [size, cos, sin] = [2 + Math.sin(i), Math.cos(5 * i), Math.sin(5 * i)];
  return Array.from({ length: 24 }, (_, p) => {
    const x = Math.cos((Math.PI * p) / 12);
    const y = width * Math.sin((Math.PI * p) / 12) + bend * x * x;
    return [
      size * (cos * x - sin * y) + 3 * Math.cos(3 * i),
      size * (sin * x + cos * y) + 3 * Math.sin(7 * i),
    ];
  });
}
const outlines = Array.from({ length: 200 }, (_, i) => leaf(i));

// Each aligned outline becomes one row: x₀, y₀, x₁, y₁, …
const [reference] = outlines;
const shapes = outlines.map((outline) =>
  kabschSync(outline, reference, { allowScaling: true }).transform(outline).flat(),
);
const modes = await PCA.fit(shapes, { nComponents: 2, whiten: true });
console.log(modes.summary());

// With `whiten`, a score of 1 is one standard deviation along a mode.
const widthOf = (shape: number[]) => Math.hypot(shape[12] - shape[36], shape[13] - shape[37]);
const widths = [-2, 0, 2].map((score) => widthOf(modes.inverseTransform([score, 0])));
console.log(
  `\nWidth at −2, 0 and +2 along the first mode: ${widths.map((width) => width.toFixed(2)).join(', ')}`,
);

const share = modes.cumulativeVarianceRatio[1];
console.log(`Two modes hold ${percent(share)} of the variation in shape.`);
assert(share > 0.99 && Math.abs(widths[2] - widths[0]) > 1, 'The modes are not the width and the bend.');
