import * as Plot from '@observablehq/plot';
import type { FrozenRows } from 'tfjs-pca';
import { shorten } from '../format.js';
import { INK } from './theme.js';

interface Point {
  x: number;
  y: number;
}

const MAX_ARROWS = 6;
const SHARE_OF_REACH = 0.75;
const NAME_PIXELS = 100;

/** The features that load most on the first two components, as arrows that stay among the dots. */
export function loadingArrows(
  loadings: FrozenRows,
  names: string[],
  dots: Point[],
  plotWidth: number,
): Plot.Markish {
  const length = ({ x, y }: Point) => Math.hypot(x, y);
  const longest = names
    .map((name, column) => ({ name: shorten(name), x: loadings[0][column], y: loadings[1][column] }))
    .filter((arrow) => length(arrow) > 0)
    .sort((a, b) => length(b) - length(a))
    .slice(0, MAX_ARROWS);
  const reach = (points: Point[], axis: keyof Point) =>
    Math.max(...points.map((point) => Math.abs(point[axis])));
  const room = (axis: keyof Point) => reach(dots, axis) / reach(longest, axis) || Infinity;
  const stretch = SHARE_OF_REACH * Math.min(room('x'), room('y'));
  const tips = longest.map(({ name, x, y }) => ({ name, x: stretch * x, y: stretch * y }));

  // A name that would cover the name of a longer arrow is left to the arrow's tooltip.
  const nameWidth = (2 * reach(dots, 'x') * NAME_PIXELS) / plotWidth;
  const nameHeight = 0.12 * reach(dots, 'y');
  const collide = (a: Point, b: Point) => Math.abs(a.x - b.x) < nameWidth && Math.abs(a.y - b.y) < nameHeight;
  const named: typeof tips = [];
  for (const tip of tips) if (!named.some((other) => collide(tip, other))) named.push(tip);
  const text = { x: 'x', y: 'y', text: 'name', fill: INK, stroke: 'white', strokeWidth: 4, fontWeight: 600 };
  return [
    Plot.arrow(tips, { x1: 0, y1: 0, x2: 'x', y2: 'y', stroke: INK, strokeWidth: 1.3, title: 'name' }),
    Plot.text(
      named.filter(({ y }) => y >= 0),
      { ...text, dy: -9 },
    ),
    Plot.text(
      named.filter(({ y }) => y < 0),
      { ...text, dy: 9 },
    ),
  ];
}
