// Plain matrix arithmetic for judging results. It shares no code with the library.
import { determinant, Matrix } from 'ml-matrix';
import { expectClose } from './expectations.js';
import { dot, orthonormalRows, tabulate } from './planted.js';

type Rows = number[][];

export const transposed = (a: Rows) => a[0].map((_, j) => a.map((row) => row[j]));

export const product = (...factors: Rows[]) =>
  factors.reduce((a, b) => new Matrix(a).mmul(new Matrix(b)).to2DArray());

export const diagonal = (values: number[]) =>
  values.map((value, i) => values.map((_, j) => (i === j ? value : 0)));

export const identity = (size: number) => diagonal(tabulate(size, () => 1));

export const mapEntries = (a: Rows, entry: (value: number, column: number) => number) =>
  a.map((row) => row.map(entry));

export const times = (a: Rows, gain: number) => mapEntries(a, (value) => value * gain);

export const largestEntry = (a: Rows) => a.flat().reduce((most, value) => Math.max(most, Math.abs(value)), 0);

export const determinantOf = (a: Rows) => determinant(new Matrix(a));

export const meanOf = (rows: Rows) => new Matrix(rows).mean('column');

export function covarianceOf(rows: Rows, ddof = 1) {
  const columns = new Matrix(rows).center('column').center('column').transpose().to2DArray();
  return columns.map((a) => columns.map((b) => dot(a, b) / (rows.length - ddof)));
}

/** A symmetric matrix of this size with these eigenvalues. The others are 0. */
export function withEigenvalues(values: number[], size = values.length, seed = 1) {
  return withSingularValues(size, size, values, seed, seed);
}

export function withSingularValues(
  rows: number,
  columns: number,
  values: number[],
  seed = 1,
  rightSeed = seed + 1,
) {
  const left = mapEntries(
    transposed(orthonormalRows(values.length, rows, seed)),
    (value, j) => value * values[j],
  );
  return product(left, orthonormalRows(values.length, columns, rightSeed));
}

export function randomRotation(size: number, seed = 1) {
  const [first, ...rest] = orthonormalRows(size, size, seed);
  return [...times([first], Math.sign(determinantOf([first, ...rest]))), ...rest];
}

export function expectOrthonormalColumns(a: Rows, tolerance: number) {
  expectClose(product(transposed(a), a), identity(a[0].length), tolerance);
}

/** Judges the leading terms of an SVD by their residuals, relative to the size of the matrix. */
export function expectSvdOf(a: Rows, { u, s, v }, tolerance: number) {
  const allowed = tolerance * s[0];
  expectOrthonormalColumns(u, tolerance);
  expectOrthonormalColumns(v, tolerance);
  expectClose(
    s,
    s.map(Math.abs).sort((x, y) => y - x),
    0,
  );
  expectClose(product(a, v), product(u, diagonal(s)), allowed);
  expectClose(product(transposed(a), u), product(v, diagonal(s)), allowed);
}

/** Each column must be restored to its own size, as Householder's method does. */
export function expectQrOf(a: Rows, { q, r }, tolerance: number) {
  expectOrthonormalColumns(q, tolerance);
  expectClose(
    r,
    r.map((row, i) => row.map((value, j) => (j < i ? 0 : j === i ? Math.abs(value) : value))),
    0,
  );
  const restored = transposed(product(q, r));
  transposed(a).forEach((column, j) =>
    expectClose(restored[j], column, tolerance * Math.sqrt(a.length) * largestEntry([column])),
  );
}

export function expectEigenpairsOf(a: Rows, { values, vectors }, tolerance: number, norm: number) {
  expectOrthonormalColumns(vectors, tolerance);
  expectClose(product(a, vectors), product(vectors, diagonal(values)), tolerance * norm);
}
