import * as fc from 'fast-check';
import { EigenvalueDecomposition, Matrix as Reference } from 'ml-matrix';
import { describe, expect, it } from 'vitest';
import { cholesky, invertLower } from '../../src/dense/cholesky.js';
import { householderQr } from '../../src/dense/householder-qr.js';
import { jacobiSvd } from '../../src/dense/jacobi-svd.js';
import { diagonalMatrix, identity, type Matrix, rowOf, transpose, zeros } from '../../src/dense/matrix.js';
import { gram, multiply } from '../../src/dense/multiply.js';
import { symmetricEigen } from '../../src/dense/symmetric-eigen.js';
import { finish, type Work } from '../../src/dense/work.js';

/** As in LAPACK's tests, one bound on every residual divided by norm, size and rounding unit. */
const THRESHOLD = 10;
const EPSILON = Number.EPSILON;
const PROPERTY = { seed: 1, numRuns: 150 };

function generator(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) / 2 ** 31;
  };
}

function build(rows: number, columns: number, entry: (i: number, j: number) => number): Matrix {
  const result = zeros(rows, columns);
  for (let i = 0; i < rows; i++) for (let j = 0; j < columns; j++) result.data[i * columns + j] = entry(i, j);
  return result;
}

const at = (a: Matrix, i: number, j: number) => a.data[i * a.columns + j];
const random = (rows: number, columns: number, seed = 1) => build(rows, columns, generator(seed));
const mapEntries = (a: Matrix, change: (entry: number, i: number, j: number) => number) =>
  build(a.rows, a.columns, (i, j) => change(at(a, i, j), i, j));
const scaled = (a: Matrix, factor: number) => mapEntries(a, (entry) => entry * factor);
const largest = (values: Float64Array) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
const descending = (values: ArrayLike<number>) => Float64Array.from(values).sort().reverse();

/** The textbook product, so that no check relies on the kernel under test. */
function product(a: Matrix, b: Matrix): Matrix {
  const [x, y, depth] = [a.data, transpose(b).data, a.columns];
  return build(a.rows, b.columns, (i, j) => {
    let sum = 0;
    for (let k = 0; k < depth; k++) sum += x[i * depth + k] * y[j * depth + k];
    return sum;
  });
}

function expectClose(actual: Float64Array, expected: Float64Array, norm: number, size: number): void {
  expect(actual.length).toBe(expected.length);
  const error = largest(actual.map((value, i) => value - expected[i]));
  expect(error === 0 ? 0 : error / norm / (size * EPSILON)).toBeLessThan(THRESHOLD);
}

function expectOrthonormalRows(a: Matrix): void {
  expectClose(product(a, transpose(a)).data, identity(a.rows).data, 1, a.columns);
}

/** Also checks that the input comes back unchanged. */
function run<T>(a: Matrix, work: Work<T>): T {
  const before = a.data.slice();
  const result = finish(work);
  expect(a.data.every((entry, i) => Object.is(entry, before[i]))).toBe(true);
  return result;
}

/** A dense symmetric matrix with the given eigenvalues, hidden by three reflections. */
function planted(size: number, value: (i: number) => number): Matrix {
  let a = build(size, size, (i, j) => (i === j ? value(i) : 0));
  for (let seed = 1; seed <= 3; seed++) {
    const direction = random(size, 1, seed);
    const v = scaled(direction, Math.SQRT2 / Math.hypot(...direction.data));
    for (let side = 0; side < 2; side++) {
      const p = product(a, v);
      a = transpose(mapEntries(a, (entry, i, j) => entry - p.data[i] * v.data[j]));
    }
  }
  return symmetrized(a);
}

const symmetrized = (a: Matrix) => mapEntries(a, (_, i, j) => at(a, Math.min(i, j), Math.max(i, j)));
const tridiagonal = (size: number, diagonal: (i: number) => number, coupling: (i: number) => number) =>
  build(size, size, (i, j) => (i === j ? diagonal(i) : Math.abs(i - j) === 1 ? coupling(Math.min(i, j)) : 0));
const graded = (size: number, decades: (i: number) => number) =>
  symmetrized(mapEntries(random(size, size), (entry, i, j) => entry * 10 ** -(decades(i) + decades(j))));

