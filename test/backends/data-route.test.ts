// Only large data is iterated on directly, so a plan is passed in that sends small cases that way.
import { expect, test } from 'vitest';
import { expectClose, expectPromiseKept } from '../support/expectations.js';
import { fitOnRows } from '../support/planned.js';
import { planted, tabulate } from '../support/planted.js';
import { count, isGpu, sweep, timeout } from '../support/run-sweep.js';
import { sweepCase } from '../support/sweep.js';

test('seeded cases keep the promise without a Gram matrix', { timeout }, () =>
  sweep(
    tabulate(Math.ceil(count / 3), (seed) => {
      const item = isGpu ? sweepCase(seed, [33], [257]) : sweepCase(seed, [7, 13, 33, 67, 96], [127, 257]);
      const nComponents = Math.min([1, 2, 3, 6, 11][seed % (isGpu ? 2 : 5)], item.n, item.d);
      return { ...item, options: { ...item.options, solver: 'qr', nComponents } };
    }),
    fitOnRows,
  ),
);

// A GPU keeps to the filter, which has no restarts.
test.skipIf(isGpu).each(['float32', 'float64'] as const)(
  'a slow spectrum converges in %s, through restarts',
  async (precision) => {
    const data = planted(
      400,
      300,
      tabulate(300, (i) => 1 - i / 300),
    );
    const pca = await fitOnRows(data.rows, { nComponents: 2, solver: 'qr', precision });
    expect(pca.info.iterations).toBeGreaterThan(8);
    expectPromiseKept(pca, data, precision);
  },
);

test.each([false, true])('weights count as repeats, with scale: %s', async (scale) => {
  const rows = planted(
    120,
    40,
    tabulate(40, (i) => 1 / (i + 1)),
  ).rows.map((row) => row.map((value, j) => value + j / 50));
  const weights = tabulate(120, (i) => i % 3);
  const pca = await fitOnRows(rows, { nComponents: 2, solver: 'qr', precision: 'float32', weights, scale });
  expect(await pca.validate(rows, { weights })).toMatchObject({ ok: true });
  const repeated = rows.flatMap((row, i) => tabulate(weights[i], () => row));
  expect(await pca.validate(repeated)).toMatchObject({ ok: true });
});

test.skipIf(isGpu && !import.meta.env.VITE_LONG_TESTS).each([3e-4, 1e-3, 3e-3])(
  'a variance %d above those of white data is found',
  async (excess) => {
    // Columns of a Hadamard matrix are exactly uncorrelated. The first is constant.
    const sign = (bits: number): number => (bits === 0 ? 1 : -sign(bits & (bits - 1)));
    const rows = tabulate(512, (i) =>
      tabulate(512, (j) => sign(i & j) * (j === 300 ? Math.sqrt(1 + excess) : 1)),
    );
    for (let seed = 0; seed < 2; seed++) {
      const pca = await fitOnRows(rows, {
        nComponents: 1,
        solver: 'qr',
        precision: 'float32',
        ddof: 0,
        seed,
      });
      expectClose(pca.explainedVariance, [1 + excess], 1e-4);
    }
  },
);
