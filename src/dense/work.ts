/** A long computation that yields now and then, so that its driver can pause or abandon it. */
export type Work<T> = Generator<void, T, void>;

/** Runs the work to its end without pausing. */
export function finish<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
