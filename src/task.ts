import type { Work } from './dense/work.js';
import { PCAError } from './errors.js';
import { nextTurn, pauseIsDue } from './event-loop.js';

/** Where a fit stands. */
export interface Progress {
  phase: 'measure' | 'solve' | 'finish';
  /** The share of the whole fit that is done, from 0 to 1. It never falls. */
  fraction: number;
}

/** Options that every long computation takes. */
export interface TaskOptions {
  /** Stops the work, which then rejects with the code `'ABORTED'`. */
  signal?: AbortSignal;
  /** Called as the work advances, and with a fraction of 1 at its end. */
  onProgress?: (progress: Progress) => void;
}

/** Keeps a long computation polite: it pauses for the event loop, reports progress and obeys its signal. */
export class Task {
  private phase: Progress['phase'] = 'measure';
  private fraction = 0;
  private span = { start: 0, end: 1 };

  constructor(private readonly options: TaskOptions = {}) {}

  /** A task for a part of the work that reports no progress of its own. */
  quiet(): Task {
    return new Task({ signal: this.options.signal });
  }

  /** Starts a step that takes up `share` of what is left, so that steps nobody foresaw still fit. */
  begin(phase: Progress['phase'], share: number): void {
    this.phase = phase;
    this.span = { start: this.fraction, end: this.fraction + share * (1 - this.fraction) };
    this.advance(0);
  }

  /** Reports the share of the current step that is done. */
  advance(done: number): void {
    const { start, end } = this.span;
    this.fraction = Math.max(this.fraction, start + Math.min(done, 1) * (end - start));
    this.options.onProgress?.({ phase: this.phase, fraction: this.fraction });
    this.throwIfAborted();
  }

  complete(): void {
    this.throwIfAborted();
    this.options.onProgress?.({ phase: 'finish', fraction: 1 });
  }

  /** Lets other events run if the thread has been held for a while. */
  async pause(): Promise<void> {
    if (pauseIsDue()) await nextTurn();
    this.throwIfAborted();
  }

  async run<T>(work: Work<T>): Promise<T> {
    try {
      for (;;) {
        const step = work.next();
        if (step.done) return step.value;
        if (!pauseIsDue()) continue;
        await nextTurn();
        this.throwIfAborted();
      }
    } finally {
      // Runs the `finally` blocks of work that an abort left unfinished.
      work.return(undefined as never);
    }
  }

  /** Waits for a device, but no longer than the signal allows. */
  wait<T>(pending: Promise<T>): Promise<T> {
    const { signal } = this.options;
    if (!signal) return pending;
    return new Promise((resolve, reject) => {
      const abort = () => reject(abortError(signal));
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort);
      void pending.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    });
  }

  throwIfAborted(): void {
    if (this.options.signal?.aborted) throw abortError(this.options.signal);
  }
}

function abortError(signal: AbortSignal): PCAError {
  return new PCAError('ABORTED', 'The work was aborted by its signal.', { cause: signal.reason });
}
