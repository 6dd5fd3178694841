// tfjs 4.22 gives wrong numbers, without an error, on each of these paths. The library must step around them.
import * as tf from '@tensorflow/tfjs-core';
import { AffineMap, chain, linalg, PCA, Standardizer } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { matMul } from '../../src/engine/tensor-ops.js';
import {
  expectClose,
  expectFailure,
  expectPromiseKept,
  independentPca,
  owned,
  read,
  tensorOf,
} from '../support/expectations.js';
import { waves } from '../support/large-data.js';
import { dot, orthonormalRows, planted, randomRows, toFloat32 } from '../support/planted.js';

const precision = 'float32';
const transposed = (matrix: number[][]) => matrix[0].map((_, j) => matrix.map((row) => row[j]));
const pairs = (a: number[][], b: number[][]) => a.map((left) => b.map((right) => dot(left, right)));

describe("WebGPU's transposeB is wrong for a long shared side and a small result", () => {
  const rows = toFloat32(randomRows(16, 2048));

  test('in a product', async () => {
    const [a, b] = [tensorOf(rows), tensorOf(rows.toReversed())];
    const product = tf.tidy(() => matMul(a, b, { transposeB: true }));
    expectClose(await read(product), pairs(rows, rows.toReversed()), 2e-2);
  });

  test('in a fit and a transform', async () => {
    const pca = owned(await PCA.fit(tensorOf(rows), { nComponents: 15, precision }));
    expectPromiseKept(pca, independentPca(rows), precision);
    expectClose(await read(pca.transform(tensorOf(rows))), pca.transform(rows), 5e-4);
  });
});

describe("wasm caches a product's right operand whatever its shape", () => {
  test('in an input that the caller has multiplied under another shape', async () => {
    const rows = toFloat32(randomRows(8, 6));
    const x = tensorOf(rows);
    tf.tidy(() => void tf.matMul(tf.ones([2, 6]), tf.reshape(x, [6, 8])));
    const pca = await PCA.fit(x, { center: false, precision });
    expectPromiseKept(pca, independentPca(rows, { center: false }), precision);
  });
});

// wasm's fused bias is wrong with a transpose flag, and takes its rank from the shape that its data first had.
test.each([
  [1, 4, 4],
  [4, 4, 4],
  [6, 2, 8],
  [4, 1, 1],
])('a bias is added rightly to %i rows, between %i components and %i features', async (n, k, d) => {
  const pca = owned(
    await PCA.fit(
      randomRows(20, d).map((row) => row.map((value) => value + 0.5)),
      { nComponents: k },
    ),
  );
  const [x, y] = [randomRows(n, d, 2), randomRows(n, k, 3)];
  expectClose(await read(pca.transform(tensorOf(x))), pca.transform(x), 1e-5);
  expectClose(await read(pca.inverseTransform(tensorOf(y))), pca.inverseTransform(y), 1e-5);
});

describe('WebGL sums the padding of an odd shared side, which a broadcast fills', () => {
  const rows = toFloat32(randomRows(7, 3).map((row) => row.map((value, j) => value + 100 * (j + 1))));

  test.each([false, true])('in a product, with transposeB: %s', async (transposeB) => {
    const x = transposeB ? transposed(rows) : rows;
    const product = tf.tidy(() => {
      const moved = tf.sub<tf.Tensor2D>(x, tf.fill(transposeB ? [3, 1] : [1, 3], 100));
      return matMul(moved, moved, { transposeA: !transposeB, transposeB });
    });
    const columns = transposed(rows).map((column) => column.map((value) => value - 100));
    expectClose(await read(product), pairs(columns, columns), 1e-2, 1e-5);
  });

  test.each([
    ['tall', rows],
    ['wide', transposed(rows)],
  ])('in a %s fit', async (_, x) => {
    expectPromiseKept(
      await PCA.fit(tensorOf(x), { nComponents: 2, precision }),
      independentPca(x),
      precision,
    );
  });

  test("in a transform, where a neighbour's Infinity must not reach a row", async () => {
    const basis = orthonormalRows(3, 3);
    const map = owned(
      chain(new AffineMap({ shift: rows[0], basis }), new AffineMap({ shift: [1, 2, 3], basis })),
    );
    const found = await read(map.transform(tensorOf([[Infinity, 1, NaN], ...rows.slice(1)])));
    expect(found[0].filter(Number.isFinite)).toEqual([]);
    expectClose(found.slice(1), map.transform(rows.slice(1)), 1e-4);
  });
});

