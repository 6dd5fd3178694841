// When and how long work lets other events run. Hosts differ in their clocks and in their ways to schedule a callback.

const MILLISECONDS_BETWEEN_PAUSES = 25;

/**
 * Some edge runtimes stop the clock while code runs, so there readings are counted instead. They come at most about a
 * millisecond apart. A smaller count would mistake a browser's coarse clock for a stopped one.
 */
const MOST_EQUAL_READINGS = 256;

/** Several times as many microtasks as an imitation of `setImmediate` takes to call back, which is one or two. */
const MICROTASKS_TO_WAIT = 8;

const now = () => (globalThis.performance ?? Date).now();

// Shared by all tasks, so that a loop of short ones, such as calls of `partialFit`, pauses too.
let lastPause = now();
let lastReading = lastPause;
let equalReadings = 0;

/** Whether the thread has been held for a while. */
export function pauseIsDue(): boolean {
  const reading = now();
  equalReadings = reading === lastReading ? equalReadings + 1 : 0;
  lastReading = reading;
  // A test's fake clock can go back.
  return Math.abs(reading - lastPause) > MILLISECONDS_BETWEEN_PAUSES || equalReadings > MOST_EQUAL_READINGS;
}

/** Waits until the event loop has had a turn, or not at all if the host offers no way to. */
export async function nextTurn(): Promise<void> {
  // Timers come last, because a hidden tab delays each by a second.
  for (const schedule of [realTimer('setImmediate'), messageScheduler(), realTimer('setTimeout')]) {
    if (schedule && (await leavesTurn(schedule))) break;
  }
  lastPause = now();
  equalReadings = 0;
}

type Scheduler = (callback: () => void) => unknown;

/** Waits for a callback. False if it came as a microtask, before any event could, as React Native's `setImmediate` does. */
async function leavesTurn(schedule: Scheduler): Promise<boolean> {
  let wasCalled = false;
  const called = new Promise<void>((resolve) => schedule(resolve)).then(() => (wasCalled = true));
  for (let i = 0; i < MICROTASKS_TO_WAIT; i++) await Promise.resolve();
  return !wasCalled && called;
}

function messageScheduler(): Scheduler | undefined {
  if (typeof MessageChannel !== 'function') return undefined;
  return (callback) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      callback();
    };
    port2.postMessage(null);
  };
}

type Timers = Partial<Record<'setImmediate' | 'setTimeout', Scheduler>>;

const timersAtImport: Timers = { setImmediate: globalThis.setImmediate, setTimeout: globalThis.setTimeout };

/** A test's fake timer would never call back, whether it was installed before this module was loaded or after. */
function realTimer(name: keyof Timers): Scheduler | undefined {
  // Jest, Vitest and Sinon give their fakes a `clock`, and Jest's legacy ones are mock functions.
  return [timersAtImport[name], (globalThis as Timers)[name]].find(
    (timer) => timer && !('clock' in timer || '_isMockFunction' in timer),
  );
}
