import { kabsch, kabschSync } from 'tfjs-pca';
import { expect, test } from 'vitest';
import { determinantOf, diagonal, randomRotation, times } from '../support/algebra.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { expectMotion, KABSCH_CASES, moved } from '../support/motions.js';
import { randomRows, tabulate, toFloat32 } from '../support/planted.js';

const float32 = { precision: 'float32' } as const;
const points = randomRows(8, 3);
const turn = randomRotation(3);

test.each(KABSCH_CASES)("tensors give SciPy's answer for $name", async (answer) => {
  const [moving, target] = [tensorOf(answer.moving), tensorOf(answer.target)];
  const found = owned(await kabsch(moving, target, { ...answer.options, ...float32 }));
  expectMotion(found, answer, 3e-6);
  const aligned = found.transform(moving);
  expectClose(await read(aligned), found.transform(answer.moving), 2e-5);
  expectClose(await read(found.inverseTransform(aligned)), answer.moving, 2e-5);
});

test.each([
  ['mirrored', points],
  ['planar', moved(moved(points, diagonal([1, 1, 0])), turn)],
  ['collinear', points.map(([t]) => [3 * t, t, 2 * t])],
  ['coincident', points.map(() => [0.1, 0.2, 0.3])],
])('%s tensors get a proper rotation', async (_, moving) => {
  const target = moved(moving, diagonal([1, -1, 1]), 2);
  for (const precision of ['auto', 'float32'] as const) {
    const found = await kabsch(tensorOf(moving), tensorOf(target), { precision });
    expectClose(determinantOf(found.rotation), 1, 1e-12);
    expectClose(found.rmsd, kabschSync(moving, target).rmsd, 1e-5);
  }
});

test.each([1e-25, 1e25])('tensors times %d', async (gain) => {
  const { moving, target, rotation, rmsd } = KABSCH_CASES[0];
  const found = await kabsch(tensorOf(times(moving, gain)), tensorOf(times(target, gain)), float32);
  expectClose(found.rotation, rotation, 3e-6);
  expectClose(found.rmsd, rmsd * gain, 0, 3e-5);
  const collapsed = await kabsch(tensorOf(times(moving, 0)), tensorOf(times(target, gain)), float32);
  expectClose(collapsed.rmsd, kabschSync(times(moving, 0), target).rmsd * gain, 0, 3e-5);
});

test('a tensor aligns with plain rows far from the origin', async () => {
  const moving = toFloat32(points);
  const found = await kabsch(tensorOf(moving), moved(moving, turn, 1e9), float32);
  expectClose(found.rotation, turn, 3e-6);
  expect(found.rmsd).toBeLessThan(1e-5);
});

test.each([
  ['round', 1, 'float32'],
  ['long and thin', 1e-3, 'auto'],
] as const)('a large cloud that is %s gives the float64 answer', async (_, width, precision) => {
  // More than one block of rows on the CPU backends.
  const count = 70_001;
  const noise = randomRows(count, 3, 2);
  const cloud = moved(moved(randomRows(count, 3), diagonal([1, width, width])), randomRotation(3, 5), 10);
  const noisy = moved(cloud, turn, -30, 2).map((row, i) =>
    row.map((value, j) => value + width * noise[i][j]),
  );
  const [moving, target] = [cloud, noisy].map(toFloat32);
  const options = { weights: tabulate(count, (i) => i % 3), allowScaling: true };
  const found = await kabsch(tensorOf(moving), tensorOf(target), { ...options, precision });
  expectMotion(found, kabschSync(moving, target, options), 3e-6);
});

test.each([1e8, 1e16, 1e24])('light points count beside a weight of %d', async (heavy) => {
  const moving = toFloat32(randomRows(20_000, 3));
  const mirrored = moving.map(([x, y, z]) => [y, z, -x]);
  const weights = moving.map((_, i) => (i === 7 ? heavy : 1));
  const options = { weights, center: false, allowReflection: true };
  const found = await kabsch(tensorOf(moving), tensorOf(mirrored), options);
  expectClose(
    found.transform(points),
    points.map(([x, y, z]) => [y, z, -x]),
    1e-5,
  );
});

test('bad tensors are refused', async () => {
  const broken = tensorOf(points.with(5, [0, 0, NaN]));
  await expectFailure(() => kabsch(tensorOf(points), broken, float32), 'NON_FINITE', 'column 2');
  await expectFailure(() => kabsch(tensorOf(points), points.slice(1)), 'INVALID_SHAPE', '[7, 3]');
  await expectFailure(() => kabschSync(points, broken as any), 'INVALID_INPUT', 'await kabsch');
  await expectFailure(() => kabsch(broken, broken, { signal: AbortSignal.abort(), ...float32 }), 'ABORTED');
});
