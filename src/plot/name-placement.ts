// Finds each arrow's name a place near its tip that no other name has taken. All is in pixels.
import type * as Plot from '@observablehq/plot';
import { clamp, type Interval } from './interval.js';
import { isInFrame } from './layout.js';
import { FONT_SIZE } from './theme.js';

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** A line of text, by its centre. */
export interface Box extends Point {
  readonly width: number;
}

export interface Place extends Box {
  /** Where a line from the tip meets the name, if the name is too far off to do without one. */
  readonly leader?: Point;
}

const HEIGHT = FONT_SIZE + 2;
const GAP = 3;

/** A name beside a shorter arrow would seem to belong to the origin. */
const MIN_LENGTH = 8;

/** Where a name is tried, in radians from straight ahead of its arrow. */
const TURNS = [0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2, 1.6, -1.6];

/** How far from its tip a name is tried. */
const DISTANCES = [GAP, 20, 36];

/** A name goes this many pixels further to uncover one point of a shaft. */
const DETOUR = 10;

/** The points that stand for a shaft, as shares of its length. */
const ALONG = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1];

/** Each tip has the width of its name. Earlier tips pick first, and take a free place that is near and hides little. */
export function placeNames(
  tips: readonly Box[],
  origin: Point,
  frame: Plot.Dimensions,
): (Place | undefined)[] {
  const shafts = tips.flatMap(({ x, y }) =>
    ALONG.map((share) => ({ x: origin.x + share * (x - origin.x), y: origin.y + share * (y - origin.y) })),
  );
  const hiddenBy = (box: Box) => shafts.filter((point) => covers(box, point)).length;
  const taken: Box[] = [];
  return tips.map((tip) => {
    const isTooShort = Math.hypot(tip.x - origin.x, tip.y - origin.y) < MIN_LENGTH;
    if (isTooShort || !isInFrame(tip.x, tip.y, frame)) return undefined;
    const [best] = placesAround(tip, origin, frame)
      .filter(({ box }) => taken.every((other) => !overlap(box, other)))
      .map(({ box, distance }) => ({ box, cost: distance + DETOUR * hiddenBy(box) }))
      .sort((a, b) => a.cost - b.cost);
    if (best) taken.push(best.box);
    return best?.box;
  });
}

/** Boxes that touch circles about the tip, moved where need be to stay clear of the axes and the edge. */
function placesAround(tip: Box, origin: Point, frame: Plot.Dimensions): { box: Place; distance: number }[] {
  const { width } = tip;
  const ahead = Math.atan2(tip.y - origin.y, tip.x - origin.x);
  const across: Interval = [frame.marginLeft + width / 2, frame.width - width / 2];
  const down: Interval = [frame.marginTop + HEIGHT / 2, frame.height - frame.marginBottom - HEIGHT / 2];
  return DISTANCES.flatMap((distance) =>
    TURNS.map((turn) => {
      const [dx, dy] = [Math.cos(ahead + turn), Math.sin(ahead + turn)];
      const toEdge = 1 / Math.max(Math.abs(dx), Math.abs(dy));
      const x = clamp(tip.x + dx * (distance + (toEdge * width) / 2), across);
      const y = clamp(tip.y + dy * (distance + (toEdge * HEIGHT) / 2), down);
      const leader = distance > GAP ? nearestPoint({ x, y, width }, tip) : undefined;
      return { box: { x, y, width, leader }, distance };
    }),
  );
}

function nearestPoint({ x, y, width }: Box, to: Point): Point {
  return { x: clamp(to.x, [x - width / 2, x + width / 2]), y: clamp(to.y, [y - HEIGHT / 2, y + HEIGHT / 2]) };
}

function covers(box: Box, { x, y }: Point): boolean {
  return Math.abs(box.x - x) < box.width / 2 && Math.abs(box.y - y) < HEIGHT / 2;
}

function overlap(a: Box, b: Box): boolean {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 + GAP && Math.abs(a.y - b.y) < HEIGHT;
}
