import * as tf from '@tensorflow/tfjs-core';
import { KernelPCA } from 'tfjs-pca';
import { describe, expect, test, vi } from 'vitest';
import { wine } from '../support/datasets.js';
import { expectClose, expectFailure, owned, read, tensorOf } from '../support/expectations.js';
import { cloud, expectKernelPromise, hardCases, mapped, REFERENCES } from '../support/kernel/cases.js';
import { SCORE_ERROR, scoreRatio } from '../support/kernel/judge.js';
import { sweepKernels } from '../support/kernel/sweep.js';
import { countReads } from '../support/readbacks.js';
import { count, isGpu, isLong, timeout } from '../support/run-sweep.js';

const backend = tf.getBackend();
const isFast = backend === 'tensorflow' || backend === 'wasm';
// Software shaders are slow, so a GPU gets all the cases only in the long run.
const isBrief = isGpu && !isLong;
const inFloat32 = { backend, precision: 'float32' };

// The shape of the iris references, so that a GPU compiles few shaders.
const [SIZE, COLUMNS] = [75, 4];
const x = mapped(cloud(SIZE, COLUMNS), (value) => Math.round(16 * value) / 16);

test.each(
  REFERENCES.filter(({ data, options }) => !isBrief || (data === 'iris' && options.nComponents === 3)),
)("float32 gives scikit-learn's answers for $name", async ({ training, others, options, ...expected }) => {
  const { model, scores } = await KernelPCA.fitTransform(tensorOf(training), {
    ...options,
    precision: 'float32',
  });
  const size = Math.sqrt(expected.eigenvalues[0] / training.length);
  expect(owned(model).info).toMatchObject(inFloat32);
  expectClose(model.eigenvalues, expected.eigenvalues, 0, 1e-4);
  expectClose((await read(scores)).slice(0, 3), expected.scoresOfFirstRows, 1e-3 * size);
  expectClose(await read(model.transform(tensorOf(others))), expected.scoresOfNewRows, 1e-3 * size);
});

const HARD_CASES = hardCases(SIZE, COLUMNS).filter(([name]) => !isBrief || /small|clusters|zeros/.test(name));

describe.each(HARD_CASES)('%s', (name, rows, options) => {
  const isBeyondFloat32 = /large gamma|flat|far apart/.test(name);

  test(isBeyondFloat32 ? 'float32 keeps the promise or refuses' : 'float32 keeps the promise', async () => {
    const model = await KernelPCA.fit(tensorOf(rows), {
      ...options,
      nComponents: 3,
      precision: 'float32',
    }).catch((error) => {
      expect({ isBeyondFloat32, code: error.code }).toEqual({
        isBeyondFloat32: true,
        code: 'PRECISION_LOSS',
      });
    });
    if (model) expectKernelPromise(model, rows, 'float32');
  });

  test("a tensor's scores are right", async () => {
    const model = owned(await KernelPCA.fit(rows, { ...options, nComponents: 3 }));
    const others = [rows[0], rows[7], rows[1].map((value) => Math.fround(value + 0.125))];
    const truth = expectKernelPromise(model, rows, 'auto', others);
    const scores = await read(model.transform(tensorOf(others)));
    expect(scoreRatio(model, scores, truth, SCORE_ERROR.tensor)).toBeLessThanOrEqual(1);
  });
});

test("an offset of 1e6 does not change the 'rbf' result", async () => {
  const options = { nComponents: 3, precision: 'float32' } as const;
  const [near, far] = [tensorOf(x), tensorOf(mapped(x, (value) => value + 1e6))];
  const [first, second] = [
    owned(await KernelPCA.fit(near, options)),
    owned(await KernelPCA.fit(far, options)),
  ];
  expectClose(second.eigenvalues, first.eigenvalues, 0, 1e-6);
  expectClose(await read(second.transform(far)), await read(first.transform(near)), 1e-6);
});

