// Inputs on which float32, or a threshold, can give a wrong answer without an error. Each comes with others of its kind.
import * as tf from '@tensorflow/tfjs-core';
import { linalg, PCA, Standardizer } from 'tfjs-pca';
import { describe, test } from 'vitest';
import { type InputKind, inputOf, type Sample, scoreColumns } from '../support/combined/inputs.js';
import {
  expectClose,
  expectFailure,
  expectPromiseKept,
  independentPca,
  owned,
} from '../support/expectations.js';
import { expectRightFit, lowRank, sampleOf } from '../support/hard-samples.js';
import { gaussian, orthonormalRows, planted, tabulate, uniform } from '../support/planted.js';

const isFast = ['tensorflow', 'wasm'].includes(tf.getBackend());

// At these sizes 'auto' takes float64 on wasm, so float32 is also insisted on. It may then refuse.
describe.runIf(isFast).each(['auto', 'float32'] as const)(
  "wide data in two groups, under '%s'",
  (precision) => {
    test.each([
      [200, 3000, 1000, 128],
      [200, 3000, 100, 128],
      [256, 2500, 300, 199],
      [150, 6000, 1000, 31],
    ])('%i × %i with a step of %i after row %i gets no false component', async (n, d, height, last) => {
      const sample = sampleOf([n, d], (i, j) => +(i === j) + (i > last ? height : 0));
      const pca = await expectRightFit(sample, { nComponents: 5, precision });
      if (precision !== 'auto') return;
      const [first, ...rest] = pca!.explainedVariance;
      expectClose(rest, Array(4).fill(1 / (n - 1)), 1e-12 * first, 1e-4);
    });

    function timestamped(shape: [number, number], height: number, first: number, seed: number) {
      const next = uniform(seed);
      const entry = (i: number, j: number) =>
        j === 0 ? 1.7e9 + 1000 * i : +(next() < 0.01) + (i >= first ? height : 0);
      return sampleOf(shape, entry, Float32Array);
    }

    test.each([2, 3])('small variances are kept beside a column of timestamps, seed %i', async (seed) => {
      const pca = await expectRightFit(timestamped([128, 8000], 100, 45, seed), {
        nComponents: 10,
        precision,
      });
      if (precision === 'auto') expectClose(pca!.explainedVariance[2], 0.86, 0.03);
    });

    test.each([
      [128, 8000, 30, 90, 'tensor'],
      [160, 5000, 300, 45, 'flat'],
      [200, 3000, 100, 70, 'rows'],
    ] as const)(
      '%i × %i with timestamps and a step of %i at row %i, as %s',
      async (n, d, height, first, kind) => {
        await expectRightFit(timestamped([n, d], height, first, 5), { nComponents: 10, precision }, kind);
      },
    );
  },
);

test.runIf(isFast).each([100, 1000])(
  "two groups %i apart beside timestamps, at a size for which 'auto' takes float32 on wasm too",
  async (height) => {
    const next = uniform(1);
    const entry = (i: number, j: number) =>
      j === 0 ? 1.7e9 + 250 * i : +(next() < 0.01) + (i >= 180 ? height : 0);
    await expectRightFit(sampleOf([521, 2000], entry, Float32Array), { nComponents: 5 }, 'tensor');
  },
);

describe.runIf(isFast)('whitening beside a sentinel row', () => {
  test.each([
    [4000, 256, -99999, 'flat', Float64Array],
    [4000, 256, -9999, 'rows', Float64Array],
    [6000, 128, -99999, 'batches', Float64Array],
    [4000, 256, -9999, 'flat', Float32Array],
    [3000, 128, -9999, 'tensor', Float32Array],
  ] as const)('%i × %i with a row of %i, as %s', async (n, d, sentinel, kind, Storage) => {
    const next = uniform(1);
    const sample = sampleOf([n, d], (i) => (i === 1234 ? sentinel : next()), Storage);
    await expectRightFit(sample, { whiten: true }, kind);
  });
});

test.runIf(isFast)('the rounding of a large mean is not whitened as if it were a component', async () => {
  const rows = planted(300, 100, [3, 2, 1]).rows.map((row) =>
    row.map((value, j) => value + 1e7 * (1 + j / 7)),
  );
  const pca = await PCA.fit(rows, { whiten: true });
  expectClose(pca.transform(rows[0]).slice(3), Array(97).fill(0), 0);
});

describe.runIf(isFast)('a share that ends in faint noise', () => {
  test('gives the count that float64 gives', async () => {
    // The noise is 1.95e-7 of the total, in 195 equal parts, so 95 of them are needed and 100 may be left.
    const noise = 1e-9 * (1 - 1e-3);
    const { rows } = planted(12_000, 200, [...Array(5).fill(0.2), ...Array(195).fill(noise)]);
    const pca = await PCA.fit(rows, { nComponents: 0.9999999 });
    expectClose(pca.nComponents, 5 + 95, 0);
    await expectRightFit(lowRank([12_000, 200], 5, 1e-3), { nComponents: 0.9999999 });
  });

  test.each([
    [6000, 128, 3, 1e-2, 0.99999],
    [200, 3000, 5, 1e-3, 0.9999999],
    [3000, 200, 12, 5e-3, 0.999999],
  ])('%i × %i of rank %i with noise of %d, for a share of %d', async (n, d, rank, noise, share) => {
    for (const precision of ['auto', 'float32'] as const) {
      await expectRightFit(lowRank([n, d], rank, noise), { nComponents: share, precision });
    }
  });
});

