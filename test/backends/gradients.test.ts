import * as tf from '@tensorflow/tfjs';
import * as fc from 'fast-check';
import { chain, PCA, Standardizer, type Transform, Whitener } from 'tfjs-pca';
import { affineLayer } from 'tfjs-pca/layers';
import { expect, test } from 'vitest';
import { expectClose, owned, read, tensorOf } from '../support/expectations.js';
import { stack } from '../support/models.js';
import { dot, orthonormalRows, randomRows, tabulate, toFloat32 } from '../support/planted.js';

const rows = toFloat32(randomRows(30, 7).map((row) => row.map((value, j) => (j + 1) * value + 100 * j)));
const standardizer = await Standardizer.fit(rows);
const pca = await PCA.fit(rows, { nComponents: 3, scale: true, whiten: true });

/** The gradient of Σ dy·f(x), from central differences in float64. They are exact up to degree 2. */
function differences(f: (row: number[]) => number[], x: number[][], dy: number[][]) {
  const moved = (row: number[], j: number, step: number) =>
    f(row.map((value, c) => value + (c === j ? step : 0)));
  return x.map((row, i) =>
    row.map((_, j) => dot(dy[i], moved(row, j, 0.5)) - dot(dy[i], moved(row, j, -0.5))),
  );
}

const gradientOf = (f: (x: tf.Tensor) => tf.Tensor, x: number[][], dy: number[][]) =>
  read(tf.grad(f)(tensorOf(x), tensorOf(dy)));

function modelOf(k: number, d: number) {
  const components = orthonormalRows(k, d);
  return owned(PCA.fromComponents({ components, mean: randomRows(1, d, 5)[0] }));
}

const times = (left: number[][], right: number[][]) =>
  left.map((row) => right[0].map((_, j) => row.reduce((total, value, c) => total + value * right[c][j], 0)));
const transposed = (matrix: number[][]) => matrix[0].map((_, j) => matrix.map((row) => row[j]));

test.each(
  Object.entries<Transform>({
    PCA: pca,
    Standardizer: standardizer,
    'low-rank ZCA': await Whitener.fit(rows.slice(0, 3), { epsilon: 0.5 }),
    'a chain': chain(standardizer, await Whitener.fit(standardizer.transform(rows))),
  }),
)('%s has the right gradient both ways', async (_, transform) => {
  owned(transform);
  const [x, y] = [rows.slice(0, 5), randomRows(5, transform.nOutputs, 2)];
  const dx = randomRows(5, 7, 3);
  const forward = (x) => transform.transform(x);
  const inverse = (y) => transform.inverseTransform(y);
  expectClose(await gradientOf(forward as any, x, y), differences(forward as any, x, y), 1e-5);
  expectClose(await gradientOf(inverse as any, y, dx), differences(inverse as any, y, dx), 1e-4);
});

test.each(['reconstructionError', 'hotellingT2', 'logLikelihood'])(
  '%s has the right gradient',
  async (name) => {
    const x = rows.slice(0, 5);
    const found = await read(tf.grad((x) => owned(pca)[name](x))(tensorOf(x)));
    expectClose(
      found,
      differences(
        (row) => [pca[name](row)],
        x,
        tabulate(5, () => [1]),
      ),
      1e-4,
    );
  },
);

// With a flag for the transpose, WebGPU gets these wrong: a shared length above 2,000 and a small result.
test.each([
  [16, 16, 2048],
  [3, 5, 2001],
])('gradients are right for %i rows, %i components and %i features', async (n, k, d) => {
  const model = modelOf(k, d);
  const [wide, narrow] = [randomRows(n, d, 2), randomRows(n, k, 3)];
  const { components } = model;
  expectClose(await gradientOf((x) => model.transform(x), wide, narrow), times(narrow, components), 2e-5);
  expectClose(
    await gradientOf((y) => model.inverseTransform(y), narrow, wide),
    times(wide, transposed(components)),
    2e-5,
  );
});

test.each([5, 2048])("a trainable layer's weights get the right gradient from %i rows", async (n) => {
  const model = modelOf(3, 7);
  const layer = affineLayer(model, { trainable: true });
  stack(layer);
  const [x, dy] = [randomRows(n, 7, 2), randomRows(n, 3, 3)];
  const { value, grads } = tf.variableGrads(() =>
    tf.sum(tf.mul(layer.apply(tf.tensor2d(x)) as tf.Tensor, tf.tensor2d(dy))),
  );
  value.dispose();
  expect(Object.keys(grads)).toHaveLength(1);
  const centered = x.map((row) => row.map((value, j) => value - model.mean[j]));
  expectClose(await read(Object.values(grads)[0]), times(transposed(centered), dy), 1e-6 * n);
});

test('gradients pass through feature maps, and through gradients', async () => {
  const model = modelOf(3, 7);
  const energy = (x: tf.Tensor) => tf.div(tf.sum(tf.square(model.transform(x))), 2);
  const v = randomRows(6, 7, 4);
  const maps = (values: number[][]) => owned(tf.tensor(values.flat(), [2, 3, 7]));
  const curvature = tf.grad(tf.grad(energy))(maps(randomRows(6, 7)), maps(v));
  expectClose(await read(curvature), times(times(v, transposed(model.components)), model.components), 1e-5);
});

test('the gradient of transform is the map back for directions, at any shape', async () => {
  const size = fc.integer({ min: 1, max: 9 });
  const law = fc.property(size, size, size, async (n, k, more) => {
    const model = modelOf(k, k + more - 1);
    const dy = randomRows(n, k);
    const found = await gradientOf((x) => model.transform(x), randomRows(n, model.nFeatures), dy);
    expectClose(found, model.inverseTransformDirection(dy), 1e-5);
  });
  await fc.assert(law, { seed: 1, numRuns: 8 });
});