const SPECTRA: Record<string, (i: number, size: number) => number> = {
  harmonic: (i) => 1 / (i + 1),
  geometric: (i, size) => 1e-20 ** (i / size),
  'evenly spaced, indefinite': (i, size) => i - size / 2 + 0.25,
  'one cluster': (i) => (i === 0 ? 2 : 1 + i * EPSILON),
  'loose clusters': (i) => (i % 3) - 1 + i * 1e-12,
  'rank three': (i) => (i < 3 ? i + 1 : 0),
};

const SYMMETRIC: Record<string, (size: number) => Matrix> = {
  zero: (size) => zeros(size, size),
  identity,
  diagonal: (size) => diagonalMatrix(random(1, size).data),
  ones: (size) => build(size, size, () => 1),
  random: (size) => symmetrized(random(size, size)),
  'tiny norm': (size) => scaled(symmetrized(random(size, size)), 1e-300),
  'huge norm': (size) => scaled(symmetrized(random(size, size)), 1e300),
  'graded down': (size) => graded(size, (i) => (150 * i) / size),
  'graded up': (size) => graded(size, (i) => (150 * (size - 1 - i)) / size),
  'graded to the middle': (size) => graded(size, (i) => (40 * Math.min(i, size - 1 - i)) / size),
  Hilbert: (size) => build(size, size, (i, j) => 1 / (i + j + 1)),
  Wilkinson: (size) =>
    tridiagonal(
      size,
      (i) => Math.abs(i - (size - 1) / 2),
      () => 1,
    ),
  'glued Wilkinson': (size) =>
    tridiagonal(
      size,
      (i) => Math.abs((i % 21) - 10),
      (i) => (i % 21 === 20 ? 1e-8 : 1),
    ),
  'second difference': (size) =>
    tridiagonal(
      size,
      () => 2,
      () => -1,
    ),
  Clement: (size) =>
    tridiagonal(
      size,
      () => 0,
      (i) => Math.sqrt((i + 1) * (size - i - 1)),
    ),
  'zero diagonal, wild couplings': (size) =>
    tridiagonal(
      size,
      () => 0,
      (i) => 10 ** -((i * 37) % 170),
    ),
};

const GENERAL: Record<string, (rows: number, columns: number) => Matrix> = {
  zero: zeros,
  identity: (rows, columns) => build(rows, columns, (i, j) => Number(i === j)),
  ones: (rows, columns) => build(rows, columns, () => 1),
  random,
  'tiny norm': (rows, columns) => scaled(random(rows, columns), 1e-290),
  'huge norm': (rows, columns) => scaled(random(rows, columns), 1e290),
  'rank two': (rows, columns) => product(random(rows, 2), random(2, columns, 2)),
  'zero columns': (rows, columns) => mapEntries(random(rows, columns), (x, _, j) => (j % 3 ? x : 0)),
  'zero rows': (rows, columns) => mapEntries(random(rows, columns), (x, i) => (i % 3 ? x : 0)),
  'graded rows': (rows, columns) => mapEntries(random(rows, columns), (x, i) => x * 1e-200 ** (i / rows)),
  'graded columns': (rows, columns) =>
    mapEntries(random(rows, columns), (x, _, j) => x * 1e-30 ** (j / columns)),
  'nearly diagonal triangle': (rows, columns) =>
    mapEntries(random(rows, columns), (x, i, j) => (j > i ? 0 : j === i ? 1 : 1e-5 * x) / (1 + (i >> 2))),
  Hilbert: (rows, columns) => build(rows, columns, (i, j) => 1 / (i + j + 1)),
};

/** Small integers give exact ties, zeros and dependent rows. */
const integerMatrices = fc
  .tuple(fc.integer({ min: 1, max: 60 }), fc.integer(), fc.constantFrom(0.52, 0.6, 1, 4))
  .map(([size, seed, spread]) => mapEntries(random(size, size, seed), (entry) => Math.round(entry * spread)));

