import * as fc from 'fast-check';
import { PCA } from 'tfjs-pca';
import { controlLimits } from 'tfjs-pca/analysis';
import { describe, expect, test } from 'vitest';
import { confidenceEllipse } from '../../src/plot/ellipse.js';
import { placeNames } from '../../src/plot/name-placement.js';
import { formatNumber, shorten, textWidth } from '../../src/plot/text.js';
import { FONT_SIZE } from '../../src/plot/theme.js';
import { thin } from '../../src/plot/thinning.js';
import { expectClose } from '../support/expectations.js';
import { gaussian, randomRows, tabulate } from '../support/planted.js';

const ellipseOf = (points: number[][], confidence = 0.95) =>
  confidenceEllipse(
    {
      x: Float64Array.from(points, ([x]) => x),
      y: Float64Array.from(points, ([, y]) => y),
      rows: [...points.keys()],
    },
    confidence,
  );

describe('an ellipse', () => {
  test.each([
    [5, 0.95],
    [8, 0.5],
    [60, 0.9],
  ])('of %i normal points holds a new one with probability %f', (n, confidence) => {
    const next = gaussian(n);
    const point = (u = next(), v = next()) => [10 + 3 * u, -4 + 2 * u + 0.5 * v];
    const trials = 4000;
    const held = tabulate(trials, () => {
      const outline = ellipseOf(
        tabulate(n, () => point()),
        confidence,
      );
      const [x, y] = point();
      // The outline runs anticlockwise, so a point inside is to the left of every edge.
      return outline.slice(1).every(([x1, y1], i) => {
        const [x0, y0] = outline[i];
        return (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0);
      });
    });
    const standardError = Math.sqrt((confidence * (1 - confidence)) / trials);
    expectClose(held.filter(Boolean).length / trials, confidence, 3.5 * standardError);
  });

  test('of four points has the radius that F(2, 2) = 19 gives', () => {
    const outline = ellipseOf([1, -1].flatMap((x) => [1, -1].map((y) => [x, y])));
    const radius = Math.sqrt(((2 * 15) / (4 * 2)) * 19 * (4 / 3));
    expectClose(
      outline.map(([x, y]) => Math.hypot(x, y)),
      outline.map(() => radius),
      1e-12,
    );
  });

  test("lies where a model of its points has Hotelling's limit", () =>
    fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 4, max: 200 }),
        fc.integer({ min: 5, max: 99 }),
        fc.nat(1e6),
        async (n, percent, seed) => {
          const points = randomRows(n, 2, seed).map(([u, v]) => [100 + u, 5 * u - v]);
          const pca = await PCA.fit(points);
          const { t2 } = controlLimits(pca, points, { confidence: percent / 100 });
          const found = pca.hotellingT2(ellipseOf(points, percent / 100));
          expectClose(
            found,
            found.map(() => t2),
            0,
            1e-6,
          );
        },
      ),
      { seed: 1, numRuns: 40 },
    ));

  test('is a segment for points on a line, a point for equal ones, and nothing for two', () => {
    for (const [x, y] of ellipseOf(tabulate(5, (i) => [i, 2 * i + 1]))) expect(y).toBeCloseTo(2 * x + 1, 5);
    for (const [x, y] of ellipseOf(tabulate(5, (i) => [3, i])))
      expect([x, Number.isFinite(y)]).toEqual([3, true]);
    expect(new Set(ellipseOf(tabulate(5, () => [3, 4])).map(String))).toEqual(new Set(['3,4']));
    expect(ellipseOf(tabulate(2, (i) => [i, i]))).toEqual([]);
  });
});

const pixel = fc.integer({ min: 0, max: 400 });

test('thinning keeps to its budget, and leaves every dot a neighbour of its own layer', () =>
  fc.assert(
    fc.property(
      fc.array(fc.tuple(pixel, pixel, fc.nat(2)), { maxLength: 300, size: 'max' }),
      fc.integer({ min: 3, max: 100 }),
      (dots, budget) => {
        const [x, y, layers] = [0, 1, 2].map((field) => dots.map((dot) => dot[field]));
        const { counts, cell } = thin([...dots.keys()], { x, y, layer: (dot) => layers[dot] }, budget);
        const kept = [...counts.keys()];
        expect(kept.length).toBeLessThanOrEqual(budget);
        expect([...counts.values()].reduce((a, b) => a + b, 0)).toBe(dots.length);
        const standsFor = (a: number, b: number) =>
          layers[a] === layers[b] && Math.abs(x[a] - x[b]) <= cell && Math.abs(y[a] - y[b]) <= cell;
        expect(dots.every((_, dot) => kept.some((other) => standsFor(other, dot)))).toBe(true);
      },
    ),
    { seed: 1 },
  ));

test('names stay in the picture and off each other', () => {
  const frame = { width: 400, height: 400, marginTop: 0, marginRight: 0, marginBottom: 0, marginLeft: 0 };
  const tip = fc.record({ x: pixel, y: pixel, width: fc.integer({ min: 5, max: 180 }) });
  return fc.assert(
    fc.property(fc.array(tip, { maxLength: 30, size: 'max' }), (tips) => {
      const places = placeNames([{ x: 300, y: 100, width: 50 }, ...tips], { x: 200, y: 200 }, frame);
      expect(places[0]).toBeDefined();
      const boxes = places.filter((box) => box !== undefined);
      const clashes = boxes.filter(
        (a, i) =>
          Math.abs(a.x - 200) + a.width / 2 > 200 ||
          boxes
            .slice(i + 1)
            .some((b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < FONT_SIZE),
      );
      expect(clashes).toEqual([]);
    }),
    { seed: 1 },
  );
});

test('a shortened name fits, and keeps whole characters', () =>
  fc.assert(
    fc.property(
      fc.string({ unit: 'grapheme', maxLength: 60 }),
      fc.integer({ min: 12, max: 200 }),
      (text, width) => {
        const short = shorten(text, width);
        expect(textWidth(short)).toBeLessThanOrEqual(width);
        expect(short).not.toMatch(/\p{Surrogate}/u);
      },
    ),
    { seed: 1 },
  ));

test('names that differ at their ends still differ when shortened', () => {
  const [first, second] = [1, 2].map((i) => shorten(`temperature_of_the_reactor_${i}`, 90));
  expect(first).toMatch(/^temp.*….*_1$/);
  expect(second).toMatch(/_2$/);
});

test('numbers are short at every size', () => {
  const texts = [0, -0.5, 0.30000000000000004, 12.345, 54321.9, 2e6, -1.2345e-7].map(formatNumber);
  expect(texts).toEqual(['0', '−0.5', '0.3', '12.3', '54,322', '2e+6', '−1.23e-7']);
});
