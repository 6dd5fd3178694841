// A table in which a fifth of the measurements were never taken. Few rows are complete, and a column's mean ignores the
// rest of the row. 'estimate' learns from every cell that is there.
import assert from 'node:assert';
import { PCA, Standardizer } from 'tfjs-pca';
import { loadData } from './support.js';

const { rows } = loadData('wine');
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const table = rows.map((row) => row.map((value) => (random() < 0.2 ? null : value)));

// The columns have different units, so an error is counted in its column's standard deviations.
const { scale } = await Standardizer.fit(rows);
const errors = [];
for (const missing of ['drop', 'mean', 'estimate'] as const) {
  const pca = await PCA.fit(table, { nComponents: 3, scale: true, missing });
  const squares = pca
    .impute(table)
    .flatMap((row, i) =>
      row.flatMap((value, j) => (table[i][j] === null ? ((value - rows[i][j]) / scale[j]) ** 2 : [])),
    );
  const error = Math.sqrt(squares.reduce((a, b) => a + b) / squares.length);
  console.log(
    `${missing.padEnd(8)}  learns from ${pca.nSamples} rows, and restores a cell to ${error.toFixed(2)} deviations`,
  );
  errors.push(error);
}
const [drop, mean, estimate] = errors;
assert(estimate < 0.8 * mean && estimate < drop);
