import { byId, create } from '../dom.js';
import { formatDuration } from '../format.js';
import type { Timing } from '../timing.js';

const rows = byId('timing-rows');

export function clearTimings(): void {
  byId('timings').hidden = false;
  rows.replaceChildren();
}

export function addTiming(timing: Timing): void {
  const cells =
    'failure' in timing
      ? [create('td', { colSpan: 3, className: 'hint' }, timing.failure)]
      : [timing.solver, ...timing.milliseconds.map(formatDuration)].map((text) => create('td', {}, text));
  rows.append(create('tr', {}, create('td', {}, timing.title), ...cells));
}
