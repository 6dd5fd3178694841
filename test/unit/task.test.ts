import { IncrementalPCA, linalg, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Task } from '../../src/task.js';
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

test('an abort at a pause lets the work clean up', async () => {
  const stop = new AbortController();
  const cleanUp = vi.fn();
  function* endless() {
    try {
      for (;;) yield;
    } finally {
      cleanUp();
    }
  }
  slowMachine();
  countTurns(() => stop.abort());
  await expectFailure(() => new Task({ signal: stop.signal }).run(endless()), 'ABORTED');
  expect(cleanUp).toHaveBeenCalledOnce();
});

describe('on a host with other globals', () => {
  const { setImmediate, setTimeout } = globalThis;
  const microtask = (callback: () => void) => queueMicrotask(callback);
  class MicrotaskChannel {
    port1 = { onmessage() {}, close() {} };
    port2 = { postMessage: () => microtask(() => this.port1.onmessage()) };
  }
  const TIMERS_ONLY = { setImmediate: undefined, MessageChannel: undefined };

  /** A new copy of the library, which has known only these globals. */
  async function loadWith(globals: Record<string, unknown>) {
    vi.resetModules();
    for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value);
    onTestFinished(() => void vi.unstubAllGlobals());
    return import('tfjs-pca');
  }

  /** A timer aborts a stream of rows, which is long enough for that on any machine if timers run at all. */
  async function expectTimerToAbort({ PCA }: typeof import('tfjs-pca')) {
    const stop = new AbortController();
    async function* batches() {
      setTimeout(() => stop.abort());
      for (let i = 0; i < 200_000; i++) yield [[i, i % 7]];
    }
    await expect(PCA.fit(batches(), { signal: stop.signal })).rejects.toMatchObject({ code: 'ABORTED' });
  }

  test.each(
    Object.entries({
      'only timers': TIMERS_ONLY,
      "React Native's setImmediate, a microtask": { ...TIMERS_ONLY, setImmediate: microtask },
      'that and a MessageChannel': { setImmediate: microtask },
      'that and a MessageChannel made of microtasks': {
        setImmediate: microtask,
        MessageChannel: MicrotaskChannel,
      },
      'a clock that stands still': { ...TIMERS_ONLY, performance: { now: () => 0 } },
    }),
  )('a timer can abort a fit, given %s', async (_, globals) => {
    await expectTimerToAbort(await loadWith(globals));
  });

  test.each(
    Object.entries({
      setImmediate: { MessageChannel: undefined },
      MessageChannel: { setImmediate: undefined },
      'MessageChannel and a microtask setImmediate': { setImmediate: microtask },
    }),
  )('a fit sets no timer, given %s', async (_, globals) => {
    let timers = 0;
    const { PCA } = await loadWith({
      ...globals,
      setTimeout: (...args: [any]) => (timers++, setTimeout(...args)),
    });
    slowMachine();
    timers = 0;
    let hadTurn = false;
    setImmediate(() => (hadTurn = true));
    await PCA.fit(noise(2000, 32));
    expect(hadTurn).toBe(true);
    expect(timers).toBe(0);
  });

  test('a fit ends under fake timers that were there first, and pauses once they are gone', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'setImmediate'] });
    const library = await loadWith({ MessageChannel: undefined });
    slowMachine();
    expect((await library.PCA.fit(randomRows(20, 3))).nComponents).toBe(3);
    vi.useRealTimers();
    await expectTimerToAbort(library);
  });
});
