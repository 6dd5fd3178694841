// The scores of plain data, in float64 and a block of rows at a time.
import { readFinite } from '../data/frame.js';
import { overflow, type Results } from '../data/results.js';
import type { HostTable } from '../data/table.js';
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
  const { columns } = table;
  const step = Math.ceil(BLOCK_SIZE / (2 * columns + projection.weights.rows));
  for (let row = 0; row < table.rows; row += step) {
    const block = readFinite(table, { row, column: 0, rows: Math.min(step, table.rows - row), columns });
    const points = finish(pointsOf(block, projection.placing));
    writeScores(shortcut?.(points.coordinates) ?? scoresOf(points, projection), row, results);
  }
}

function scoresOf(points: Points, { kernel, weights, offsets }: Projection): Matrix {
  const entries = kernel ? finish(entriesOf(kernel, points, kernel.points)) : points.coordinates;
  const scores = finish(multiply(entries, weights));
  shiftAndScale(scores, offsets);
  return scores;
}

/** Stores the scores of the rows from `row` on, unless the results cannot hold them. */
export function writeScores(
  { columns, data }: Matrix,
  row: number,
  { largest, write }: Pick<Results, 'largest' | 'write'>,
): void {
  const bad = data.findIndex((value) => !(Math.abs(value) <= largest));
  if (bad >= 0) throw overflow(row + Math.floor(bad / columns));
  write(data, row);
}
