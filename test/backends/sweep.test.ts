import * as tf from '@tensorflow/tfjs-core';
import { test } from 'vitest';
import { tabulate } from '../support/planted.js';
import { count, isGpu, isLong, sweep, timeout } from '../support/run-sweep.js';
import { sweepCase } from '../support/sweep.js';

test('seeded cases keep the promise', { timeout }, () =>
  sweep(tabulate(count, (seed) => (isGpu && !isLong ? sweepCase(seed, [1, 7, 33], [513]) : sweepCase(seed)))),
);

test.skipIf(isGpu || tf.getBackend() === 'cpu')(
  'cases that the long sweep found keep it, or refuse',
  async () => {
    await sweep([
      {
        ...sweepCase(0),
        type: 'one dominant',
        n: 3,
        d: 2,
        options: { nComponents: 2, solver: 'svd', precision: 'float32', center: true },
      },
    ]);
    // Square data, whose last component is null and whose last but one is tiny.
    await sweep([sweepCase(7362)]);
    await sweep([
      {
        ...sweepCase(0),
        type: 'identity',
        n: 1201,
        d: 331,
        options: { nComponents: 331, solver: 'eig', precision: 'float32', center: true },
      },
    ]);
  },
);

// These reach the panels, the iteration on the data and the reflections on the backend.
test.skipIf(!isLong && (isGpu || tf.getBackend() === 'cpu'))('larger ones keep it too', { timeout }, () =>
  sweep(tabulate(Math.ceil(count / 100), (seed) => sweepCase(seed, [272, 331], [700, 1201, 2560]))),
);
