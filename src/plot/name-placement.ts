// Finds each arrow's name a place near its tip that no other name has taken. All is in pixels.
import type * as Plot from '@observablehq/plot';
import { clamp } from './interval.js';
import { isInFrame } from './layout.js';
import { FONT_SIZE } from './theme.js';

interface Point {
  readonly x: number;
  readonly y: number;
}

/** A line of text, by its centre. */
export interface Box extends Point {
  readonly width: number;
}

const HEIGHT = FONT_SIZE + 2;
const GAP = 3;

/** A name beside a shorter arrow would seem to belong to the origin. */
const MIN_LENGTH = 8;

/** Where a name is tried, in radians from straight ahead of its arrow. */
const TURNS = [0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2, 1.6, -1.6];

/** The points that stand for a shaft, as shares of its length. */
const ALONG = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1];

/** Each tip has the width of its name. Earlier tips pick first, and take the free place that hides least of the arrows. */
export function placeNames(tips: readonly Box[], origin: Point, frame: Plot.Dimensions): (Box | undefined)[] {
  const shafts = tips.flatMap(({ x, y }) =>
    ALONG.map((share) => ({ x: origin.x + share * (x - origin.x), y: origin.y + share * (y - origin.y) })),
  );
  const hiddenBy = (box: Box) => shafts.filter((point) => covers(box, point)).length;
  const taken: Box[] = [];
  return tips.map((tip) => {
    const isTooShort = Math.hypot(tip.x - origin.x, tip.y - origin.y) < MIN_LENGTH;
    if (isTooShort || !isInFrame(tip.x, tip.y, frame)) return undefined;
    const [best] = placesAround(tip, origin, frame)
      .filter((box) => taken.every((other) => !overlap(box, other)))
      .map((box) => ({ box, hidden: hiddenBy(box) }))
      .sort((a, b) => a.hidden - b.hidden);
    if (best) taken.push(best.box);
    return best?.box;
  });
}

/** Boxes that touch a small circle about the tip, moved where need be to stay clear of the y axis and the edge. */
function placesAround({ x, y, width }: Box, origin: Point, frame: Plot.Dimensions): Box[] {
  const ahead = Math.atan2(y - origin.y, x - origin.x);
  return TURNS.map((turn) => {
    const [dx, dy] = [Math.cos(ahead + turn), Math.sin(ahead + turn)];
    const toEdge = 1 / Math.max(Math.abs(dx), Math.abs(dy));
    return {
      x: clamp(x + dx * (GAP + (toEdge * width) / 2), [
        frame.marginLeft + width / 2,
        frame.width - width / 2,
      ]),
      y: y + dy * (GAP + (toEdge * HEIGHT) / 2),
      width,
    };
  });
}

function covers(box: Box, { x, y }: Point): boolean {
  return Math.abs(box.x - x) < box.width / 2 && Math.abs(box.y - y) < HEIGHT / 2;
}

function overlap(a: Box, b: Box): boolean {
  return Math.abs(a.x - b.x) < (a.width + b.width) / 2 + GAP && Math.abs(a.y - b.y) < HEIGHT;
}
