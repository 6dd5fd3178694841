// KernelPCA with no backend.
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { chain, KernelPCA, PCA, type Progress } from 'tfjs-pca';
import { affineLayer, denseLayer } from 'tfjs-pca/layers';
import { describe, expect, test } from 'vitest';
import { iris } from '../support/datasets.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { cloud, expectKernelPromise, hardCases, mapped, REFERENCES } from '../support/kernel/cases.js';
import { SCORE_ERROR, scoreRatio } from '../support/kernel/judge.js';
import { sweepKernels } from '../support/kernel/sweep.js';
import { countTurns, slowMachine } from '../support/turns.js';

const x = cloud(40, 4);

describe("scikit-learn's answers", () => {
  test.each(REFERENCES)('$name', async ({ training, others, options, ...expected }) => {
    const { model, scores } = await KernelPCA.fitTransform(training, { ...options, precision: 'float64' });
    const size = Math.sqrt(expected.eigenvalues[0]);
    expectClose(model.eigenvalues, expected.eigenvalues, 0, 1e-9);
    expectClose(scores.slice(0, 3), expected.scoresOfFirstRows, 1e-9 * size);
    expectClose(model.transform(training), scores, 1e-9 * size);
    expectClose(model.transform(others), expected.scoresOfNewRows, 1e-9 * size);
  });

  test('the defaults', async () => {
    const model = await KernelPCA.fit(x);
    expect(model).toMatchObject({ kernel: 'rbf', gamma: 1 / 4, degree: 3, coef0: 1 });
    expect(model).toMatchObject({ nSamples: 40, nFeatures: 4, nComponents: 39 });
    expect(model.info).toMatchObject({ backend: 'cpu', precision: 'float64' });
  });

  test('by default, zero eigenvalues are left out', async () => {
    expect((await KernelPCA.fit([...x, ...x])).nComponents).toBe(39);
    expect((await KernelPCA.fit(x, { kernel: 'poly', degree: 2 })).nComponents).toBe(14);
    expect((await KernelPCA.fit(x, { kernel: 'poly', degree: 2, coef0: 0 })).nComponents).toBe(10);
  });

  test('a count is cut to the number of rows, and a zero eigenvalue scores 0', async () => {
    const model = await KernelPCA.fit(x.slice(0, 5), { nComponents: 9 });
    expect(model.eigenvalues.map(Math.sign)).toEqual([1, 1, 1, 1, 0]);
    expect(model.transform(x[20])[4]).toBe(0);
  });

  test("'linear' is PCA", async () => {
    const [model, pca] = [await KernelPCA.fit(x, { kernel: 'linear' }), await PCA.fit(x)];
    expectClose(
      model.eigenvalues,
      pca.singularValues.map((value) => value ** 2),
      0,
      1e-12,
    );
    expectClose(mapped(model.transform(x), Math.abs), mapped(pca.transform(x), Math.abs), 1e-12);
  });
});

