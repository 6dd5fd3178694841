// Runs one job at a time, because tfjs has one active backend for the whole page. Owns the status, progress and Cancel.
import type { TaskOptions } from 'tfjs-pca';
import { byId } from './dom.js';

export type Task = Required<TaskOptions>;

export interface Job {
  /** The status while it runs, such as “Fitting”. */
  title: string;
  /** The status after a success. */
  done: string;
  run(task: Task): Promise<void>;
  onFailure(error: unknown): void;
  /** Called if the job is cancelled, even before it starts. */
  onCancel?(): void;
}

const progress = byId<HTMLProgressElement>('progress');
const cancel = byId('cancel');

/** Cancels the jobs that are running or waiting. */
let controller = new AbortController();
let queue = Promise.resolve();
const pending = new Set<Job>();

cancel.addEventListener('click', () => {
  if (pending.size === 0) return;
  cancelAll();
  show('Cancelled.');
});

/** Cancels the other jobs, and starts as soon as they have stopped. */
export function restartWith(job: Job): void {
  cancelAll();
  enqueue(job);
}

/** Runs after the other jobs, unless it is among them already. */
export function enqueue(job: Job): void {
  if (pending.has(job)) return;
  pending.add(job);
  if (pending.size === 1) show(`${job.title}…`);
  const { signal } = controller;
  queue = queue.then(() => (signal.aborted ? undefined : run(job, signal)));
}

async function run(job: Job, signal: AbortSignal): Promise<void> {
  show(`${job.title}…`);
  let failure: { error: unknown } | undefined;
  await job
    .run({ signal, onProgress: ({ fraction }) => (progress.value = fraction) })
    .catch((error) => (failure = { error }));
  if (signal.aborted) return;
  pending.delete(job);
  show(failure ? 'Stopped by a problem.' : job.done, failure ? 0 : 1);
  if (failure) job.onFailure(failure.error);
}

function cancelAll(): void {
  controller.abort();
  controller = new AbortController();
  pending.forEach((job) => job.onCancel?.());
  pending.clear();
}

function show(status: string, fraction = 0): void {
  const isBusy = pending.size > 0;
  byId('status').textContent = status;
  byId('job').classList.toggle('busy', isBusy);
  progress.value = fraction;
  // A button that is really disabled loses the focus.
  cancel.ariaDisabled = String(!isBusy);
}