describe('tf.tensor2d misreads some arrays', () => {
  const { rows, ...truth } = planted(6, 3, [4, 2, 1]);

  test('ragged rows with the right total are refused', async () => {
    await expectFailure(() => PCA.fit([[1, 2], [3], [4, 5, 6]], { precision }), 'INVALID_SHAPE', /row 1/i);
  });

  test('rows and flat data in Float64Arrays are fitted', async () => {
    const flat = { data: Float64Array.from(rows.flat()), shape: [6, 3] as [number, number] };
    for (const x of [rows.map((row) => Float64Array.from(row)), flat]) {
      expectPromiseKept(await PCA.fit(x, { precision }), truth, precision);
    }
  });

  test('a Float32Array, which it aliases, is neither changed nor kept', async () => {
    const data = Float32Array.from(rows.flat());
    const pca = await PCA.fit({ data, shape: [6, 3] }, { precision });
    expect(data).toEqual(Float32Array.from(rows.flat()));
    data.fill(0);
    expectPromiseKept(pca, truth, precision);
  });
});

test('a seed of 0, which tf.randomNormal ignores, repeats a fit', async () => {
  // With a flat spectrum, the components depend on nothing but the starting vectors.
  const x = tensorOf(planted(64, 32, Array(32).fill(1)).rows);
  const fit = async (seed: number) =>
    (await PCA.fit(x, { nComponents: 1, solver: 'qr', seed, precision })).components[0];
  expect(await fit(0)).toEqual(await fit(0));
  expect(await fit(0)).not.toEqual(await fit(1));
});

describe.each([1, 1e20, 1e-25])(
  'tf.linalg.qr gives NaN for a zero column, and for entries near %d',
  (size) => {
    const rows = toFloat32(randomRows(8, 3).map(([a, b]) => [a * size, 0, b * size]));

    test("with orthogonalizer: 'householder'", async () => {
      const pca = await PCA.fit(tensorOf(rows), { solver: 'qr', orthogonalizer: 'householder', precision });
      expectPromiseKept(pca, independentPca(rows), precision);
    });

    test('with linalg.qr', async () => {
      const { q, r } = await linalg.qr(rows, { precision });
      expectClose(pairs(q, transposed(r)), rows, 1e-5 * size);
    });
  },
);

describe('WebGL takes 0/0 for 1, and backends lose NaN in comparisons', () => {
  test('a constant column scales to 0', async () => {
    const x = tensorOf(randomRows(6, 2).map(([a]) => [a, 9.81]));
    const standardizer = owned(await Standardizer.fit(x, { precision }));
    expect((await read(standardizer.transform(x))).map(([, value]) => Math.abs(value))).toEqual(
      Array(6).fill(0),
    );
  });

  test.each([NaN, Infinity, -Infinity])('%d deep in a tensor is found', async (value) => {
    const rows = randomRows(1000, 4);
    rows[613][2] = value;
    await expectFailure(() => PCA.fit(tensorOf(rows), { precision }), 'NON_FINITE', 'row 613, column 2');
  });
});

test('long sums keep their digits, though only cpu accumulates in float64', async () => {
  const { data, shape, ...truth } = waves(2 ** 18, 2, [4, 1]);
  const pca = await PCA.fit(owned(tf.tensor2d(data, shape)), { center: true, precision });
  expectClose(pca.mean, [1, 1], 1e-5);
  expectPromiseKept(pca, truth, precision);
});
