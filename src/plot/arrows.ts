// A biplot's arrows, with their names.
import * as Plot from '@observablehq/plot';
import { placeNames, type Point } from './name-placement.js';
import { redraw, type Rendering } from './redraw.js';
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
  // A name and its leader are two marks, which each find the same places.
  const placesOf = ({ scales, dimensions }: Rendering) => {
    const inPixels = (x: number, y: number) => ({ x: scales.x!(x) as number, y: scales.y!(y) as number });
    const tips = arrows.map(({ x, y }, i) => ({ ...inPixels(x, y), width: textWidth(names[i]) }));
    return placeNames(tips, inPixels(0, 0), dimensions);
  };
  const leaders = redraw((rendering) => {
    const { index, x, y } = channelsOf(placesOf(rendering).map((place) => place?.leader));
    return { index, x2: x, y2: y };
  });
  const texts = redraw((rendering) => channelsOf(placesOf(rendering)));
  const shaft = { x1: 0, y1: 0, x2: 'x', y2: 'y', clip: true };
  return [
    Plot.arrow(arrows, { ...shaft, title: 'name', strokeWidth: 1.2 }),
    Plot.link(arrows, {
      ...shaft,
      x1: 'x',
      y1: 'y',
      strokeWidth: 1,
      strokeDasharray: '1 2',
      render: leaders,
    }),
    Plot.text(arrows, {
      ...HALO,
      className: 'names',
      x: 'x',
      y: 'y',
      title: 'name',
      text: names,
      render: texts,
    }),
  ];
}

function channelsOf(points: (Point | undefined)[]) {
  return {
    index: [...points.keys()].filter((i) => points[i]),
    x: points.map((point) => point?.x),
    y: points.map((point) => point?.y),
  };
}
