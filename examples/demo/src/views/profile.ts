// A sample as bars, one for each feature, with what was restored of it as dots.
import * as Plot from '@observablehq/plot';
import { shorten } from '../format.js';

const COLORS = { Original: '#4269d0', Restored: '#1c2433' };
const MAX_NAMES = 24;
// Beyond this, bars are thinner than a few pixels and slow to draw, so two lines replace them.
const MAX_BARS = 100;

export function profile(original: number[], restored: number[], names: string[], width: number): Element {
  // Features go by index, since shortened names can be equal.
  const y = [...names.keys()];
  const step = Math.ceil(names.length / MAX_NAMES);
  const marks =
    names.length > MAX_BARS
      ? [
          Plot.lineX(original, { y, stroke: () => 'Original' }),
          Plot.lineX(restored, { y, stroke: () => 'Restored' }),
        ]
      : [
          Plot.barX(original, { y, fill: () => 'Original' }),
          Plot.dotX(restored, { y, fill: () => 'Restored', r: names.length > MAX_NAMES ? 2 : 4 }),
        ];
  return Plot.plot({
    width,
    height: 60 + 20 * Math.min(Math.max(names.length, 7), MAX_NAMES),
    marginLeft: 118,
    marginBottom: 36,
    style: { fontSize: '11px', overflow: 'visible' },
    x: { label: 'Difference from the mean', grid: true, ticks: width < 400 ? 3 : 5, inset: 8 },
    y: {
      type: 'band',
      label: null,
      round: false,
      tickSize: 0,
      ticks: y.filter((index) => index % step === 0),
      tickFormat: (index: number) => shorten(names[index]),
    },
    color: { domain: Object.keys(COLORS), range: Object.values(COLORS), legend: true },
    marks: [marks, Plot.ruleX([0])],
  });
}
