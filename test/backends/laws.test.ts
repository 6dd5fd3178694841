import * as tf from '@tensorflow/tfjs-core';
import * as fc from 'fast-check';
import { PCA } from 'tfjs-pca';
import { test } from 'vitest';
import { expectClose } from '../support/expectations.js';
import { dot, orthonormalRows, planted, tabulate, uniform } from '../support/planted.js';

// One shape, so that the GPU backends compile their shaders once.
const [N, D] = [45, 5];
const cases = fc.record({
  seed: fc.nat(1e6),
  solver: fc.constantFrom('eig', 'svd', 'qr' as const),
  precision: fc.constantFrom('float32', 'float64' as const),
  exponent: fc.integer({ min: -9, max: 9 }),
});

/** `change` gives the changed rows, what each component becomes, and the factor on the variances. */
function law(name: string, change: (rows: number[][], seed: number, size: number) => any) {
  const property = fc.property(cases, async ({ seed, exponent, ...options }) => {
    const given = planted(N, D, [16, 8, 4, 2, 1], seed).rows;
    const { rows, turn = (axis) => axis, gain = 1 } = change(given, seed, 10 ** exponent);
    const [before, after] = [await PCA.fit(given, options as any), await PCA.fit(rows, options as any)];
    expectClose(
      after.explainedVariance,
      before.explainedVariance.map((value) => gain * value),
      0,
      1e-5,
    );
    expectClose(
      after.components.map((axis, i) => Math.abs(dot(axis, turn(before.components[i])))),
      new Array(D).fill(1),
      1e-6,
    );
  });
  test(name, () => fc.assert(property, { seed: 1, numRuns: tf.getBackend().startsWith('web') ? 6 : 30 }));
}

const shuffled = <T>(items: T[], seed: number) => {
  const keys = tabulate(items.length, uniform(seed));
  return [...items.keys()].sort((a, b) => keys[a] - keys[b]).map((i) => items[i]);
};

law('shifting changes nothing', (rows, _, size) => ({
  rows: rows.map((row) => row.map((value, j) => value + size * j)),
}));

law('scaling multiplies the variances by the square', (rows, _, size) => ({
  rows: rows.map((row) => row.map((value) => -size * value)),
  gain: size ** 2,
}));

law('rotating turns the components', (rows, seed) => {
  const rotation = orthonormalRows(D, D, seed + 1);
  const turn = (row) => rotation.map((axis) => dot(axis, row));
  return { rows: rows.map(turn), turn };
});

law('the order of the rows does not matter', (rows, seed) => ({ rows: shuffled(rows, seed) }));

law('permuting the columns permutes the entries', (rows, seed) => {
  const turn = (row) => shuffled(row, seed);
  return { rows: rows.map(turn), turn };
});