describe('multiply', () => {
  function check(
    rows: number,
    depth: number,
    columns: number,
    transposeA: boolean,
    transposeB: boolean,
  ): void {
    const [a, b] = [random(rows, depth), random(depth, columns, 2)];
    const left = transposeA ? transpose(a) : a;
    const result = run(left, multiply(left, transposeB ? transpose(b) : b, { transposeA, transposeB }));
    expect([result.rows, result.columns]).toEqual([rows, columns]);
    expectClose(result.data, product(a, b).data, 1, depth);
  }

  it('matches the textbook product on small and empty shapes', async () => {
    const side = fc.integer({ min: 0, max: 13 });
    await fc.assert(fc.property(side, side, side, fc.boolean(), fc.boolean(), check), {
      ...PROPERTY,
      numRuns: 500,
    });
  });

  it.each([
    [197, 195, 199],
    [1, 401, 390],
    [390, 401, 2],
    [7, 1001, 12],
    [389, 203, 391],
    [2051, 37, 29],
    [19, 2053, 31],
  ])('matches it on %i × %i × %i', (rows, depth, columns) => {
    check(rows, depth, columns, false, true);
    check(rows, depth, columns, true, false);
  });

  it.each([2, 9])(
    'spreads NaN and Infinity to the entries they touch and no others, %i columns',
    (columns) => {
      const a = mapEntries(random(7, 5), (x, i, j) =>
        i === 4 && j === 4 ? Infinity : i === 1 && j === 0 ? NaN : x,
      );
      const b = mapEntries(random(5, columns), (x, _, j) => (j === 0 ? 0 : x));
      const kinds = ({ data }: Matrix) => data.map((entry) => (Number.isFinite(entry) ? 0 : entry));
      expect(kinds(finish(multiply(a, b)))).toEqual(kinds(product(a, b)));
      check(5, 3, columns, false, false);
    },
  );

  it.each([
    [0, 3],
    [1, 1],
    [150, 4],
    [3, 7],
    [201, 197],
    [2053, 30],
    [391, 53],
  ])('forms exactly symmetric Gram matrices of %i × %i', (rows, columns) => {
    const a = random(rows, columns);
    for (const [side, factor] of [
      ['rows', a],
      ['columns', transpose(a)],
    ] as const) {
      const result = run(a, gram(a, side));
      expectClose(result.data, product(factor, transpose(factor)).data, 1, factor.columns);
      expectClose(result.data, transpose(result).data, 0, 1);
    }
  });
});

describe('cholesky and invertLower', () => {
  it.each([0, 1, 2, 7, 24, 25, 131])('factor and invert size %i at any column scales', (size) => {
    const columnScale = (j: number) => 2 ** (((j * 37) % 400) - 200);
    const y = random(2 * size + 3, size);
    const plain = product(transpose(y), y);
    const a = mapEntries(plain, (entry, i, j) => entry * columnScale(i) * columnScale(j));
    const { lower, dropped } = run(a, cholesky(a, 1e-12));
    expect(dropped).toEqual([]);
    expect(largest(mapEntries(lower, (entry, i, j) => (j > i ? entry : 0)).data)).toBe(0);
    const unscaled = mapEntries(lower, (entry, i) => entry / columnScale(i));
    expectClose(product(unscaled, transpose(unscaled)).data, plain.data, largest(plain.data), size);
    expectClose(product(run(lower, invertLower(lower)), lower).data, identity(size).data, 1, size);
  });

  it.each([5, 60, 131])('drop the zero and dependent columns among %i', (size) => {
    const base = random(3 * size, size);
    const y = mapEntries(base, (x, i, j) =>
      j % 4 === 3 ? at(base, i, j - 1) - at(base, i, 1) : j % 8 ? x : 0,
    );
    const isDropped = (j: number) => j % 4 === 3 || j % 8 === 0;
    const a = product(transpose(y), y);
    const { lower, dropped } = finish(cholesky(a, 1e-12));
    expect(dropped).toEqual([...Array(size).keys()].filter(isDropped));
    expectClose(product(lower, transpose(lower)).data, a.data, largest(a.data), size);

    const inverse = finish(invertLower(lower));
    for (const j of dropped) {
      for (const matrix of [transpose(lower), inverse, transpose(inverse)])
        expect(largest(rowOf(matrix, j))).toBe(0);
    }
    const q = product(y, transpose(inverse));
    const kept = build(size, size, (i, j) => Number(i === j && !isDropped(i)));
    expectClose(product(transpose(q), q).data, kept.data, 1, size);
  });

  it.each([NaN, Infinity])('drop an index that holds %d and keep the others clean', (bad) => {
    const a = mapEntries(
      planted(60, (i) => 1 + i / 60),
      (x, i, j) => (i === 5 || j === 5 ? bad : x),
    );
    const { lower, dropped } = finish(cholesky(a, 1e-12));
    expect(dropped).toEqual([5]);
    expect(finish(invertLower(lower)).data.every(Number.isFinite)).toBe(true);
  });
});