describe('hard numbers', () => {
  describe.each(['eig', 'qr'] as const)('with solver %s', (solver) => {
    test.each(hardCases(90, 5))('%s', async (_, rows, options) => {
      const model = await KernelPCA.fit(rows, { ...options, solver, nComponents: solver === 'qr' ? 4 : 30 });
      expect(model.info.solver).toBe(solver);
      const others = [rows[0], rows[7], rows[1].map((value) => value + 0.125)];
      const truth = expectKernelPromise(model, rows, 'auto', others);
      expect(scoreRatio(model, model.transform(others), truth, SCORE_ERROR.float64)).toBeLessThanOrEqual(1);
    });
  });

  test('clusters that are 1e9 times as far apart as they are wide', async () => {
    const rows = mapped(x, (value, i) => value + 1e9 * (i % 2));
    expectKernelPromise(await KernelPCA.fit(rows, { precision: 'float64' }), rows, 'float64');
  });

  test("an offset of 1e6 does not change the 'rbf' result", async () => {
    const [near, far] = [iris.rows, mapped(iris.rows, (value) => value + 1e6)];
    const [first, second] = await Promise.all(
      [near, far].map((rows) => KernelPCA.fit(rows, { nComponents: 5 })),
    );
    expectClose(second.eigenvalues, first.eigenvalues, 0, 1e-9);
    expectClose(second.transform(far), first.transform(near), 1e-9);
  });

  test.each([1e-100, 1e100])('data of size %d', async (size) => {
    const rows = mapped(x, (value) => value * size);
    for (const kernel of ['rbf', 'poly', 'cosine', 'linear'] as const) {
      const gain = kernel === 'linear' ? size : 1;
      const plain = await KernelPCA.fit(x, { kernel, nComponents: 3, gamma: 1 });
      const model = await KernelPCA.fit(rows, { kernel, nComponents: 3, gamma: size ** -2 });
      expectClose(
        mapped(model.transform(rows), (value) => value / gain),
        plain.transform(x),
        1e-9,
      );
    }
  });

  test('a large constant in a precomputed kernel costs no digits', async () => {
    const whole = mapped(x, (value) => Math.round(8 * value));
    const products = new Matrix(whole)
      .mmul(new Matrix(whole).transpose())
      .add(2 ** 50)
      .to2DArray();
    const given = await KernelPCA.fit(products, { kernel: 'precomputed' });
    const linear = await KernelPCA.fit(whole, { kernel: 'linear' });
    expectClose(given.eigenvalues, linear.eigenvalues, 0, 1e-12);
    expectClose(given.transform(products), linear.transform(whole), 1e-9);
  });

  test.each([
    ['equal rows', mapped(x, (_, i, j) => 0.1 * j), {}],
    ["equal rows under 'poly'", mapped(x, (_, i, j) => 0.1 * j), { kernel: 'poly', degree: 1.5 }],
    ['one direction', mapped(x, (_, i, j) => 0.1 * (i + 1) * (j + 1)), { kernel: 'cosine' }],
    ['a gamma of 0', x, { gamma: 0 }],
    ['a degree of 0', x, { kernel: 'poly', degree: 0 }],
    ['a constant kernel', x.map(() => x.map(() => 0.3)), { kernel: 'precomputed' }],
  ] as const)('%s gives one null component', async (_, rows, options) => {
    const { model, scores } = await KernelPCA.fitTransform(rows, options);
    expect(model.eigenvalues).toEqual([0]);
    expectClose([scores, model.transform(rows)], new Float64Array(2 * rows.length), 0);
  });

  test.each([3e-4, 1e-2])('one eigenvalue that exceeds a flat spectrum by %d is found', async (excess) => {
    // Only the first two rows are near enough to have a kernel value, which is the excess.
    const rows = Array.from({ length: 500 }, (_, i) => [
      i === 0 ? 100 - Math.sqrt(-Math.log(excess)) : 100 * i,
    ]);
    const { eigenvalues, info } = await KernelPCA.fit(rows, { nComponents: 2 });
    expect(info.solver).toBe('qr');
    expectClose(eigenvalues, [1 + excess * (1 - 2 / 500), 1], 1e-5);
  });

  test('a matrix of several tiles', async () => {
    const rows = cloud(380, 3);
    const iterated = await KernelPCA.fit(rows, { nComponents: 5 });
    expect(iterated.info.solver).toBe('qr');
    expectKernelPromise(iterated, rows);
    const factored = await KernelPCA.fit(rows, { nComponents: 5, solver: 'eig' });
    expectClose(factored.transform(rows), iterated.transform(rows), 1e-6);
  });

  test.each(['auto', 'float64'] as const)('the sweep keeps the promise of %s', async (precision) => {
    const shapes: [number, number][] = [
      [40, 3],
      [70, 2],
      [60, 10],
      [12, 30],
    ];
    const { breaches, float64 } = await sweepKernels(
      { precision, shapes },
      precision === 'auto' ? 0 : 1000,
      80,
    );
    expect({ breaches, float64 }).toEqual({ breaches: [], float64: 80 });
  });
});

describe('indefinite kernels', () => {
  // Its one negative eigenvalue is the largest in magnitude.
  const indefinite = x.map((a) => x.map((b) => a[0] * b[0] + a[1] * b[1] - 50 * a[2] * b[2]));

  test('are refused if a negative eigenvalue is among those asked for', async () => {
    const message = 'not positive semi-definite';
    await expectFailure(() => KernelPCA.fit(indefinite, { kernel: 'precomputed' }), 'INVALID_INPUT', message);
    await expectFailure(() => KernelPCA.fit(x, { kernel: 'poly', coef0: -1 }), 'INVALID_INPUT', message);
    const distances = x.map((a) => x.map((b) => Math.hypot(a[0] - b[0], a[1] - b[1])));
    await expectFailure(
      () => KernelPCA.fit(distances, { kernel: 'precomputed', nComponents: 3 }),
      'INVALID_INPUT',
      message,
    );
  });

  test('give their largest eigenvalues otherwise, and not those of largest magnitude', async () => {
    const options = { kernel: 'precomputed', nComponents: 2 } as const;
    const { realEigenvalues } = new EigenvalueDecomposition(
      new Matrix(indefinite).center('row').center('column'),
    );
    const wanted = realEigenvalues.sort((a, b) => b - a).slice(0, 2);
    for (const solver of ['eig', 'qr'] as const)
      expectClose((await KernelPCA.fit(indefinite, { ...options, solver })).eigenvalues, wanted, 0, 1e-9);
  });

  test('a kernel that was stored in float32 may have negative eigenvalues of that size', async () => {
    const rows = x.map((a) => Float32Array.from(x, (b) => 1e4 + a[0] * b[0]));
    expect((await KernelPCA.fit(rows, { kernel: 'precomputed' })).eigenvalues[0]).toBeGreaterThan(10);
    const widened = rows.map((row) => [...row]);
    await expectFailure(() => KernelPCA.fit(widened, { kernel: 'precomputed' }), 'INVALID_INPUT');
  });
});

