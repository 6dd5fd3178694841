import { onTestFinished, vi } from 'vitest';

/** Counts turns of the event loop until the test ends, and calls `onTurn` in each. */
export function countTurns(onTurn: (count: number) => void = () => {}) {
  const turns = { count: 0 };
  const { port1, port2 } = new MessageChannel();
  // Node drains a port without leaving the turn.
  const schedule = () => (globalThis.setImmediate ? setImmediate(turn) : port2.postMessage(null));
  let running = true;
  function turn() {
    if (!running) return;
    onTurn(++turns.count);
    schedule();
  }
  port1.onmessage = turn;
  schedule();
  onTestFinished(() => {
    running = false;
    port1.close();
  });
  return turns;
}

/**
 * Makes every look at the clock find that a second has passed, until the test ends. The work then pauses wherever
 * it would on the slowest machine, whatever the speed of this one.
 */
export function slowMachine() {
  let now = performance.now();
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
  onTestFinished(() => clock.mockRestore());
}
