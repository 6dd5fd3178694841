// A user's test file. hosts.test.ts runs it under Jest with jsdom.
/* global afterEach, describe, expect, jest, test */
/* eslint-disable @typescript-eslint/no-require-imports */
const tf = require('@tensorflow/tfjs-core');
require('@tensorflow/tfjs-backend-cpu');
const { PCA } = require('tfjs-pca');

// Three points on a line, five apart.
const rows = [
  [0, 0],
  [3, 4],
  [6, 8],
];

function expectLine(pca) {
  expect(pca.components[0]).toEqual([expect.closeTo(0.6, 5), expect.closeTo(0.8, 5)]);
}

/** Fits while every look at the clock finds a second gone, so that it pauses wherever it can. */
async function fitWithPauses(model, options) {
  let now = 0;
  const clock = jest.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  try {
    return await model.fit(Array(1000).fill(rows).flat(), options);
  } finally {
    clock.mockRestore();
  }
}

afterEach(() => jest.useRealTimers());

test.each([
  ['plain arrays', rows],
  ['typed arrays', { data: Float32Array.from(rows.flat()), shape: [3, 2] }],
])('fits %s', async (_, input) => expectLine(await PCA.fit(input)));

test('fits and transforms a tensor on the cpu backend', async () => {
  const x = tf.tensor2d(rows);
  const pca = await PCA.fit(x, { nComponents: 1, precision: 'float32' });
  expect(pca.info.backend).toBe('cpu');
  expect([...(await pca.transform(x).data())]).toEqual([-5, 0, 5].map((score) => expect.closeTo(score, 4)));
});

test('a fit that pauses ends', async () => expectLine(await fitWithPauses(PCA)));

test('a timer aborts it', async () => {
  const stop = new AbortController();
  setTimeout(() => stop.abort());
  await expect(fitWithPauses(PCA, { signal: stop.signal })).rejects.toMatchObject({ code: 'ABORTED' });
});

describe.each([false, true])('it ends under fake timers (legacy: %s)', (legacyFakeTimers) => {
  test('installed after the import', async () => {
    jest.useFakeTimers({ legacyFakeTimers });
    expectLine(await fitWithPauses(PCA));
  });

  test('installed before it', async () => {
    jest.useFakeTimers({ legacyFakeTimers });
    jest.resetModules();
    expectLine(await fitWithPauses(require('tfjs-pca').PCA));
  });
});
