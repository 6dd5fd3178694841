import { shouldYield } from '../dense/pace.js';
import type { Work } from '../dense/work.js';

/** Compressed rows: row i has the entries from `starts[i]` up to `starts[i + 1]`, in any order. */
export interface Sparse {
  readonly rows: number;
  readonly columns: number;
  readonly starts: Int32Array;
  /** Each entry's column. */
  readonly indices: Int32Array;
  readonly values: Float64Array;
}

export function emptySparse(rows: number, columns: number, entries: number): Sparse {
  const starts = new Int32Array(rows + 1);
  return { rows, columns, starts, indices: new Int32Array(entries), values: new Float64Array(entries) };
}

/** Calls `visit` on each row in order. Its work on an entry is that of `cost` plain steps. */
export function* eachRow({ rows, starts }: Sparse, visit: (row: number) => void, cost = 4): Work<void> {
  // The loop is kept out of the generator, which V8 optimizes less well.
  const visitFrom = (first: number) => {
    for (let i = first; i < rows;) {
      visit(i++);
      if (shouldYield(cost * (starts[i] - starts[i - 1] + 1))) return i;
    }
    return rows;
  };
  for (let next = visitFrom(0); next < rows; next = visitFrom(next)) yield;
}

/** How many entries each column has. */
export function columnLengths({ rows, columns, starts, indices }: Sparse): Int32Array {
  const lengths = new Int32Array(columns);
  for (let at = 0, end = starts[rows]; at < end; at++) lengths[indices[at]]++;
  return lengths;
}

export function* transposed(matrix: Sparse): Work<Sparse> {
  const { rows, columns, starts, indices, values } = matrix;
  const result = emptySparse(columns, rows, starts[rows]);
  const next = columnLengths(matrix);
  for (let j = 0; j < columns; j++) result.starts[j + 1] = result.starts[j] + next[j];
  next.set(result.starts.subarray(0, columns));
  yield* eachRow(matrix, (i) => {
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const to = next[indices[at]]++;
      result.indices[to] = i;
      result.values[to] = values[at];
    }
  });
  return result;
}

/** Σ length² over the rows. */
export function pairCount({ rows, starts }: Sparse): number {
  let count = 0;
  for (let i = 0; i < rows; i++) count += (starts[i + 1] - starts[i]) ** 2;
  return count;
}

/** The end of the shortest run from `row` that has so many entries and so many rows, or else of all the rows. */
export function runEnd(starts: Int32Array, row: number, entries: number, rows: number): number {
  let high = starts.length - 1;
  for (let low = row + rows; low < high;) {
    const middle = (low + high) >>> 1;
    if (starts[middle] - starts[row] < entries) low = middle + 1;
    else high = middle;
  }
  return high;
}
