// Which cells of a block are observed, in a form that makes sums over them cheap.
import type { Matrix } from '../dense/matrix.js';
import { emptySparse, type Sparse } from '../sparse/matrix.js';

/** The rows whose triangles are held at a time, so that each phase has the cache to itself. */
export const BLOCK_ROWS = 128;

export type BlockShape = Pick<Matrix, 'rows' | 'columns'>;

export interface Pattern {
  readonly columns: number;
  /** 1 for an observed cell. */
  readonly mask: Uint8Array;
  /** How many cells of each row are observed. */
  readonly counts: Int32Array;
  /**
   * The mask, where one more column stands for all columns. A row has 1 for each cell that it has or, if its holes are
   * fewer, −1 for each of those and 1 in that column.
   */
  readonly sums: Sparse;
}

export function listsHoles({ counts, columns }: Pick<Pattern, 'counts' | 'columns'>, row: number): boolean {
  return 2 * counts[row] > columns;
}

/** The most entries in the `sums` of so many rows. */
export function mostListed(rows: number, columns: number): number {
  return rows * ((columns >> 1) + 1);
}

/** The pattern of the block's NaN, which are set to 0. */
export function takePattern({ rows, columns, data }: Matrix): Pattern {
  const mask = new Uint8Array(data.length);
  const counts = new Int32Array(rows);
  let entries = 0;
  for (let i = 0; i < rows; i++) {
    let count = 0;
    for (let at = i * columns; at < (i + 1) * columns; at++) {
      if (Number.isNaN(data[at])) data[at] = 0;
      else count += mask[at] = 1;
    }
    counts[i] = count;
    entries += listsHoles({ counts, columns }, i) ? columns - count + 1 : count;
  }
  const sums = emptySparse(rows, columns + 1, entries);
  const { starts, indices, values } = sums;
  for (let i = 0, end = 0; i < rows; starts[++i] = end) {
    const unlisted = +listsHoles({ counts, columns }, i);
    if (unlisted) [indices[end], values[end++]] = [columns, 1];
    const first = end;
    for (let j = 0, at = i * columns; j < columns; j++, at++) if (mask[at] !== unlisted) indices[end++] = j;
    values.fill(unlisted ? -1 : 1, first, end);
  }
  return { columns, mask, counts, sums };
}
