import { IncrementalPCA, linalg, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { expectFailure } from '../support/expectations.js';
import { noise } from '../support/large-data.js';
import { randomRows } from '../support/planted.js';
import { countTurns, slowMachine } from '../support/turns.js';

afterEach(() => void vi.useRealTimers());

// Each has at least 50 million products to do, so a pause must come within every few million.
test.each(
  Object.entries<() => Promise<unknown>>({
    'a tall fit': () => PCA.fit(noise(100_000, 32), { nComponents: 2 }),
    'a wide fit': () => PCA.fit(noise(32, 100_000), { nComponents: 2 }),
    'a whole spectrum': () => PCA.fit(noise(301, 300)),
    "'svd'": () => PCA.fit(noise(301, 300), { solver: 'svd' }),
    "'qr'": () => PCA.fit(noise(2000, 500), { solver: 'qr', nComponents: 5 }),
    ZCA: () => Whitener.fit(noise(400, 300)),
    standardizing: () => Standardizer.fit(noise(100_000, 32)),
    'linalg.qr': () => linalg.qr(noise(2000, 200)),
  }),
)('%s in float64 leaves the event loop many turns', async (_, call) => {
  slowMachine();
  const turns = countTurns();
  await call();
  expect(turns.count).toBeGreaterThan(20);
});

test('no long run of rows is read within one turn', async () => {
  const rows = randomRows(100_000, 8);
  let [reads, most] = [0, 0];
  // Checks of the shape look only at each row's length.
  const watched = rows.map((row) => Object.defineProperty([...row], 0, { get: () => (reads++, row[0]) }));
  slowMachine();
  countTurns(() => ([reads, most] = [0, Math.max(most, reads)]));
  await PCA.fit(watched);
  expect(Math.max(most, reads)).toBeGreaterThan(0);
  expect(Math.max(most, reads)).toBeLessThan(rows.length / 10);
});

test('a loop of calls that are each too short to pause still lets an abort through', async () => {
  // A millisecond passes in each call, and none within it.
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const stop = new AbortController();
  countTurns(() => stop.abort());
  const stream = new IncrementalPCA();
  await expectFailure(async () => {
    for (let i = 0; i < 100; i++, now++)
      await stream.partialFit(randomRows(2, 2, i), { signal: stop.signal });
  }, 'ABORTED');
});

test("a fit ends under a test's fake timers", async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'setImmediate', 'setInterval'] });
  slowMachine();
  expect((await PCA.fit(randomRows(20, 3))).nComponents).toBe(3);
});
