// The rule of trust: which results float32 may keep, and how float64 goes on from the others.
import * as tf from '@tensorflow/tfjs-core';
import { describe, expect, test } from 'vitest';
import { assess } from '../../src/accuracy/trust.js';
import { tableOf } from '../../src/data/reading.js';
import { samplesOf } from '../../src/data/samples.js';
import { fit } from '../../src/fit/fit.js';
import { withEngine } from '../../src/engine/choose-engine.js';
import { activeProfile } from '../../src/engine/device.js';
import { hostProfile } from '../../src/engine/profile.js';
import { PCA } from '../../src/models/pca.js';
import { solveByEig } from '../../src/solvers/eig.js';
import { rowsProblem } from '../../src/sources/rows.js';
import { Task } from '../../src/task.js';
import { expectPromiseKept, independentPca } from '../support/expectations.js';
import { expectRightFit, sampleOf } from '../support/hard-samples.js';
import { runCase, sweepCase } from '../support/sweep.js';
import { gaussian, planted, randomRows, SPECTRA, tabulate, uniform } from '../support/planted.js';

const isGpu = tf.getBackend().startsWith('web');
const problemOf = (rows: number[][]) => rowsProblem(samplesOf(tableOf(rows)));

describe.each([
  ['tall', 513, 33],
  ['wide', 33, 513],
])('the check of %s data', (_, n, d) => {
  const { rows } = planted(n, d, SPECTRA['power law'](32));

  /** The verdict on a float32 solve that `spoil` has changed. All 32 variances are too many for the worst case to cover. */
  const verdictAfter = (spoil: (values: Float64Array, vector: (i: number) => Float64Array) => void) =>
    withEngine(activeProfile(), new Task(), true, async (engine) => {
      const preprocessing = { center: true, scale: false, ddof: 1 };
      const source = await problemOf(rows).center(engine, preprocessing, {
        gram: 'engine',
        isLeadingOnly: false,
      });
      const pairs = await solveByEig(source, 33);
      spoil(pairs.values, (i) => pairs.vectors.data.subarray(33 * i, 33 * (i + 1)));
      return (await assess(source, pairs, { count: 32, relative: 1e-4, floor: 0 })).status;
    });

  test('passes a sound result', async () => expect(await verdictAfter(() => {})).toBe('trusted'));

  test.each([0, 13, 31])('fails one whose variance %i is just outside the promise', async (i) =>
    expect(await verdictAfter((values) => (values[i] *= 1 + 1.1e-4))).toBe('coarse'),
  );

  test.each([
    [0, 31],
    [20, 21],
    [31, 32],
  ])('fails one whose vectors %i and %i are turned into each other', async (i, j) => {
    const status = await verdictAfter((values, vector) => {
      // Twice the angle that the promise allows.
      const angle = (2e-3 * Math.sqrt(values[i] * Math.max(values[j], values[31]))) / (values[i] - values[j]);
      const [first, second] = [vector(i).slice(), vector(j).slice()];
      vector(i).set(first.map((value, c) => value * Math.cos(angle) + second[c] * Math.sin(angle)));
      vector(j).set(second.map((value, c) => value * Math.cos(angle) - first[c] * Math.sin(angle)));
    });
    expect(status).toBe('coarse');
  });
});

describe.skipIf(isGpu)('float64 takes over', () => {
  const iteration = (operator: string, count: number) => ({
    solver: 'qr',
    operator,
    count,
    budget: Infinity,
    applyCost: 1,
  });

  /** Iterates in float32 with these operators, if any, and then in float64. */
  async function handOver(rows: number[][], count: number, operators: string[]) {
    const route = (profile, attempts, hasFallback) => ({ profile, attempts, hasFallback, isExact: false });
    const onHost = route(hostProfile(), [{ ...iteration('rows', count), method: 'krylov' }], false);
    const onBackend = route(
      activeProfile(),
      operators.map((operator) => iteration(operator, count)),
      true,
    );
    const plan = operators.length > 0 ? [onBackend, onHost] : [onHost];
    return new PCA(await fit(problemOf(rows), { nComponents: count }, new Task(), plan));
  }

  test('from the vectors that float32 found', async () => {
    const data = planted(
      400,
      200,
      tabulate(200, (i) => (i < 3 ? 1 : 1e-7 * (1 - i / 400))),
    );
    const [warm, cold] = [
      await handOver(data.rows, 6, ['rows', 'centered']),
      await handOver(data.rows, 6, []),
    ];
    expect(warm.info.precision).toBe('float64');
    expectPromiseKept(warm, data);
    expect(warm.info.iterations).toBeLessThan(cold.info.iterations / 3);
  });

  test('and finds a component that float32 could not see', async () => {
    // Two large columns differ by more than any small one varies, but by less than their products' rounding.
    const next = gaussian(1);
    const rows = tabulate(600, () => {
      const large = 1e4 * next();
      return [large, large + next(), ...tabulate(60, (j) => 0.3 * 0.7 ** j * next())];
    });
    expectPromiseKept(await handOver(rows, 3, ['gram']), independentPca(rows));
  });
});

// Each run of equal rows rounds one way throughout, which is the worst case of a float32 sum.
test.skipIf(isGpu).each(tabulate(12, (seed) => seed))(
  'a few sorted groups of equal rows keep the promise, seed %i',
  async (seed) => {
    const [next, normal] = [uniform(seed), gaussian(seed)];
    const [n, d] = [8192, [3, 16][seed % 2]];
    const fall = 10 ** -(0.5 + next());
    const [scores, axes] = [tabulate(16, normal), tabulate(12, normal)];
    const entry = (i: number, j: number) =>
      [0, 1, 2].reduce(
        (sum, c) => sum + scores[4 * ((4 * i) >> 13) + c] * axes[4 * (j % 3) + c] * fall ** c,
        seed % 3,
      );
    await expectRightFit(
      sampleOf([n, d], entry, Float32Array),
      { nComponents: 2, precision: 'float32' },
      'tensor',
    );
  },
);

test.skipIf(isGpu || tf.getBackend() === 'cpu').each([undefined, 0.9999])(
  "'float32' fits square noise, whose smallest variances are a millionth of the rest, for nComponents: %s",
  async (nComponents) => {
    // Several draws, since each processor rounds in its own way.
    for (let seed = 1; seed <= 4; seed++) {
      const rows = randomRows(400, 400, seed);
      const pca = await PCA.fit(rows, { nComponents, precision: 'float32' });
      expect(await pca.validate(rows)).toMatchObject({ ok: true });
    }
  },
);

// These draws lean towards the null direction, or err in a variance, by amounts that cancel in a shared probe.
test.skipIf(isGpu).each([[40, 39], ...[31, 50, 136, 267, 456, 700].map((seed) => [100, seed])])(
  "'float32' keeps the promise for all of square noise of side %i, with the seed %i",
  async (side, seed) => {
    const rows = randomRows(side, side, seed);
    expectPromiseKept(await PCA.fit(rows, { precision: 'float32' }), independentPca(rows), 'float32');
  },
);

test.skipIf(isGpu)('a last component far below its neighbour keeps its small angle', async () => {
  const options = { nComponents: 4, solver: 'eig', precision: 'float32', center: true } as const;
  for (let seed = 0; seed < 100; seed++) {
    const ratios = await runCase({
      ...sweepCase(seed),
      type: 'graded rows',
      n: 5,
      d: 4,
      isTensor: true,
      options,
    });
    expect(ratios!.angle, `seed ${seed}`).toBeLessThanOrEqual(1);
  }
});
