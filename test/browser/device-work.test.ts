// What decides a GPU's speed can be counted on any renderer: launches, readbacks and shaders.
import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { countWork } from '../../bench/gpu/counts.js';
import { powerLaw } from '../../bench/workloads.js';
import { isSoftwareRenderer } from '../../src/engine/device.js';
import { planFit } from '../../src/fit/plan.js';
import { settingsFor } from '../../src/fit/settings.js';
import { owned } from '../support/expectations.js';
import { backend, context, isWebGl, restartBackend } from './devices.js';

async function firstFit(rows: number, columns: number, options) {
  await restartBackend();
  const x = owned(tf.tensor2d(powerLaw(rows, columns), [rows, columns]));
  let pca;
  const counts = await countWork(async () => (pca = await PCA.fit(x, options)));
  expect(pca.info).toMatchObject({ backend, precision: 'float32' });
  expect(await pca.validate(x)).toMatchObject({ ok: true });
  return counts;
}

describe.each([
  [20_001, 31, 8, 'auto'],
  [1000, 384, 2, 'auto'],
  [150, 3000, 20, 'auto'],
  ...(isWebGl ? [] : [[601, 333, 30, 'qr'] as const, [299, 1501, 30, 'qr'] as const]),
])('a first fit of %i × %i for k = %i, with the solver %s', (rows, columns, nComponents, solver) => {
  test.runIf(isWebGl)('compiles at most 30 shaders', async () => {
    expect((await firstFit(rows, columns, { nComponents, solver })).shaders).toBeLessThanOrEqual(30);
  });

  test.skipIf(isWebGl)('takes at most 60 launches, 6 readbacks and 5 shaders', async () => {
    const { launches, readbacks, shaders } = await firstFit(rows, columns, { nComponents, solver });
    expect(launches).toBeLessThanOrEqual(60);
    expect(readbacks).toBeLessThanOrEqual(6);
    expect(shaders).toBeLessThanOrEqual(5);
  });
});

describe('plain data, by default,', () => {
  /** Only the plan is made, so the data need not exist. */
  async function firstEngine(rows: number, columns: number, nComponents: number) {
    const samples: any = { rows, columns, table: { kind: 'host', rows, columns } };
    const problem: any = { shape: samples, samples, shortSide: columns, longSide: rows };
    return (await planFit(problem, settingsFor({ nComponents }, samples)))[0].profile.precision;
  }

  function pretendToBeHardware() {
    onTestFinished(() => void vi.restoreAllMocks());
    if (isWebGl) vi.spyOn(context(), 'getParameter').mockReturnValue('ANGLE (Intel, Iris Xe Graphics)');
    else {
      const { device } = tf.backend() as any;
      Object.defineProperty(device, 'adapterInfo', {
        value: { architecture: 'gen-12lp' },
        configurable: true,
      });
      onTestFinished(() => void delete device.adapterInfo);
    }
  }

  test('never goes to a software renderer', async () => {
    expect(isSoftwareRenderer(), 'the tests run on SwiftShader').toBe(true);
    expect(await firstEngine(200_000, 1536, 50)).toBe('float64');
  });

  test('goes to a GPU only where that makes up for its shaders and the upload', async () => {
    await firstEngine(200_000, 1536, 50);
    pretendToBeHardware();
    expect(await firstEngine(5000, 384, 2)).toBe('float64');
    expect(await firstEngine(10_000_000, 16, 2)).toBe('float64');
    expect(await firstEngine(60_000, 784, 50)).toBe('float32');
  });
});