test('float32 iterates, also on a matrix of several tiles', async () => {
  const size = { cpu: 270, wasm: 530, tensorflow: 1030 }[backend] ?? (isBrief ? SIZE : 2061);
  const rows = cloud(size, COLUMNS);
  const exact = await KernelPCA.fit(rows, { nComponents: 3, precision: 'float64' });
  for (const solver of size > 600 || isBrief ? (['qr'] as const) : (['qr', 'eig'] as const)) {
    const model = await KernelPCA.fit(rows, { nComponents: 3, precision: 'float32', solver });
    expect(model.info).toMatchObject({ ...inFloat32, solver });
    expectClose(model.eigenvalues, exact.eigenvalues, 0, 1e-4);
    expectClose(model.transform(rows), exact.transform(rows), 1e-3);
  }
});

test.runIf(backend === 'tensorflow')(
  "'auto' takes float32 where that is right, and float64 where it is not",
  async () => {
    const rows = cloud(1100, 40);
    const model = await KernelPCA.fit(rows, { nComponents: 4 });
    expect(model.info).toMatchObject(inFloat32);
    // So many plain rows go through the backend, and the first few alone do not.
    expectClose(model.transform(rows).slice(0, 9), model.transform(rows.slice(0, 9)), 1e-5);

    const apart = mapped(rows, (value, i) => value + 300 * (i % 2));
    const [auto, exact] = [
      await KernelPCA.fit(apart, { nComponents: 4 }),
      await KernelPCA.fit(apart, { nComponents: 4, precision: 'float64' }),
    ];
    expect(auto.info.precision).toBe('float64');
    expectClose(auto.eigenvalues, exact.eigenvalues, 0, 1e-4);
  },
);

test.runIf(isFast)('float32 does not miss one badly rounded pair among many rows', async () => {
  // Every other pair is so far apart that its value is 0, and the exponent of this one has terms of some thousands.
  const rows = mapped(cloud(600, 30), (value, _, j) => 10 * value * (j + 1));
  for (const [first, second] of [
    [17, 411],
    [230, 231],
    [599, 5],
  ]) {
    const paired = mapped(rows, (value, i, j) =>
      i === second ? rows[first][j] + 0.05 : i === 300 && first === 230 ? 1e9 : value,
    );
    await expectFailure(
      () => KernelPCA.fit(paired, { nComponents: 1, gamma: 3, precision: 'float32' }),
      'PRECISION_LOSS',
    );
  }
});

test.skipIf(isGpu)('float32 reaches an eigenvalue that is 1e-4 of the largest', async () => {
  const model = await KernelPCA.fit(wine.rows, { kernel: 'linear', nComponents: 3, precision: 'float32' });
  expect(model.info).toMatchObject(inFloat32);
  expect(model.eigenvalues[2]).toBeLessThan(1e-4 * model.eigenvalues[0]);
  expectKernelPromise(model, wine.rows, 'float32');
});

test.skipIf(isBrief)("the sweep keeps float32's promise, or is refused", { timeout }, async () => {
  const cases = isLong ? count : 40;
  const shapes: [number, number][] = isGpu
    ? [[SIZE, COLUMNS]]
    : [
        [40, 3],
        [90, 2],
        [80, 10],
        [50, 70],
      ];
  const sweep = { precision: 'float32', shapes, withTensors: true, counts: isGpu ? [3] : undefined } as const;
  const { breaches, float32 } = await sweepKernels(sweep, 2000, cases);
  expect(breaches).toEqual([]);
  expect(float32, 'cases that were not refused').toBeGreaterThanOrEqual(cases / 3);
});

