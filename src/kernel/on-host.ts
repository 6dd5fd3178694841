// The scores of plain data, in float64 and a block of rows at a time.
import { writeChecked } from '../affine/on-host.js';
import { readFinite } from '../data/frame.js';
import type { Results } from '../data/results.js';
import { type HostTable, rowBands } from '../data/table.js';
import { shiftAndScale } from '../dense/columns.js';
import type { Matrix } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { finish } from '../dense/work.js';
import { entriesOf, type Points, pointsOf } from './kernel.js';
import type { Projection } from './projection.js';

/** The numbers in a block's coordinates and entries: 16 MiB, and yet enough rows for an efficient product. */
const BLOCK_SIZE = 2 ** 21;

/** A quicker way to the scores of a block's coordinates. It gives nothing where it fails. */
export type Shortcut = (coordinates: Matrix) => Matrix | undefined;

export function scoreOnHost(
  table: HostTable,
  projection: Projection,
  results: Results,
  shortcut?: Shortcut,
): void {
  const step = Math.ceil(BLOCK_SIZE / (2 * table.columns + projection.weights.rows));
  for (const band of rowBands(table, step)) {
    const points = finish(pointsOf(readFinite(table, band), projection.placing));
    writeChecked(shortcut?.(points.coordinates) ?? scoresOf(points, projection), band.row, results);
  }
}

function scoresOf(points: Points, { kernel, weights, offsets }: Projection): Matrix {
  const entries = kernel ? finish(entriesOf(kernel, points, kernel.points)) : points.coordinates;
  const scores = finish(multiply(entries, weights));
  shiftAndScale(scores, offsets);
  return scores;
}
