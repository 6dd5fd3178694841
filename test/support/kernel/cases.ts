import { expect } from 'vitest';
import type { KernelPCA, KernelPCAOptions } from 'tfjs-pca';
import answers from '../../data/kernel.json';
import { digits, iris, wine } from '../datasets.js';
import { gaussian } from '../planted.js';
import { kernelRatios } from './judge.js';
import { centeredKernel, eigenvaluesOf } from './truth.js';

const laplacian = (rows: number[][], training: number[][]) =>
  rows.map((x) =>
    training.map((y) => Math.exp(-x.reduce((sum, value, j) => sum + Math.abs(value - y[j]), 0))),
  );

/** scikit-learn's answers, each with the rows that scripts/reference/kernel.py gave it. */
export const REFERENCES = answers.map(({ data, options, ...expected }) => {
  const all: number[][] = { iris, wine, digits }[data].rows.slice(0, 300);
  const training = all.filter((_, i) => i % 2 === 0);
  const others = all.filter((_, i) => i % 2 === 1).slice(0, expected.scoresOfNewRows.length);
  const given = (rows: number[][]) => (options.kernel === 'precomputed' ? laplacian(rows, training) : rows);
  const name = `${data} ${JSON.stringify(options)}`;
  return {
    name,
    data,
    options: options as KernelPCAOptions,
    training: given(training),
    others: given(others),
    ...expected,
  };
});

/** Gaussian rows whose columns have the spreads 1, 1/2, 1/3, … */
export function cloud(rows: number, columns: number, seed = 1) {
  const next = gaussian(seed);
  return Array.from({ length: rows }, () => Array.from({ length: columns }, (_, j) => next() / (j + 1)));
}

export const mapped = (rows: number[][], entry: (value: number, i: number, j: number) => number) =>
  rows.map((row, i) => row.map((value, j) => entry(value, i, j)));

/** Inputs at which a kernel's entries, as usually computed, lose their digits. All are float32 numbers of one shape. */
export function hardCases(size: number, columns: number): [string, number[][], KernelPCAOptions][] {
  const x = mapped(cloud(size, columns), (value) => Math.round(16 * value) / 16);
  return [
    ['a small gamma', x, { gamma: 1e-9 }],
    ['a large gamma', cloud(size, columns).map((row) => row.map(Math.fround)), { gamma: 300 }],
    ['a flat spectrum', mapped(x, (value, i) => 100 * value + 40 * (i % 50)), {}],
    ['duplicates under a large gamma', mapped(x, (_, i, j) => 30 * x[i % (size - 3)][j]), {}],
    ['tight clusters far apart', mapped(x, (value, i) => value + 1e5 * (i % 3)), {}],
    ['an outlier', mapped(x, (value, i) => (i === 7 ? 2 ** 30 : value)), {}],
    ['an offset', mapped(x, (value) => value + 1e6), {}],
    ["'poly' with an offset", mapped(x, (value) => value + 1e6), { kernel: 'poly' }],
    ["'poly' with a large coef0", x, { kernel: 'poly', coef0: 1e12 }],
    ["'poly' beyond float32's range", mapped(x, (value) => 2 ** 24 * value), { kernel: 'poly' }],
    ["'linear' with an offset", mapped(x, (value) => value + 1e6), { kernel: 'linear' }],
    ["'cosine' with rows of zeros", mapped(x, (value, i) => (i % 9 ? value : 0)), { kernel: 'cosine' }],
  ];
}

/** Holds a model to the promise, and gives the truth about its training rows and `others`. */
export function expectKernelPromise(
  model: KernelPCA,
  rows: number[][],
  precision = 'auto',
  others: number[][] = [],
) {
  const truth = centeredKernel(rows, model, others);
  const ratios = kernelRatios(model, truth.matrix, eigenvaluesOf(truth.matrix), precision);
  for (const [name, ratio] of Object.entries(ratios))
    expect(ratio, `${name} error over its bound, with ${JSON.stringify(model.info)}`).toBeLessThanOrEqual(1);
  return truth;
}
