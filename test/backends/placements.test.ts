// The plan places an iteration by its size, so plans are passed in that send small cases to each place.
import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { describe, test } from 'vitest';
import { expectPromiseKept } from '../support/expectations.js';
import { fitOnGram } from '../support/planned.js';
import { planted, SPECTRA, tabulate } from '../support/planted.js';
import { count, isGpu, isLong, sweep, timeout } from '../support/run-sweep.js';
import { sweepCase } from '../support/sweep.js';

describe.each(['engine', 'split', 'host'])('with the placement %s', (placement) => {
  test('seeded cases keep the promise', { timeout }, () =>
    sweep(
      tabulate(Math.ceil(count / 6), (seed) => {
        const item =
          isGpu && !isLong ? sweepCase(seed, [33], [257]) : sweepCase(seed, [13, 33, 67, 96], [127, 257]);
        const nComponents = Math.min([1, 2, 3, 6, 11][seed % (isGpu && !isLong ? 2 : 5)], item.n, item.d);
        return { ...item, options: { ...item.options, solver: 'qr', nComponents } };
      }),
      (x, options) => fitOnGram(x, options, placement),
    ),
  );

  test.each([
    ['a power law', SPECTRA['power law'](70)],
    ['so steep that the block collapses', tabulate(70, (i) => 0.3 ** i)],
    ['of lower rank than the block', [9, 4, 2, 1, 0.5]],
  ])('float32 finds the leading components of a spectrum that is %s', async (_, variances) => {
    const { rows, ...truth } = planted(150, 70, variances);
    const options = { nComponents: 4, solver: 'qr', precision: 'float32' } as const;
    expectPromiseKept(await fitOnGram(rows, options, placement), truth, 'float32');
  });
});

test.skipIf(isGpu || tf.getBackend() === 'cpu').each([1, 2, 3])(
  'the filter does not overflow on components that are lost in rounding, seed %i',
  async (seed) => {
    const { rows, ...truth } = planted(
      400,
      200,
      tabulate(200, (i) => 0.09 ** i),
      seed,
    );
    const pca = await PCA.fit(rows, { nComponents: 20, solver: 'qr', precision: 'float32' });
    expectPromiseKept(pca, truth, 'float32');
  },
);
