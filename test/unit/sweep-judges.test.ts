// The sweeps are only as good as their reference and their measure of error.
import { expect, test } from 'vitest';
import { drawMatrix } from '../support/combined/cases.js';
import type { Sample } from '../support/combined/inputs.js';
import { MODES } from '../support/combined/modes.js';
import { referenceFor } from '../support/combined/reference.js';
import { independentPca } from '../support/independent.js';
import { dot, planted, tabulate } from '../support/planted.js';
import { over, promiseRatios } from '../support/promise.js';
import { Tally } from '../support/tally.js';

/** Centres, scales and weights the rows by hand, and leaves the rest to ml-matrix. */
function independentOf({ data, shape: [n, d], options: { center, scale, weights } }: Sample) {
  const w = weights ?? new Float64Array(n).fill(1);
  const count = w.reduce((sum, weight) => sum + weight, 0);
  const mean = tabulate(d, () => 0);
  const divisors = tabulate(d, () => 1);
  let hasJitter = false;
  const columns = tabulate(d, (j) => {
    let column = tabulate(n, (i) => data[i * d + j]);
    // Three times, so that the rounding of a large mean does not stay in the data.
    for (let pass = 0; center && pass < 3; pass++) {
      const shift = pass === 0 ? column[w.findIndex((weight) => weight > 0)] : dot(column, w) / count;
      column = column.map((value) => value - shift);
      mean[j] += shift;
    }
    column = column.map((value, i) => value * Math.sqrt(w[i] / (count - 1)));
    const spread = Math.sqrt(dot(column, column));
    if (scale && spread > 0) {
      divisors[j] = spread;
      hasJitter ||= spread < 4 * Math.abs(mean[j]) * (data instanceof Float32Array ? 2 ** -23 : 2 ** -52);
    }
    return column.map((value) => value / divisors[j]);
  });
  const rows = tabulate(n, (i) => columns.map((column) => column[i]));
  return { ...independentPca(rows, { center: false, ddof: n - 1 }), mean, divisors, hasJitter };
}

test("the combined sweep's reference agrees with ml-matrix to 1% of what it allows others", async () => {
  const tally = new Tally();
  for (let seed = 0; seed < 200; seed++) {
    const sample = drawMatrix(MODES.small, seed);
    const truth = independentOf(sample);
    // Whether a column that varies only in its last bits is constant is the library's choice.
    if (truth.hasJitter) continue;
    const { variances, components, mean, totalVariance } = await referenceFor(
      sample,
      seed % 2 ? 3 : Infinity,
    );
    const model = { explainedVariance: variances, components, nFeatures: sample.shape[1] };
    const total = truth.variances.reduce((sum, value) => sum + value, 0);
    const meanErrors = mean.map((value, j) => (value - truth.mean[j]) / truth.divisors[j]);
    const ratios = Object.entries(promiseRatios(model, truth)).map(([name, ratio]) => [name, 100 * ratio]);
    const moments = {
      total: over(Math.abs(totalVariance - total), 1e-6 * total),
      mean: over(Math.hypot(...meanErrors), 1e-6 * Math.sqrt(total)),
    };
    tally.add({ ...Object.fromEntries(ratios), ...moments }, 'float64', `${seed}: ${sample.description}`);
  }
  expect(tally.breaches).toEqual([]);
  expect(tally.cases).toBeGreaterThan(190);
});

test('a NaN in a variance or a component is a breach', () => {
  const truth = planted(10, 3, [4, 2, 1]);
  const breaches = (explainedVariance: number[], components: number[][]) => {
    const tally = new Tally();
    tally.add(promiseRatios({ nFeatures: 3, explainedVariance, components }, truth), 'auto', '');
    return tally.breaches.length;
  };
  expect(breaches(truth.variances, truth.components)).toBe(0);
  expect(breaches([NaN, 2, 1], truth.components)).toBe(1);
  expect(breaches(truth.variances, [[NaN, 0, 0], ...truth.components.slice(1)])).toBe(1);
  expect([over(0, 0), over(NaN, 0), over(0, NaN)]).toEqual([0, NaN, NaN]);
});
