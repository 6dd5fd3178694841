import * as tf from '@tensorflow/tfjs';
import { AffineMap, PCA } from 'tfjs-pca';
import { affineLayer } from 'tfjs-pca/layers';
import { describe, expect, test } from 'vitest';
import { digits } from '../support/datasets.js';
import {
  expectClose,
  expectFailure,
  expectPromiseKept,
  owned,
  read,
  tensorOf,
} from '../support/expectations.js';
import { stack } from '../support/models.js';
import { orthonormalRows, planted, randomRows, tabulate } from '../support/planted.js';
import { device, isWebGl, withFlags } from './devices.js';

const precision = 'float32';

describe
  .runIf(isWebGl)
  .each([
    { WEBGL_FORCE_F16_TEXTURES: true, WEBGL_RENDER_FLOAT32_ENABLED: undefined },
    { WEBGL_RENDER_FLOAT32_ENABLED: false },
  ])('half-precision WebGL, by %j', (flags: any) => {
  test('gives right fits by default, of arrays and of tensors', async () => {
    await withFlags(flags);
    const rounded = await read(tf.mul(tensorOf([[2049]]), 1));
    expect(rounded, 'the device really rounds').not.toEqual([[2049]]);
    const rows = digits.rows.map((row) => row.map((value) => value + 4097));
    for (const x of [rows, tensorOf(rows)]) {
      const pca = await PCA.fit(x, { nComponents: digits.expected.nComponents });
      expect(pca.info.precision).toBe('float64');
      expectClose(pca.explainedVariance, digits.expected.explainedVariance, 0, 1e-9);
      expectClose(pca.transform(rows.slice(0, 5)), digits.expected.scoresOfFirstRows, 1e-6);
    }
  });

  test("refuses 'float32', tensor transforms and the layer", async () => {
    await withFlags(flags);
    const rows = randomRows(10, 3);
    const pca = await PCA.fit(rows);
    await expectFailure(() => PCA.fit(rows, { precision }), 'PRECISION_LOSS', 'half-precision');
    await expectFailure(() => pca.transform(tensorOf(rows)), 'PRECISION_LOSS', 'plain arrays');
    await expectFailure(() => pca.inverseTransform(tensorOf(rows)), 'PRECISION_LOSS', 'plain arrays');
    const layer = affineLayer(pca);
    stack(layer);
    await expectFailure(() => layer.apply(tensorOf(rows)), 'PRECISION_LOSS', 'plain arrays');
  });
});

describe.runIf(isWebGl)('with textures of at most 64 × 64', () => {
  const lower = () => withFlags({ WEBGL_MAX_TEXTURE_SIZE: 64 });

  test.each([
    [1500, 12],
    [12, 1500],
  ])('%i × %i plain data is fitted in blocks', async (n, d) => {
    await lower();
    const { rows, ...truth } = planted(n, d, [9, 4, 1]);
    const pca = await PCA.fit(rows, { nComponents: 2, precision });
    expect(pca.info.backend).toBe('webgl');
    expectPromiseKept(pca, truth, precision);
  });

  test('a tensor that no texture holds is fitted by default, and otherwise refused', async () => {
    await lower();
    const { rows, ...truth } = planted(3000, 12, [9, 4, 1]);
    const x = tensorOf(rows);
    const pca = owned(await PCA.fit(x, { nComponents: 2 }));
    expectPromiseKept(pca, truth);
    await expectFailure(() => pca.transform(x), 'TOO_LARGE', '3000 × 12');
    await expectFailure(() => PCA.fit(x, { nComponents: 2, precision }), 'TOO_LARGE');
  });

  test("components that no texture holds are found by default, and refused under 'float32'", async () => {
    await lower();
    const { rows, ...truth } = planted(
      200,
      100,
      tabulate(100, (i) => 100 - i),
    );
    const pca = owned(await PCA.fit(rows));
    expectPromiseKept(pca, truth);
    await expectFailure(() => PCA.fit(rows, { precision }), 'TOO_LARGE', 'float64');
    await expectFailure(() => pca.transform(tensorOf(rows.slice(0, 2))), 'TOO_LARGE', '100 × 100');
  });

  test.each([
    [4096, 1],
    [1365, 3],
    [1, 4095],
  ])('a %i × %i tensor that just fits is transformed', async (n, d) => {
    await lower();
    const map = owned(new AffineMap({ shift: randomRows(1, d)[0], basis: orthonormalRows(1, d) }));
    const rows = randomRows(n, d, 2);
    expectClose(await read(map.transform(tensorOf(rows))), map.transform(rows), 1e-4);
  });
});

test('a result beyond the largest buffer or texture is refused before it is allocated', async () => {
  const most = isWebGl
    ? tf.env().getNumber('WEBGL_MAX_TEXTURE_SIZE') ** 2
    : device().limits.maxBufferSize / 4;
  const d = 2 ** 16;
  const pca = owned(PCA.fromComponents({ components: orthonormalRows(1, d), mean: tabulate(d, () => 0) }));
  const scores = owned(tf.ones([Math.floor(most / d) + 1, 1]));
  await expectFailure(() => pca.inverseTransform(scores), 'TOO_LARGE', 'fewer rows');
});

test.skipIf(isWebGl)(
  'rows as wide as a WebGPU dispatch are transformed, and wider ones refused',
  async () => {
    const alongDiagonal = (d: number) =>
      owned(new AffineMap({ basis: [new Float64Array(d).fill(d ** -0.5)] }));
    const widest = 2_097_120;
    const values = await owned(
      alongDiagonal(widest).inverseTransform(tensorOf([[Math.sqrt(widest)]])),
    ).data();
    expect(values.findIndex((value) => !(Math.abs(value - 1) < 1e-5))).toBe(-1);
    await expectFailure(
      () => alongDiagonal(widest + 1).inverseTransform(tensorOf([[1]])),
      'TOO_LARGE',
      'width',
    );
  },
);
