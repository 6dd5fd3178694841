import * as fc from 'fast-check';
import { kabsch, kabschSync } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { determinantOf, diagonal, identity, mapEntries, randomRotation, times } from '../support/algebra.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { expectMotion, KABSCH_CASES, moved } from '../support/motions.js';
import { randomRows, tabulate } from '../support/planted.js';

const points = randomRows(20, 3);
const turn = randomRotation(3);
const mirror = diagonal([1, 1, -1]);

describe.each([
  ['kabsch', kabsch],
  ['kabschSync', async (...given: Parameters<typeof kabschSync>) => kabschSync(...given)],
] as [string, (...given: any[]) => ReturnType<typeof kabsch>][])('%s', (_, align) => {
  test.each(KABSCH_CASES)("gives SciPy's answer for $name", async (answer) => {
    expectMotion(await align(answer.moving, answer.target, answer.options), answer, 1e-13);
  });

  test('recovers a planted motion in any number of dimensions', () =>
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 7 }),
        fc.nat(1e6),
        fc.integer({ min: -9, max: 9 }),
        async (d, seed, power) => {
          const [moving, rotation, scale] = [
            randomRows(d + 6, d, seed),
            randomRotation(d, seed + 1),
            2.5 ** power,
          ];
          const target = moved(moving, rotation, 3 * scale, scale);
          const found = await align(moving, target, { allowScaling: true });
          expectClose(found.rotation, rotation, 1e-12);
          expectClose([found.scale, found.rmsd], [scale, 0], 1e-12 * scale);
          expectClose(found.transform(moving), target, 1e-12 * scale);
          expectClose(found.inverseTransform(target), moving, 1e-12);
        },
      ),
      { seed: 1 },
    ));

  test('aligns in 64 dimensions', async () => {
    const [moving, rotation] = [randomRows(200, 64), randomRotation(64, 2)];
    expectClose((await align(moving, moved(moving, rotation))).rotation, rotation, 1e-13);
  });

  test('mirrors only when that is allowed', async () => {
    const proper = await align(points, moved(points, mirror));
    expectClose(determinantOf(proper.rotation), 1, 1e-14);
    expect(proper.rmsd).toBeGreaterThan(1);
    expectClose(
      (await align(points, moved(points, mirror), { allowReflection: true })).rotation,
      mirror,
      1e-14,
    );
  });

  test.each([
    ['planar', moved(moved(points, diagonal([1, 1, 0])), randomRotation(3, 5))],
    ['collinear', points.map(([t]) => [3 * t, t, 2 * t])],
    ['two', points.slice(0, 2)],
    ['coincident', points.map(() => [0.1, 0.2, 0.3])],
    ['single', points.slice(0, 1)],
  ])('gives a proper rotation for %s points', async (_, moving) => {
    for (const motion of [turn, mirror, times(identity(3), -1)]) {
      for (const options of [{}, { allowReflection: true, allowScaling: true }]) {
        const target = moved(moving, motion, 4);
        const found = await align(moving, target, options);
        expectClose([determinantOf(found.rotation), found.scale, found.rmsd], [1, 1, 0], 1e-9);
        expectClose(found.transform(moving), target, 1e-9);
      }
    }
  });

  test('does not spin collinear points about their line', async () => {
    const line = points.map(([t]) => [3 * t, t, 2 * t]);
    expectClose((await align(line, moved(line, identity(3), 1))).rotation, identity(3), 1e-4);
  });

  test('fits a long, thin set to the last digits', async () => {
    const needle = moved(moved(points, diagonal([1, 1e-4, 1e-4])), randomRotation(3, 5));
    const found = await align(needle, moved(needle, turn));
    expectClose(found.rotation, turn, 1e-7);
    expect(found.rmsd).toBeLessThan(1e-11);
  });

  test('takes a weight of 2 as a pair given twice, and ignores one of 0', async () => {
    const target = [...randomRows(19, 3, 2), [1e30, 0, 0]];
    const weights = tabulate(20, (i) => (i === 0 ? 2 : i === 19 ? 0 : 1));
    const repeat = (rows: number[][]) => [rows[0], ...rows.slice(0, 19)];
    const options = { allowScaling: true };
    expectMotion(
      await align(points, target, { weights, ...options }),
      await align(repeat(points), repeat(target), options),
      1e-13,
    );
  });

  test('loses nothing far from the origin', async () => {
    const whole = mapEntries(points, (value) => Math.round(100 * value));
    const quarterTurn = [
      [0, -1, 0],
      [1, 0, 0],
      [0, 0, 1],
    ];
    const found = await align(moved(whole, identity(3), 1e12), moved(whole, quarterTurn, -1e12));
    expectClose(found.rotation, quarterTurn, 1e-11);
    expect(found.rmsd).toBeLessThan(1e-3);
  });

  test.each([1e-300, 1e-25, 1e25, 1e300])('scales with points times %d', async (gain) => {
    const { moving, target, rotation, rmsd } = KABSCH_CASES[0];
    const found = await align(times(moving, gain), times(target, gain));
    expectClose(found.rotation, rotation, 1e-13);
    expectClose(found.rmsd, rmsd * gain, 0, 1e-12);

    const collapsed = times(moving, 0);
    const spread = (await align(collapsed, target)).rmsd;
    expectClose((await align(collapsed, times(target, gain))).rmsd, spread * gain, 0, 1e-12);
    expectClose((await align(times(target, gain), collapsed)).rmsd, spread * gain, 0, 1e-12);
    expectClose((await align(points, times(points, gain), { allowScaling: true })).scale, gain, 0, 1e-12);
  });

  test('shrinks to the centre where no turn helps', async () => {
    const found = await align([[1], [3]], [[9], [5]], { allowScaling: true });
    expect([found.scale, found.rmsd, found.translation]).toEqual([0, 2, [7]]);
  });

  test('takes flat data, and matches records by name', async () => {
    const target = moved(points, turn, 1);
    const flat = { data: Float64Array.from(points.flat()), shape: [20, 3] };
    expectClose((await align(flat, target)).rotation, turn, 1e-14);
    expect([...flat.data]).toEqual(points.flat());

    const found = await align(
      points.map(([x, y, z]) => ({ x, y, z })),
      target.map(([x, y, z]) => ({ z, y, x })),
    );
    expectClose(found.rotation, turn, 1e-14);
    expectClose(found.transform({ z: 0, y: 0, x: 0 }), [1, 1, 1], 1e-14);
  });

  test('refuses bad input', async () => {
    const broken = points.with(13, [0, Infinity, 0]);
    await expectFailure(() => align(points, points.slice(1)), 'INVALID_SHAPE', /\[20, 3\].*\[19, 3\]/);
    await expectFailure(() => align([], []), 'INVALID_SHAPE');
    await expectFailure(() => align(points), 'INVALID_INPUT', 'undefined');
    await expectFailure(() => align(points, broken), 'NON_FINITE', 'row 13, column 1');
    await expectFailure(() => align(points, points, { weights: [1] }), 'INVALID_OPTION', '20');
    await expectFailure(
      () => align(points, points, { weights: tabulate(20, () => 0) }),
      'INVALID_OPTION',
      'weight',
    );
    await expectFailure(() => align(points, points, { scale: true }), 'INVALID_OPTION', 'allowScaling');
    for (const gain of [1e-200, 1e200]) {
      await expectFailure(
        () => align(times(points, gain), times(points, 1 / gain), { allowScaling: true }),
        'OUT_OF_RANGE',
      );
    }
  });
});

test('the RMSD does not depend on where a far point comes in the order', () => {
  const moving = randomRows(1000, 3);
  const target = moving.map((row, i) => row.map((value, j) => value + 1e-3 * Math.sin(i * i + j)));
  moving[0][0] = target[0][0] = 1e9;
  const reversed = kabschSync([...moving].reverse(), [...target].reverse());
  expectClose(kabschSync(moving, target).rmsd, reversed.rmsd, 0, 2e-8);
});
