import { kabsch, kabschSync } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { determinantOf, diagonal, identity, product, randomRotation, times } from '../support/algebra.js';
import { expectClose } from '../support/expectations.js';
import { moved } from '../support/motions.js';
import { randomRows, tabulate, toFloat32 } from '../support/planted.js';

const DIMENSIONS = [2, 3, 4, 7, 10];
const SEEDS = [1, 2, 3];
const mirrorOf = (d: number) => diagonal(tabulate(d, (j) => (j === 0 ? -1 : 1)));
const cloud = (rows: number, widths: number[], seed: number, shift = 0) =>
  moved(
    moved(randomRows(rows, widths.length, seed), diagonal(widths)),
    randomRotation(widths.length, seed + 50),
    shift,
  );

describe.each([
  ['kabsch', kabsch],
  ['kabschSync', async (...given: Parameters<typeof kabschSync>) => kabschSync(...given)],
] as [string, (...given: any[]) => ReturnType<typeof kabsch>][])('%s', (_, align) => {
  test.each([
    [1, [1e15, 1]],
    [1e8, [1, 1]],
  ])('turns a light point beside one at %d, with weights %j', async (far, weights) => {
    const [heavy, y, z] = diagonal([far, 1, 1]);
    const found = await align([heavy, y], [heavy, z], { weights, center: false });
    expectClose(found.transform(y), z, 1e-14);
  });

  describe.each([true, false])('with center: %s', (center) => {
    test.each([1e8, 1e12, 1e16, 1e20, 1e24])('recovers a motion under weights of %d', async (heavy) => {
      for (const d of DIMENSIONS) {
        for (const seed of SEEDS) {
          const moving = moved(randomRows(d + 5, d, seed), identity(d), center ? 100 : 0);
          const allowReflection = seed === 2;
          const turn = product(randomRotation(d, seed + 9), allowReflection ? mirrorOf(d) : identity(d));
          const target = moved(moving, turn, center ? -30 : 0, 2.5);
          for (const weights of [
            moving.map((_, i) => (i === 3 ? heavy : 1)),
            moving.map((_, i) => (i < 2 ? heavy : 1)),
            moving.map((_, i) => (i < 2 ? heavy : i === 2 ? Math.cbrt(heavy) : 1)),
            moving.map((_, i) => heavy ** Math.max(0, 1 - i / d)),
          ]) {
            const found = await align(moving, target, {
              weights,
              center,
              allowReflection,
              allowScaling: true,
            });
            expectClose(found.rotation, turn, 2e-8);
            expectClose(found.scale, 2.5, 1e-9);
          }
        }
      }
    });

    test.each([1e-4, 1e-6, 1e-8, 1e-10, 1e-12])('recovers the turn of a cloud %d wide', async (width) => {
      for (const d of DIMENSIONS) {
        for (const seed of SEEDS) {
          const widths = tabulate(d, (j) => (seed === 3 ? width ** (j / (d - 1)) : j === 0 ? 1 : width));
          const moving = cloud(40, widths, seed);
          const allowReflection = seed === 2;
          const turn = product(randomRotation(d, seed + 9), allowReflection ? mirrorOf(d) : identity(d));
          const found = await align(moving, moved(moving, turn), { center, allowReflection });
          // The points' own rounding leaves the angle open by ε / width.
          expectClose(found.rotation, turn, 1e-9 + 1e-15 / width);
        }
      }
    });

    test('gives unrelated points the limit of ever heavier weights', async () => {
      for (const d of DIMENSIONS) {
        const [moving, target] = [randomRows(d + 5, d, d), randomRows(d + 5, d, d + 20)];
        const fit = async (heavy: number) => {
          const weights = moving.map((_, i) => (i < (center ? 2 : 1) ? heavy : 1));
          return (await align(moving, target, { weights, center })).rotation;
        };
        expectClose(await fit(1e14), await fit(1e5), 1e-2);
        expectClose(await fit(1e24), await fit(1e14), 1e-9);
      }
    });
  });

  test.each([1e-280, 1, 1e280])(
    'reads many blocks of points times %d, but none of weight 0',
    async (gain) => {
      const [moving, turn] = [times(cloud(12_000, [1, 1e-9, 1e-9], 1), gain), randomRotation(3, 4)];
      const target = moved(moving, turn).with(11_000, [1e9 * gain, 0, 0]);
      const weights = moving.map((_, i) => (i === 11_000 ? 0 : 1 + (i % 3)));
      expectClose((await align(moving, target, { weights })).rotation, turn, 1e-7);
    },
  );

  test('moves light points, and leaves alone the directions that no point spans', async () => {
    const [a, b, c, ...rest] = randomRotation(6, 3);
    const found = await align([a, b], [a, c], { weights: [1e20, 1], center: false });
    expectClose(found.transform([a, b, ...rest]), [a, c, ...rest], 1e-12);
  });

  test.each([1, 1e4])('does not turn a mirrored octahedron of length %d', async (length) => {
    for (const seed of SEEDS) {
      const corners = [...diagonal([1, 1, length]), ...diagonal([-1, -1, -length])];
      const pose = randomRotation(3, seed);
      const found = await align(moved(corners, pose), moved(moved(corners, mirrorOf(3)), pose));
      expectClose(found.rotation, identity(3), 1e-9);
    }
  });

  describe.each([
    ['float64', (rows: number[][]) => rows, 0],
    ['float64 far from the origin', (rows: number[][]) => rows, 1e7],
    ['float32', (rows: number[][]) => rows.map((row) => Float32Array.from(row)), 0.5],
    ['float32 in plain arrays', toFloat32, 0.5],
  ])('the rounding of %s', (_, store, shift) => {
    const cases = [3, 20, 20_000].flatMap((rows) => SEEDS.map((seed) => [rows, seed]));

    test('does not spin collinear points', async () => {
      for (const [rows, seed] of cases) {
        const line = cloud(rows, [1, 0, 0], seed, shift);
        const weights = seed === 3 ? line.map((_, i) => (i < 2 ? 1e18 : 1)) : undefined;
        const found = await align(store(line), store(moved(line, identity(3), shift / 3, 1.1)), { weights });
        expectClose(found.rotation, identity(3), 1e-5);
      }
    });

    test('does not spin a few collinear points in many dimensions', async () => {
      for (let seed = 1; seed <= 10; seed++) {
        const line = cloud(
          5,
          tabulate(10, (j) => (j === 0 ? 1 : 0)),
          seed,
          6 * shift,
        );
        const found = await align(store(line), store(moved(line, identity(10), shift, 1.1)));
        expectClose(found.rotation, identity(10), 1e-5);
      }
    });

    test('does not mirror flat points', async () => {
      for (const [rows, seed] of cases) {
        const flat = cloud(rows, [1, seed === 2 ? 1e-4 : 1, 0], seed, shift);
        const weights = seed === 3 ? flat.map((_, i) => (i < 2 ? 1e18 : 1)) : undefined;
        const target = moved(flat, product(randomRotation(3, seed), mirrorOf(3)));
        const found = await align(store(flat), store(target), { weights, allowReflection: true });
        expect(determinantOf(found.rotation)).toBeCloseTo(1, 12);
      }
    });
  });
});
