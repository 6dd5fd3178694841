// Which cells of a block are observed, in a form that makes sums over them cheap.
import type { Matrix } from '../dense/matrix.js';

export interface Pattern {
  readonly columns: number;
  /** 1 for an observed cell. */
  readonly mask: Uint8Array;
  /** How many cells of each row are observed. */
  readonly counts: Int32Array;
  /** From `starts[i]` up to `starts[i + 1]`: the columns that row i lacks, or those that it has if they are fewer. */
  readonly cells: Int32Array;
  readonly starts: Int32Array;
}

export function listsHoles({ counts, columns }: Pick<Pattern, 'counts' | 'columns'>, row: number): boolean {
  return 2 * counts[row] > columns;
}

/** The pattern of the block's NaN, which are set to 0. */
export function takePattern({ rows, columns, data }: Matrix): Pattern {
  const mask = new Uint8Array(data.length);
  const counts = new Int32Array(rows);
  const starts = new Int32Array(rows + 1);
  // One spare place, since each cell is written before it is known to belong.
  const cells = new Int32Array((data.length >> 1) + 1);
  for (let i = 0, end = 0; i < rows; starts[++i] = end) {
    let count = 0;
    for (let at = i * columns; at < (i + 1) * columns; at++) {
      if (Number.isNaN(data[at])) data[at] = 0;
      else count += mask[at] = 1;
    }
    counts[i] = count;
    const unlisted = +listsHoles({ counts, columns }, i);
    for (let j = 0, at = i * columns; j < columns; j++, at++) {
      cells[end] = j;
      end += mask[at] ^ unlisted;
    }
  }
  return { columns, mask, counts, starts, cells: cells.slice(0, starts[rows]) };
}
