import { mapEntries, times, withSingularValues } from './algebra.js';
import { randomRows, SPECTRA, tabulate } from './planted.js';

const withSpectrum = (spectrum: (count: number) => number[]) => (rows: number, columns: number) =>
  withSingularValues(rows, columns, spectrum(Math.min(rows, columns)));

/** Matrices of any shape that are hard on a factorization, all within the range of float32. */
export const MATRIX_KINDS = Object.entries<(rows: number, columns: number) => number[][]>({
  random: (rows, columns) => randomRows(rows, columns),
  zero: (rows, columns) => times(randomRows(rows, columns), 0),
  ones: (rows, columns) => mapEntries(randomRows(rows, columns), () => 1),
  identity: (rows, columns) => tabulate(rows, (i) => tabulate(columns, (j) => Number(i === j))),
  geometric: withSpectrum(SPECTRA.geometric),
  clustered: withSpectrum(SPECTRA.clustered),
  'rank-deficient': withSpectrum(SPECTRA['rank-deficient']),
  'graded by column': (rows, columns) =>
    mapEntries(randomRows(rows, columns), (value, j) => value * 10 ** (-3 * (j % 4))),
  'partly zero': (rows, columns) => mapEntries(randomRows(rows, columns), (value, j) => value * (j % 2)),
  offset: (rows, columns) => mapEntries(randomRows(rows, columns), (value) => value + 1e4),
  tiny: (rows, columns) => times(randomRows(rows, columns), 1e-25),
  huge: (rows, columns) => times(randomRows(rows, columns), 1e25),
});
