import type * as Plot from '@observablehq/plot';
import { shorten } from '../format.js';

const MAX_NAMES = 24;

/** The layout of a plot with one line per feature. Features go by index, since shortened names can be equal. */
export function featureAxis(names: string[]): Plot.PlotOptions {
  const step = Math.ceil(names.length / MAX_NAMES);
  return {
    height: 60 + 20 * Math.min(Math.max(names.length, 7), MAX_NAMES),
    marginLeft: 118,
    y: {
      label: null,
      tickSize: 0,
      ticks: [...names.keys()].filter((index) => index % step === 0),
      tickFormat: (index: number) => shorten(names[index]),
    },
  };
}