describe('tensors', () => {
  const options = { nComponents: 3 };

  test.each(['rbf', 'poly', 'cosine', 'linear'] as const)(
    '%s reads nothing back, and survives tf.tidy',
    async (kernel) => {
      const model = owned(await KernelPCA.fit(x, { ...options, kernel }));
      const input = tensorOf(x.slice(0, 3));
      const reads = countReads();
      tf.tidy(() => void model.transform(input));
      const before = tf.memory().numTensors;
      const scores = model.transform(input);
      expect({ reads, added: tf.memory().numTensors - before }).toEqual({ reads: [], added: 1 });
      const expected = model.transform(x.slice(0, 3));
      expectClose(await read(scores), expected, 1e-4);
      model.dispose();
      expectClose(await read(model.transform(input)), expected, 1e-4);
    },
  );

  test('a model survives a change of backend, and its input may be disposed of during the fit', async () => {
    const input = tf.tensor2d(x);
    const pending = KernelPCA.fit(input, options);
    input.dispose();
    const model = owned(await pending);
    const scoresHere = () => read(tf.tidy(() => model.transform(tf.tensor2d(x.slice(0, 3)))));
    const expected = await scoresHere();
    await tf.setBackend('cpu');
    const elsewhere = await scoresHere();
    await tf.setBackend(backend);
    expectClose([elsewhere, await scoresHere()], [expected, expected], 1e-5);
  });

  test.skipIf(isGpu)('other ranks, integers and records of columns', async () => {
    const whole = mapped(x, (value) => 16 * value + 2 ** 30);
    const images = owned(tf.tensor(Int32Array.from(whole.flat()), [SIZE, 2, 2], 'int32'));
    const featureNames = ['a', 'b', 'c', 'd'];
    const columns = Object.fromEntries(
      featureNames.map((name, j) => [
        name,
        owned(
          tf.tensor1d(
            whole.map((row) => row[j]),
            'int32',
          ),
        ),
      ]),
    );
    // The larger gamma makes some rows far from the centre.
    for (const gamma of [1e-3, 0.05]) {
      const { model, scores } = await KernelPCA.fitTransform(images, {
        ...options,
        gamma,
        sampleShape: [2, 2],
        featureNames,
      });
      const expected = owned(model).transform(whole);
      const byColumns = await KernelPCA.fitTransform(columns, { ...options, gamma });
      for (const result of [scores, byColumns.scores, model.transform(images), model.transform(columns)]) {
        expect(result.shape).toEqual([SIZE, 3]);
        expectClose(await read(result), expected, 2e-5);
      }
      const shapeOf = (shape: number[]) => tf.tidy(() => model.transform(tf.zeros(shape)).shape);
      expect([[4], [2, 5, 2, 2], [0, 4]].map(shapeOf)).toEqual([[3], [2, 5, 3], [0, 3]]);
      await expectFailure(() => shapeOf([2, 3]), 'INVALID_SHAPE', 'Expected 4 values');
      const mixed = { ...columns, a: owned(tf.zeros([SIZE])) };
      await expectFailure(() => model.transform(mixed), 'PRECISION_LOSS', 'Column 1');
    }
  });

  test.runIf(isFast)('many rows go in blocks', async () => {
    const model = owned(await KernelPCA.fit(cloud(300, COLUMNS), options));
    const many = owned(tf.tidy(() => tf.tile(tf.tensor2d(x), [600, 1])));
    const { kernels, result } = await tf.profile(() => model.transform(many));
    const sizes = kernels.flatMap(({ outputShapes }) =>
      outputShapes.map((shape) => tf.util.sizeFromShape(shape)),
    );
    expect(Math.max(...sizes)).toBeLessThan((600 * SIZE * 300) / 3);
    expectClose((await read(result as tf.Tensor)).slice(-SIZE), model.transform(x), 1e-5);
  });

  test('a model that float32 cannot hold refuses tensors', async () => {
    const model = await KernelPCA.fit(x, { ...options, gamma: 1e-40 });
    await expectFailure(() => model.transform(tensorOf(x)), 'OUT_OF_RANGE', 'Pass plain arrays');
  });

  test('an abort at any step leaves no tensor', async () => {
    const input = tensorOf(x);
    const fit = (more) => KernelPCA.fit(input, { ...options, precision: 'float32', ...more });
    const onProgress = vi.fn();
    await fit({ onProgress });
    for (let last = 1; last < onProgress.mock.calls.length; last++) {
      const controller = new AbortController();
      let calls = 0;
      await expectFailure(
        () => fit({ signal: controller.signal, onProgress: () => ++calls === last && controller.abort() }),
        'ABORTED',
      );
    }
    expect(onProgress.mock.calls.length).toBeGreaterThan(3);
  });
});