describe('symmetricEigen', () => {
  const SIZES = [1, 2, 3, 4, 11, 25, 63, 105];

  function check(a: Matrix, count = a.rows): Float64Array {
    const { values, vectors } = run(a, symmetricEigen(a, count));
    expect([values.length, vectors.rows, vectors.columns]).toEqual([a.rows, count, a.rows]);
    expectClose(values, descending(values), 0, 1);
    expectOrthonormalRows(vectors);
    const stretched = mapEntries(vectors, (entry, i) => entry * values[i]);
    expectClose(product(vectors, a).data, stretched.data, largest(values), a.rows);
    return values;
  }

  it.each(Object.keys(SYMMETRIC))('decomposes the type %s', (name) => {
    for (const size of SIZES) {
      const a = SYMMETRIC[name](size);
      const values = check(a);
      for (const count of [0, 1, Math.ceil(size / 3)])
        expectClose(check(a, count), values, largest(values), size);
    }
  });

  it.each(Object.keys(SPECTRA))('recovers the planted spectrum %s', (name) => {
    for (const size of SIZES) {
      const expected = descending(Array.from({ length: size }, (_, i) => SPECTRA[name](i, size)));
      expectClose(check(planted(size, (i) => SPECTRA[name](i, size))), expected, largest(expected), size);
    }
  });

  it('decomposes a matrix large enough for the widest groups of reflectors', () => {
    check(SYMMETRIC.random(403));
  });

  it('decomposes sparse integer matrices', async () => {
    await fc.assert(
      fc.property(integerMatrices, (a) => void check(symmetrized(a))),
      PROPERTY,
    );
  });

  it('agrees with ml-matrix', () => {
    const a = SYMMETRIC.random(70);
    const expected = descending(
      new EigenvalueDecomposition(Reference.from1DArray(70, 70, a.data)).realEigenvalues,
    );
    expectClose(check(a), expected, largest(expected), 70);
  });

  it('reads only the upper triangle', () => {
    const a = SYMMETRIC.random(9);
    const upper = mapEntries(a, (entry, i, j) => (j < i ? NaN : entry));
    expect(finish(symmetricEigen(upper))).toEqual(finish(symmetricEigen(a)));
  });

  it('accepts an empty matrix', () => {
    check(zeros(0, 0));
  });
});

