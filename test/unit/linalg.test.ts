import * as fc from 'fast-check';
import { linalg } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import {
  diagonal,
  expectEigenpairsOf,
  expectQrOf,
  expectSvdOf,
  times,
  transposed,
  withEigenvalues,
  withSingularValues,
} from '../support/algebra.js';
import { expectClose, expectFailure } from '../support/expectations.js';
import { MATRIX_KINDS } from '../support/matrix-kinds.js';
import { randomRows, SPECTRA, tabulate } from '../support/planted.js';

describe.each(MATRIX_KINDS)('a matrix that is %s', (_, make) => {
  test.each([
    [1, 1],
    [1, 7],
    [7, 1],
    [2, 2],
    [53, 53],
    [131, 17],
    [17, 131],
  ])('%i × %i', async (rows, columns) => {
    const a = make(rows, columns);
    const factors = await linalg.svd(a);
    expectSvdOf(a, factors, 1e-13);
    expect(factors.s).toHaveLength(Math.min(rows, columns));
    expectQrOf(a, await linalg.qr(a), 1e-13);
  });

  test.each([
    [600, 120],
    [120, 600],
  ])('gives its leading singular values at %i × %i', async (rows, columns) => {
    const a = make(rows, columns);
    const factors = await linalg.svd(a, { k: 4 });
    expectSvdOf(a, factors, 1e-9);
    expectClose(factors.s, (await linalg.svd(a)).s.slice(0, 4), 1e-12 * factors.s[0]);
  });
});

describe('svd', () => {
  test('of a singular matrix has orthonormal factors', async () => {
    const a = [
      [2, 4],
      [3, 6],
    ];
    const factors = await linalg.svd(a);
    expectClose(factors.s, [Math.sqrt(65), 0], 1e-14);
    expectClose(transposed(factors.v)[0], [1 / Math.sqrt(5), 2 / Math.sqrt(5)], 1e-15);
    expectSvdOf(a, factors, 1e-15);
  });

  test('resolves values whose squares would be lost', async () => {
    const values = tabulate(60, (i) => 10 ** (-i / 5));
    expectClose((await linalg.svd(withSingularValues(200, 60, values))).s, values, 1e-15, 1e-13);
  });

  test('and qr hold for any small matrix of whole numbers', () =>
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 6 }).chain((width) =>
          fc.array(fc.array(fc.integer({ min: -2, max: 2 }), { minLength: width, maxLength: width }), {
            minLength: 1,
            maxLength: 6,
          }),
        ),
        async (a) => {
          expectSvdOf(a, await linalg.svd(a), 1e-14);
          expectQrOf(a, await linalg.qr(a), 1e-14);
        },
      ),
      { seed: 1, numRuns: 200 },
    ));
});

describe('eigh', () => {
  const SIGNED = Object.entries<(size: number) => number[]>({
    definite: SPECTRA['power law'],
    indefinite: (size) => tabulate(size, (i) => (-1) ** i / (i + 1)),
    negative: (size) => tabulate(size, (i) => -1 - i),
    'led by a negative value': (size) => tabulate(size, (i) => (i === 0 ? -1e6 : 1 / i)),
    clustered: SPECTRA.clustered,
    flat: SPECTRA.flat,
    'rank-deficient': (size) => tabulate(size, (i) => Math.max(0, 2 - i)),
    zero: (size) => tabulate(size, () => 0),
  });

  describe.each(SIGNED)('of a matrix that is %s', (_, spectrum) => {
    test.each([
      [1, 1],
      [2, 2],
      [37, 37],
      [37, 3],
      [300, 4],
    ])('of size %i, with k = %i', async (size, k) => {
      const values = spectrum(size).sort((x, y) => y - x);
      const norm = Math.max(...values.map(Math.abs));
      const a = withEigenvalues(values);
      const pairs = await linalg.eigh(a, { k });
      expectClose(pairs.values, values.slice(0, k), 1e-13 * norm);
      expectEigenpairsOf(a, pairs, 1e-13, norm);
    });
  });

  test('gives vectors as columns, with their largest entries positive', async () => {
    const { values, vectors } = await linalg.eigh(diagonal([-5, 3, 1]));
    expectClose(values, [3, 1, -5], 0);
    expectClose(
      vectors,
      [
        [0, 0, 1],
        [1, 0, 0],
        [0, 1, 0],
      ],
      0,
    );
  });

  test('refuses a matrix that is not square and symmetric', async () => {
    await expectFailure(() => linalg.eigh(randomRows(2, 3)), 'INVALID_SHAPE', '[2, 3]');
    await expectFailure(() => linalg.eigh(randomRows(3, 3)), 'INVALID_INPUT', 'row 1, column 0');
  });
});

describe('at the ends of float64', () => {
  const values = tabulate(300, (i) => 1 / (i + 1));
  const square = withEigenvalues(values);

  test.each([1e-300, 1e-160, 1e160, 1e300])('a matrix times %d', async (gain) => {
    const wanted = values.slice(0, 3).map((value) => value * gain);
    const a = times(square, gain);
    for (const k of [3, undefined]) {
      expectClose((await linalg.eigh(a, { k })).values.slice(0, 3), wanted, 0, 1e-12);
      expectClose((await linalg.svd(a, { k })).s.slice(0, 3), wanted, 0, 1e-12);
    }
    const thin = times(randomRows(9, 4), gain);
    expectQrOf(thin, await linalg.qr(thin), 1e-14);
  });

  test.each(['eigh', 'svd', 'qr'] as const)('%s refuses a result that overflows', (name) =>
    expectFailure(
      () =>
        linalg[name](
          times(
            [
              [1, 1],
              [1, 1],
            ],
            1.7e308,
          ),
        ),
      'OUT_OF_RANGE',
    ),
  );
});

describe.each(['eigh', 'svd', 'qr'] as const)('%s', (name) => {
  const factor = linalg[name] as (a: unknown, options?: object) => Promise<Record<string, any>>;
  const a = [
    [4, 1],
    [1, 3],
  ];

  test.each([
    [Float64Array, Float64Array],
    [Float32Array, Float32Array],
    [Uint8Array, Float32Array],
  ])('keeps flat data flat, and unchanged (%#)', async (Given, Returned) => {
    const data = Given.from(a.flat());
    const plain = await factor(a);
    for (const [key, part] of Object.entries(await factor({ data, shape: [2, 2] }))) {
      if (Array.isArray(plain[key][0]))
        expect(part).toEqual({ data: Returned.from(plain[key].flat()), shape: [2, 2] });
      else expect(part).toEqual(plain[key]);
    }
    expect([...data]).toEqual(a.flat());
    expect(await factor(a.map((row) => Given.from(row)))).toEqual(plain);
  });

  test('refuses bad input', async () => {
    await expectFailure(() => factor([]), 'INVALID_SHAPE', 'empty');
    await expectFailure(() => factor([1, 2]), 'INVALID_SHAPE', 'flat list');
    await expectFailure(() => factor([[1, 2], [2]]), 'INVALID_SHAPE', 'row 1');
    await expectFailure(
      () =>
        factor([
          [1, 2],
          [2, NaN],
        ]),
      'NON_FINITE',
      'row 1, column 1',
    );
    await expectFailure(() => factor(null), 'INVALID_INPUT', 'null');
    await expectFailure(() => factor(a, { k: 3 }), 'INVALID_OPTION', 'k');
    await expectFailure(() => factor(a, { full: true }), 'INVALID_OPTION', 'full');
    await expectFailure(() => factor(a, { signal: AbortSignal.abort() }), 'ABORTED');
  });
});
