// Runs one job at a time, with the progress bar, the Cancel button and the error message.
import type { TaskOptions } from 'tfjs-pca';
import { byId } from './dom.js';

const progress = byId<HTMLProgressElement>('progress');
const cancel = byId<HTMLButtonElement>('cancel');
const status = byId('status');
const errorMessage = byId('error');

let latest: AbortController | undefined;
let queue = Promise.resolve();

cancel.addEventListener('click', () => latest?.abort());

/** Cancels the running job and waits for it to stop, because tfjs has one active backend for the whole page. */
export function startJob(title: string, job: (task: Required<TaskOptions>) => Promise<void>): void {
  latest?.abort();
  const controller = (latest = new AbortController());
  const { signal } = controller;
  show(`${title}…`, { isBusy: true });
  queue = queue.then(async () => {
    try {
      signal.throwIfAborted();
      await job({ signal, onProgress: ({ fraction }) => (progress.value = fraction) });
      if (latest === controller) show('Done.', { fraction: 1 });
    } catch (error) {
      if (latest !== controller) return;
      if (signal.aborted) return show('Cancelled.');
      show('');
      showFailure(error);
    }
  });
}

export function showFailure(error: unknown): void {
  errorMessage.textContent = error instanceof Error ? error.message : String(error);
  errorMessage.scrollIntoView({ block: 'nearest' });
}

function show(text: string, { isBusy = false, fraction = 0 } = {}): void {
  status.textContent = text;
  errorMessage.textContent = '';
  progress.value = fraction;
  cancel.disabled = !isBusy;
  // These would cancel a fit, and leave nothing to show.
  for (const id of ['validate', 'time']) byId<HTMLButtonElement>(id).disabled = isBusy;
}
