import * as tf from '@tensorflow/tfjs-core';
import { PCA, type Progress } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { expectFailure, owned } from '../support/expectations.js';
import { noise } from '../support/large-data.js';
import { LONG_CALLS } from '../support/long-calls.js';
import { countTurns, slowMachine } from '../support/turns.js';

describe.each(['float32', 'float64'])('in %s', (precision) => {
  test.each(LONG_CALLS)('%s reports progress, and can be stopped at any report', async (_, call) => {
    const reports: Progress[] = [];
    await call({ precision, onProgress: (progress: Progress) => reports.push(progress) });
    const fractions = reports.map(({ fraction }) => fraction);
    expect(fractions).toEqual([...fractions].sort((a, b) => a - b));
    expect(fractions[0]).toBeGreaterThanOrEqual(0);
    expect(fractions[0]).toBeLessThan(1);
    expect(reports.at(-1)).toEqual({ phase: 'finish', fraction: 1 });

    const before = tf.memory().numTensors;
    const last = reports.length - 2;
    for (const at of new Set([0, Math.floor(last / 2), last])) {
      const stop = new AbortController();
      let seen = 0;
      const onProgress = () => seen++ === at && stop.abort('enough');
      await expect(call({ precision, signal: stop.signal, onProgress })).rejects.toMatchObject({
        code: 'ABORTED',
        cause: 'enough',
      });
      expect(seen, 'reports, when the last one aborts').toBe(at + 1);
      expect(tf.memory().numTensors).toBe(before);
    }
    await expectFailure(() => call({ precision, signal: AbortSignal.abort() }), 'ABORTED');
  });

  test('an error from onProgress ends the fit as it is', async () => {
    const error = new Error('From the callback');
    const onProgress = ({ fraction }: Progress) => {
      if (fraction > 0) throw error;
    };
    await expect(LONG_CALLS[0][1]({ precision, onProgress })).rejects.toBe(error);
  });

  test.each([1, 2, 4])('an abort in turn %i of the event loop ends the fit within two more', async (at) => {
    const { data, shape } = noise(512, 64);
    const x = owned(tf.tensor2d(data, shape));
    // Left on the device, so that even float64 has a read to wait for.
    const input = owned(tf.mul<tf.Tensor2D>(x, 2));
    const stop = new AbortController();
    slowMachine();
    const turns = countTurns((count) => count === at && stop.abort());
    const options = {
      precision: precision as any,
      solver: 'qr',
      nComponents: 2,
      signal: stop.signal,
    } as const;
    await expectFailure(() => PCA.fit(input, options), 'ABORTED');
    expect(turns.count).toBeLessThanOrEqual(at + 2);
  });
});