describe('forms of data', async () => {
  const options = { nComponents: 2 };
  const expected = (await KernelPCA.fitTransform(x, options)).scores;
  const flat = Float64Array.from(x.flat());
  const records = x.map(([a, b, c, d]) => ({ a, b, c, d }));
  const shaped = { data: expect.any(Float64Array), shape: [40, 2] };

  test.each([
    ['typed rows', x.map((row) => Float64Array.from(row)), {}, undefined],
    ['records', records, {}, undefined],
    [
      'picked fields',
      records.map((record) => ({ label: 'a', ...record })),
      { columns: ['a', 'b', 'c', 'd'] },
      undefined,
    ],
    [
      'columns',
      Object.fromEntries([0, 1, 2, 3].map((j) => [`c${j}`, x.map((row) => row[j])])),
      {},
      undefined,
    ],
    ['an ml-matrix', new Matrix(x), {}, undefined],
    [
      'nested samples',
      x.map(([a, b, c, d]) => [
        [a, b],
        [c, d],
      ]),
      { sampleShape: [2, 2] },
      undefined,
    ],
    ['flat data', { data: flat, shape: [40, 4] }, {}, shaped],
    ['dims', { data: flat, dims: [40, 4] }, {}, { ...shaped, dims: [40, 2] }],
    [
      'more axes',
      { data: flat, shape: [5, 8, 2, 2] },
      { sampleShape: [2, 2] },
      { ...shaped, shape: [5, 8, 2] },
    ],
  ])('%s', async (_, data: any, reading, form) => {
    const { model, scores } = await KernelPCA.fitTransform(data, { ...options, ...reading });
    for (const result of [scores, model.transform(data)] as any[]) {
      expect(result).toEqual(form ?? expected.map(() => [expect.any(Number), expect.any(Number)]));
      expectClose(result.data ?? result, expected, 1e-10);
    }
  });

  test('one sample, no sample, and float32', async () => {
    const model = await KernelPCA.fit(x, { ...options, featureNames: ['a', 'b', 'c', 'd'] });
    expect(model.transform(x[3])).toEqual(expected[3].map((value) => expect.closeTo(value, 10)));
    expect(model.transform(records[3])).toEqual(model.transform(x[3]));
    expect(model.transform([])).toEqual([]);
    expect(model.transform({ data: new Float32Array(flat), shape: [40, 4] }).data).toBeInstanceOf(
      Float32Array,
    );
  });

  test('many rows go in blocks', async () => {
    const model = await KernelPCA.fit(x, options);
    const scores = model.transform(Array.from({ length: 50_000 }, (_, i) => x[i % 40]));
    expectClose(scores.slice(-40), expected, 1e-10);
  });

  test('the model is frozen and has its own copy of the rows', async () => {
    const data = flat.slice();
    const model = await KernelPCA.fit({ data, shape: [40, 4] }, options);
    expect(data).toEqual(flat);
    data.fill(0);
    expectClose(model.transform(x), expected, 1e-10);
    expect([model, model.eigenvalues, model.eigenvectors[0], model.info].every(Object.isFrozen)).toBe(true);
  });
});

