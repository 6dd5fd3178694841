// A biplot's arrows, with their names.
import * as Plot from '@observablehq/plot';
import { placeNames } from './name-placement.js';
import { redraw } from './redraw.js';
import { shorten, textWidth } from './text.js';
import { HALO } from './theme.js';

/** From the origin to a tip. */
export interface Arrow {
  readonly name: string;
  readonly x: number;
  readonly y: number;
}

/** The arrows come longest first. One whose name finds no free place keeps it as a tooltip. */
export function arrowMarks(arrows: readonly Arrow[], maxNameWidth: number): Plot.Markish {
  const names = arrows.map(({ name }) => shorten(name, maxNameWidth));
  const render = redraw(({ index, scales, values, dimensions }) => {
    const origin = { x: scales.x!(0) as number, y: scales.y!(0) as number };
    const tips = index.map((i) => ({
      x: values.x![i] as number,
      y: values.y![i] as number,
      width: textWidth(names[i]),
    }));
    const [named, x, y] = [[], [], []] as number[][];
    placeNames(tips, origin, dimensions).forEach((place, at) => {
      if (!place) return;
      named.push(index[at]);
      [x[index[at]], y[index[at]]] = [place.x, place.y];
    });
    return { index: named, x, y };
  });
  return [
    Plot.arrow(arrows, { x1: 0, y1: 0, x2: 'x', y2: 'y', title: 'name', strokeWidth: 1.2, clip: true }),
    Plot.text(arrows, { ...HALO, className: 'names', x: 'x', y: 'y', title: 'name', text: names, render }),
  ];
}
