// A biplot's arrows, and their names.
import * as Plot from '@observablehq/plot';
import { clamp } from './interval.js';
import { redraw } from './redraw.js';
import { shorten, textWidth } from './text.js';
import { FONT_SIZE, HALO } from './theme.js';

/** From the origin to a tip. */
export interface Arrow {
  readonly name: string;
  readonly x: number;
  readonly y: number;
}

/** By its centre, in pixels. */
interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
}

const BOX_HEIGHT = FONT_SIZE + 2;
const GAP = 3;

/** Where a name is tried, in radians from straight ahead of its arrow. */
const TURNS = [0, 0.5, -0.5, 1, -1, 1.6, -1.6];

/** The arrows come longest first, and get the first pick of places in that order. */
export function arrowMarks(arrows: readonly Arrow[], maxNameWidth: number): Plot.Markish {
  const names = arrows.map(({ name }) => shorten(name, maxNameWidth));
  const render = redraw(({ index, scales, values, dimensions }) => {
    const origin = { x: scales.x!(0) as number, y: scales.y!(0) as number };
    const tips = index.map((i) => ({ x: values.x![i] as number, y: values.y![i] as number, width: 0 }));
    const boxes: Box[] = [];
    const [named, x, y] = [[], [], []] as number[][];
    index.forEach((i, at) => {
      const others = tips.filter((_, other) => other !== at);
      const places = placesAround(tips[at], origin, textWidth(names[i]), dimensions.width).filter((place) =>
        boxes.every((box) => !overlap(place, box)),
      );
      // A name with no free place is left to its arrow's tooltip.
      const place = places.find((box) => others.every((tip) => !overlap(box, tip, 0.6))) ?? places[0];
      if (!place) return;
      boxes.push(place);
      named.push(i);
      [x[i], y[i]] = [place.x, place.y];
    });
    return { index: named, x, y };
  });
  const tip = { x: 'x', y: 'y', title: 'name' };
  return [
    Plot.arrow(arrows, { x1: 0, y1: 0, x2: 'x', y2: 'y', title: 'name', strokeWidth: 1.2, clip: true }),
    Plot.text(arrows, { ...tip, ...HALO, className: 'names', text: names, render }),
  ];
}

/** Boxes that touch a small circle about the tip, moved where need be to stay in the picture. */
function placesAround(tip: Box, origin: Omit<Box, 'width'>, width: number, plotWidth: number): Box[] {
  const ahead = Math.atan2(tip.y - origin.y, tip.x - origin.x);
  return TURNS.map((turn) => {
    const [dx, dy] = [Math.cos(ahead + turn), Math.sin(ahead + turn)];
    const toEdge = 1 / Math.max(Math.abs(dx), Math.abs(dy));
    const x = tip.x + dx * (GAP + (toEdge * width) / 2);
    const y = tip.y + dy * (GAP + (toEdge * BOX_HEIGHT) / 2);
    return { x: clamp(x, [width / 2, plotWidth - width / 2]), y, width };
  });
}

function overlap(a: Box, b: Box, heights = 1): boolean {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 + GAP && Math.abs(a.y - b.y) < heights * BOX_HEIGHT;
}