describe('refusals', () => {
  const sparse = { data: [1, 2], indices: [0, 1], indptr: [0, 1, 2], shape: [2, 4] };
  const tall = (rows: number, columns = 1) => new Array(rows).fill(new Array(columns).fill(0));
  async function* stream() {
    yield x;
  }

  test.each([
    [stream(), {}, 'INVALID_INPUT', 'stream'],
    [sparse, {}, 'INVALID_INPUT', 'sparse'],
    [x, { missing: 'drop' }, 'INVALID_OPTION', 'does not take the option missing'],
    [x, { whiten: true }, 'INVALID_OPTION', 'Unknown option "whiten"'],
    [x, null, 'INVALID_OPTION', 'Options must be an object'],
    [x, { kernel: 'sigmoid' }, 'INVALID_OPTION', "kernel must be 'rbf' or"],
    [x, { gamma: -1 }, 'INVALID_OPTION', 'gamma must be'],
    [x, { nComponents: 0.9 }, 'INVALID_OPTION', 'nComponents must be'],
    [x, { solver: 'svd' }, 'INVALID_OPTION', 'solver must be'],
    [[x[0]], {}, 'INVALID_SHAPE', '2 rows'],
    [mapped(x, (value, i, j) => (i === 5 && j === 2 ? NaN : value)), {}, 'NON_FINITE', 'row 5, column 2'],
    [x, { kernel: 'precomputed' }, 'INVALID_SHAPE', 'square'],
    [x.slice(0, 4), { kernel: 'precomputed' }, 'INVALID_INPUT', 'symmetric'],
    [x, { kernel: 'poly', degree: 1000 }, 'OUT_OF_RANGE', 'do not fit in float64'],
    [x, { kernel: 'poly', degree: 1.5, coef0: 0 }, 'OUT_OF_RANGE', 'fractional degree'],
    [x, { kernel: 'poly', degree: 1.5, gamma: 1e-14, nComponents: 2 }, 'PRECISION_LOSS', 'In float64'],
    [mapped(x, (value) => 1e200 * value), { kernel: 'linear' }, 'OUT_OF_RANGE', 'do not fit in float64'],
    [mapped(x, (value) => 1e200 * value), { kernel: 'poly' }, 'OUT_OF_RANGE', 'do not fit in float64'],
    [mapped(x, (value) => 1e-200 * value), { kernel: 'poly' }, 'PRECISION_LOSS', 'standardize'],
    [mapped(x, (value) => 1e-200 * value), { kernel: 'rbf' }, 'PRECISION_LOSS', 'standardize'],
    [
      cloud(300, 30),
      { solver: 'qr', nComponents: 8, maxIterations: 1 },
      'NOT_CONVERGED',
      'maxIterations (1)',
    ],
    [tall(20_001), { nComponents: 2 }, 'TOO_LARGE', 'limit of 20000'],
    [tall(10_001), {}, 'TOO_LARGE', 'nComponents'],
    [tall(10_001), { nComponents: 2, solver: 'eig' }, 'TOO_LARGE', "solver: 'eig'"],
    [tall(10_001, 10_001), { nComponents: 2, kernel: 'precomputed' }, 'TOO_LARGE', "'precomputed'"],
  ])('of a fit, case %#', (data: any, options: any, code, message) =>
    expectFailure(() => KernelPCA.fit(data, options), code, message),
  );

  test('of other calls', async () => {
    const model: any = await KernelPCA.fit(x, { nComponents: 2, kernel: 'poly' });
    await expectFailure(() => model.transform([[1, 2]]), 'INVALID_SHAPE', 'Expected 4 values');
    await expectFailure(() => model.transform([x[0], [1, 2, Infinity, 4]]), 'NON_FINITE', 'row 1, column 2');
    await expectFailure(() => model.transform([x[0], [1e200, 2, 3, 4]]), 'OUT_OF_RANGE', 'row 1');
    await expectFailure(() => model.transform(sparse), 'INVALID_INPUT', 'sparse');
    await expectFailure(() => model.transform(stream()), 'INVALID_INPUT', 'stream');
    await expectFailure(() => new (KernelPCA as any)(), 'INVALID_INPUT', 'KernelPCA.fit');
    for (const use of [chain, affineLayer, denseLayer])
      await expectFailure(() => use(model), 'INVALID_INPUT', 'not affine');
  });
});

describe('a long fit', () => {
  const rows = cloud(500, 4);

  test('reports progress that rises to 1', async () => {
    const seen: Progress[] = [];
    await KernelPCA.fit(rows, { nComponents: 2, onProgress: (progress) => seen.push(progress) });
    const fractions = seen.map(({ fraction }) => fraction);
    expect(fractions).toEqual([...fractions].sort((a, b) => a - b));
    expect([...new Set(seen.map(({ phase }) => phase))]).toEqual(['measure', 'solve', 'finish']);
    expect(fractions.indexOf(1)).toBe(seen.length - 1);
  });

  test('pauses for the event loop, and obeys its signal', async () => {
    slowMachine();
    const controller = new AbortController();
    countTurns((turn) => turn === 5 && controller.abort());
    await expectFailure(() => KernelPCA.fit(rows, { signal: controller.signal }), 'ABORTED');
    await expectFailure(() => KernelPCA.fit(x, { signal: AbortSignal.abort() }), 'ABORTED');
  });
});