describe('scaling a column that is far from zero', () => {
  const given = (sample: Sample, kind: InputKind) =>
    kind === 'tensor' ? owned(inputOf(sample, kind)) : inputOf(sample, kind);

  test.each(['rows', 'flat', 'tensor', 'batches'] as const)(
    'float32 timestamps are scaled, as %s',
    async (kind) => {
      const sample = sampleOf([600, 2], (i, j) => (j === 0 ? 1.7e9 + i : Math.sin(i)), Float32Array);
      const pca = await PCA.fit(given(sample, kind), { scale: true });
      expectClose(pca.scale, [179.07, 0.708], 0, 1e-3);
      expectClose(pca.explainedVariance, [1.0006, 0.9994], 2e-4);
      expectClose((await Standardizer.fit(given(sample, kind))).scale, [179.07, 0.708], 0, 1e-3);
    },
  );

  test.each([
    ['float32', 2 ** 24, 2, Float32Array],
    ['float64', 2 ** 53, 2, Float64Array],
  ] as const)('so is a %s column that takes five neighbouring values', async (_, start, spacing, Storage) => {
    const sample = sampleOf([600, 2], (i, j) => (j === 0 ? start + spacing * (i % 5) : Math.sin(i)), Storage);
    const pca = await PCA.fit(given(sample, 'flat'), { scale: true });
    expectClose(pca.scale[0], spacing * Math.sqrt((2 * 600) / 599), 0, 1e-3);
    expectClose(pca.totalVariance, 2, 2e-4);
  });

  test.each([
    [Math.fround(0.3), 2 ** -25, 'rows', Float32Array],
    [1.7e9, 128, 'rows', Float32Array],
    [1.7e9, 128, 'tensor', Float32Array],
    [1.7e9, 128, 'batches', Float32Array],
    [0.3, 2 ** -54, 'rows', Float64Array],
    [1.7e9, 2 ** -22, 'flat', Float64Array],
    [1.7e18, 256, 'flat', Float64Array],
  ] as const)('%d with a jitter of %d in its last bit scores 0, as %s', async (value, bit, kind, Storage) => {
    const sample = sampleOf([600, 2], (i, j) => (j === 0 ? value + bit * (i % 2) : Math.sin(i)), Storage);
    const pca = owned(await PCA.fit(given(sample, kind), { scale: true }));
    const standardizer = owned(await Standardizer.fit(given(sample, kind)));
    const zeros = Array(600).fill(0);
    expectClose(pca.explainedVariance, [1, 0], 1e-4);
    expectClose((await scoreColumns(pca, sample, kind))[1], zeros, 1e-6);
    expectClose((await scoreColumns(standardizer, sample, kind))[0], zeros, 1e-6);
  });
});

describe("'float32' fits two columns whose angle it can hold to 2e-6", () => {
  test.each([100, 30, 300])('with spreads of %i and 1', async (spread) => {
    for (let seed = 1; seed <= 5; seed++) {
      const next = gaussian(seed);
      const alongAxes = tabulate(100, () => [spread * next(), next()]);
      for (const rows of [alongAxes, planted(100, 2, [spread ** 2, 1], seed).rows]) {
        expectPromiseKept(await PCA.fit(rows, { precision: 'float32' }), independentPca(rows), 'float32');
      }
    }
  });
});

describe.runIf(isFast)('a covariance with a negative eigenvalue', () => {
  /** The identity, but for eigenvalues of 9, 5 and `least` along random axes. No entry gives that away. */
  function indefinite(size: number, least: number) {
    const axes = orthonormalRows(3, size);
    const changes = [8, 4, least - 1];
    const entry = (i: number, j: number) =>
      axes.reduce((sum, axis, c) => sum + changes[c] * (axis[i] * axis[j]), +(i === j));
    return tabulate(size, (i) => tabulate(size, (j) => entry(i, j)));
  }

  test.each([
    [400, -1.2, {}],
    [400, -1.2, { nComponents: 2 }],
    [400, -0.05, { nComponents: 2 }],
    [600, -1.2, { nComponents: 1, solver: 'qr' }],
    [400, -1.2, { nComponents: 2, precision: 'float32' }],
    [400, -1.2, { nComponents: 0.02 }],
  ] as const)('of side %i, with %d, is refused under %o', (size, least, options) =>
    expectFailure(() => PCA.fromCovariance(indefinite(size, least), options), 'INVALID_INPUT'),
  );
});

describe('a matrix that is not symmetric among its small entries', () => {
  test.each([
    [1e10, 0.9, 0],
    [1e20, 0.5, -0.5],
    [1e12, 0.5, 0.4],
  ])('beside %d, with %d opposite %d, is refused', async (large, above, below) => {
    const matrix = [
      [large, 0, 0],
      [0, 1, above],
      [0, below, 1],
    ];
    await expectFailure(() => PCA.fromCovariance(matrix, { scale: true }), 'INVALID_INPUT', /symmetric/);
    await expectFailure(() => linalg.eigh(matrix), 'INVALID_INPUT', /symmetric/);
  });
});

describe.each(['auto', 'float32', 'float64'] as const)(
  'a mean that float64 must round, with precision %s',
  (precision) => {
    test.each([
      [11, 60, 'auto'],
      [23, 5, 'svd'],
    ] as const)('adds no variance to %i × %i with the solver %s', async (n, d, solver) => {
      const next = uniform(n);
      const steps = tabulate(n, () => tabulate(d, () => Math.floor(4 * next())));
      // Numbers this large are a quarter apart.
      const rows = steps.map((row) => row.map((step) => 2 ** 50 + step));
      const pca = await PCA.fit(rows, { nComponents: 5, solver, precision });
      expectClose(pca.explainedVariance, independentPca(steps).variances.slice(0, 5), 0, 1e-4);
    });
  },
);
