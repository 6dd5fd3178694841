import type * as Plot from '@observablehq/plot';
import { componentName, componentTitle, type Model } from './model.js';
import { widestOf } from './text.js';

const GAP = 4;

/**
 * An x scale that puts the components at 1, 2 and so on. Where they are crowded it leaves out their shares, and then all
 * but every second, fifth or tenth name.
 */
export function componentAxis(model: Model, components: readonly number[], width: number): Plot.ScaleOptions {
  const room = width / components.length;
  const titles = components.map((index) => componentTitle(model, index).split(' '));
  const names = components.map((index) => componentName(model, index));
  const hasShares = widestOf(titles.flat()) + GAP <= room;
  const leastStep = (widestOf(names) + 1.5 * GAP) / room;
  const step = roundStep(leastStep);
  const isNamed = (place: number) => place % step === 0 || (place === 1 && step - 1 >= leastStep);
  return {
    type: 'linear',
    domain: [0.5, components.length + 0.5],
    label: null,
    tickSize: 0,
    tickPadding: 6,
    ticks: components.map((_, at) => at + 1).filter(isNamed),
    tickFormat: (place: number) => (hasShares ? titles[place - 1]?.join('\n') : names[place - 1]),
  };
}

/** The first of 1, 2, 5, 10, 20 and so on that is large enough. */
function roundStep(least: number): number {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least)!;
}
