// Which cells of a block are observed, in a form that makes sums over them cheap.
import type { Matrix } from '../dense/matrix.js';
import { addMultiple } from '../dense/runs.js';

/** Sets each NaN to 0, and gives 1 for every other cell. */
export function takeMask({ data }: Matrix): Uint8Array {
  const mask = new Uint8Array(data.length);
  for (let at = 0; at < data.length; at++) {
    if (Number.isNaN(data[at])) data[at] = 0;
    else mask[at] = 1;
  }
  return mask;
}

/** For each row of a block, or each column, a list of its missing cells or of its observed ones, whichever is shorter. */
export class Pattern {
  /** How many cells of each line are observed. */
  readonly counts: Int32Array;
  private readonly starts: Int32Array;
  private readonly cells: Int32Array;
  private readonly length: number;

  constructor(mask: Uint8Array, { rows, columns }: Matrix, side: 'rows' | 'columns') {
    const [lines, length, lineStep, step] =
      side === 'rows' ? [rows, columns, columns, 1] : [columns, rows, 1, columns];
    const counts = (this.counts = new Int32Array(lines));
    const starts = (this.starts = new Int32Array(lines + 1));
    // One spare place, since each cell is written before it is known to belong.
    const cells = new Int32Array((mask.length >> 1) + 1);
    this.length = length;
    for (let line = 0, end = 0; line < lines; starts[++line] = end) {
      let count = 0;
      for (let j = 0, at = line * lineStep; j < length; j++, at += step) count += mask[at];
      counts[line] = count;
      const unlisted = +this.listsHoles(line);
      for (let j = 0, at = line * lineStep; j < length; j++, at += step) {
        cells[end] = j;
        end += mask[at] ^ unlisted;
      }
    }
    this.cells = cells.slice(0, starts[lines]);
  }

  listsHoles(line: number): boolean {
    return 2 * this.counts[line] > this.length;
  }

  /** Adds to `target`, from `at` on, the rows of `terms` that go with a line's observed cells. `total` sums them all. */
  addObserved(
    line: number,
    target: Float64Array,
    at: number,
    terms: Float64Array,
    total: Float64Array,
  ): void {
    const { cells } = this;
    const width = total.length;
    const sign = this.listsHoles(line) ? -1 : 1;
    if (sign < 0) addMultiple(target, at, total, 0, width, 1);
    const end = this.starts[line + 1];
    let next = this.starts[line];
    // Four rows at a time share their reads and writes of the target.
    for (; next + 4 <= end; next += 4) {
      const a = (cells[next] * width) | 0,
        b = (cells[next + 1] * width) | 0,
        c = (cells[next + 2] * width) | 0,
        d = (cells[next + 3] * width) | 0;
      for (let p = 0; p < width; p++) {
        target[(at + p) | 0] +=
          sign * (terms[(a + p) | 0] + terms[(b + p) | 0] + (terms[(c + p) | 0] + terms[(d + p) | 0]));
      }
    }
    for (; next < end; next++) addMultiple(target, at, terms, cells[next] * width, width, sign);
  }
}
