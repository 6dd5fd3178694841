// The card that times the backends. It has a status of its own, as the page's may be out of sight or about a fit.
import { BACKEND_NAMES, BACKENDS } from './backends.js';
import { byId, create, showMessage } from './dom.js';
import { formatDuration } from './format.js';
import type { Job } from './jobs.js';
import { explain } from './messages.js';
import { timeBackends, type Timing } from './timing.js';

const size = byId<HTMLSelectElement>('timing-size');
const status = byId('timing-status');

/** The run that the table shows. */
let run: { size: string; timings: Timing[] } | undefined;
let isRunning = false;

export const timingJob: Job = {
  title: 'Timing the backends',
  done: 'Timed.',
  async run(task) {
    const [rows, columns] = size.value.split('x').map(Number);
    run = { size: size.selectedOptions[0].text, timings: [] };
    draw(true);
    byId('timings').scrollIntoView({ block: 'nearest' });
    for await (const timing of timeBackends(rows, columns, task)) {
      task.signal.throwIfAborted();
      run.timings.push(timing);
      draw(true);
    }
  },
  onFailure: (error) => showMessage(status, explain(error), 'error'),
  onCancel: () => draw(false),
};

size.addEventListener('change', () => draw(isRunning));

function draw(isUnderWay: boolean): void {
  if (!run) return;
  const { timings } = run;
  const next = BACKEND_NAMES.at(timings.length);
  isRunning = isUnderWay && next !== undefined;
  const rows = BACKEND_NAMES.map((backend, index) =>
    create('tr', {}, create('td', {}, BACKENDS[backend].title), ...cellsOf(timings[index])),
  );
  byId('timing-rows').replaceChildren(...rows);
  byId('timings').hidden = false;

  const again = 'Press “Time each backend”.';
  if (next && isRunning) showMessage(status, `Timing ${BACKENDS[next].title} on ${run.size}…`, 'hint');
  else if (next) showMessage(status, `Stopped before all were timed on ${run.size}. ${again}`, 'warning');
  else if (run.size === size.selectedOptions[0].text) showMessage(status, `Times for ${run.size}.`, 'hint');
  else showMessage(status, `Out of date: these times are for ${run.size}. ${again}`, 'warning');
}

function cellsOf(timing: Timing | undefined): HTMLElement[] {
  const remark = (text: string) => [create('td', { colSpan: 3, className: 'hint' }, text)];
  if (!timing) return remark(isRunning ? '…' : 'Not timed');
  if ('failure' in timing) return remark(timing.failure);
  return [timing.solver, ...timing.milliseconds.map(formatDuration)].map((text) => create('td', {}, text));
}
