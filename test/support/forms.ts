// One small table of whole numbers, which every storage holds exactly, in several forms.
import { expect } from 'vitest';
import { meanOf } from './algebra.js';
import { expectClose, independentPca } from './expectations.js';

export const rows = [
  [1, 2, 9],
  [2, 4, 1],
  [3, 7, 4],
  [5, 9, 2],
  [8, 15, 6],
  [4, 4, 4],
  [0, 3, 1],
  [7, 1, 2],
];
export const flat = rows.flat();
export const names = ['a', 'b', 'c'];
export const records = rows.map(([a, b, c]) => ({ a, b, c }));
export const column = (j: number, table = rows) => table.map((row) => row[j]);
export const columnsOf = (table = rows) => ({
  a: column(0, table),
  b: column(1, table),
  c: column(2, table),
});

/** The model has the mean and the variances that ml-matrix finds for `table`. */
export function expectFitOf(model, table = rows, tolerance = 1e-9) {
  const truth = independentPca(table);
  expect([model.nSamples, model.nFeatures]).toEqual([table.length, table[0].length]);
  expectClose(model.mean, meanOf(table), tolerance, 1e-15);
  expectClose(model.explainedVariance, truth.variances.slice(0, model.nComponents), tolerance, tolerance);
}