describe('jacobiSvd', () => {
  function check(a: Matrix): Float64Array {
    const { values, left, right } = run(a, jacobiSvd(a));
    expectClose(values, descending(values.map(Math.abs)), 0, 1);
    expectOrthonormalRows(left);
    expectOrthonormalRows(right);
    const rebuilt = product(
      transpose(left),
      mapEntries(right, (entry, i) => entry * values[i]),
    );
    expectClose(rebuilt.data, a.data, largest(values), a.rows);
    return values;
  }

  it.each(Object.keys(GENERAL))('decomposes the type %s', (name) => {
    for (const size of [0, 1, 2, 3, 6, 17, 61]) check(GENERAL[name](size, size));
  });

  it('decomposes sparse integer matrices', async () => {
    await fc.assert(
      fc.property(integerMatrices, (a) => void check(a)),
      { ...PROPERTY, numRuns: 60 },
    );
  });

  it('keeps the relative accuracy of every value over 200 decades', () => {
    // Rows 2k and 2k + 1 are s·[3, 0] and s·[4, 5] in a hidden basis, with singular values s·√45 and s·√5.
    const size = 40;
    const pairScale = (i: number) => 10 ** (-10 * (((i >> 1) * 7) % 20));
    const blocks = build(size, size, (i, j) =>
      i >> 1 === j >> 1 ? [3, 0, 4, 5][2 * (i & 1) + (j & 1)] * pairScale(i) : 0,
    );
    const values = check(
      product(
        blocks,
        planted(size, (i) => (i & 1 ? 1 : -1)),
      ),
    );
    const expected = descending(values.map((_, i) => pairScale(i) * Math.sqrt(i & 1 ? 5 : 45)));
    expectClose(
      values.map((value, i) => value / expected[i]),
      values.map(() => 1),
      1,
      size,
    );
  });

  it('keeps the determinant of a graded triangle, which every small value shares in', () => {
    const size = 30;
    const a = mapEntries(
      random(size, size),
      (x, i, j) => (j > i ? 0 : j === i ? 1 : x / 4) * 1e-3 ** ((i * 7) % size),
    );
    const diagonal = descending(Array.from({ length: size }, (_, i) => at(a, i, i)));
    const ratio = check(a).reduce((total, value, i) => total * (value / diagonal[i]), 1);
    expectClose(Float64Array.of(ratio), Float64Array.of(1), 1, size);
  });
});

describe('householderQr', () => {
  function check(a: Matrix): void {
    const { q, r } = run(a, householderQr(a));
    const size = Math.min(a.rows, a.columns);
    expect([q.rows, q.columns, r.rows, r.columns]).toEqual([a.rows, size, size, a.columns]);
    expectOrthonormalRows(transpose(q));
    expect(largest(mapEntries(r, (x, i, j) => (j < i ? x : j === i ? Math.min(x, 0) : 0)).data)).toBe(0);
    // Each column is reproduced relative to its own size.
    const [rebuilt, original] = [transpose(product(q, r)), transpose(a)];
    for (let j = 0; j < a.columns; j++) {
      expectClose(rowOf(rebuilt, j), rowOf(original, j), largest(rowOf(original, j)), a.rows);
    }
  }

  it.each(Object.keys(GENERAL))('factors the type %s', (name) => {
    for (const [rows, columns] of [
      [0, 3],
      [3, 0],
      [1, 1],
      [1, 5],
      [5, 1],
      [7, 7],
      [9, 30],
      [67, 67],
      [211, 41],
      [139, 133],
      [37, 141],
      [5, 2100],
    ]) {
      check(GENERAL[name](rows, columns));
    }
  });

  it('factors columns whose scales lie 400 decades apart', () => {
    check(mapEntries(random(20, 6), (entry, _, j) => entry * (j & 1 ? 1e200 : 1e-200)));
  });

  it('factors sparse integer matrices', async () => {
    await fc.assert(fc.property(integerMatrices, check), { ...PROPERTY, numRuns: 60 });
  });
});

describe('every decomposition', () => {
  it.each([NaN, Infinity])('that iterates fails on %d', (bad) => {
    const a = mapEntries(identity(3), (entry, i, j) => (i + j === 1 ? bad : entry));
    const failure = expect.objectContaining({ name: 'PCAError', code: 'NOT_CONVERGED' });
    expect(() => finish(symmetricEigen(a))).toThrow(failure);
    expect(() => finish(jacobiSvd(a))).toThrow(failure);
  });

  it('yields, and gives the same bits when interleaved with the others', () => {
    const a = planted(150, (i) => 1 / (i + 1));
    const start = (): Work<unknown>[] => [
      multiply(a, a),
      gram(a, 'rows'),
      cholesky(a, 0),
      invertLower(a),
      symmetricEigen(a),
      jacobiSvd(a),
      householderQr(a),
    ];
    const works = start();
    const results: unknown[] = [];
    for (let round = 0, left = works.length; left > 0; round++) {
      works.forEach((work, i) => {
        if (results[i]) return;
        const step = work.next();
        if (!step.done) return;
        expect(round).toBeGreaterThan(0);
        results[i] = step.value;
        left--;
      });
    }
    expect(JSON.stringify(results) === JSON.stringify(start().map(finish))).toBe(true);
  });
});
