// Centred data that stays sparse: the mean is kept apart, and taken out of each product.
import type { Work } from '../dense/work.js';
import type { SparseColumns } from './columns.js';
import { eachRow, emptySparse, type Sparse, transposed } from './matrix.js';
import { requireSparseRoom } from './read.js';

/** The matrix whose entry (i, j) is the stored one, or else 0, less `byRow[i]·byColumn[j]`. */
export interface CenteredSparse extends Sparse {
  readonly byRow: Float64Array;
  readonly byColumn: Float64Array;
}

type Centering = Pick<SparseColumns, 'mean' | 'cancelling'> & Partial<Pick<SparseColumns, 'meanRest'>>;

/**
 * (x − mean)·factor, with each row times its gain. A column that cancels is filled and centred entry by entry. Rows and
 * columns whose multiplier is 0 lose their entries.
 */
export function* centered(
  matrix: Sparse,
  { mean, meanRest, cancelling }: Centering,
  factors?: Float64Array,
  gains?: Float64Array,
): Work<CenteredSparse> {
  const { rows, columns, starts, indices, values } = matrix;
  const filled = cancelling.filter((j) => factors?.[j] !== 0);
  const byRow = gains ?? new Float64Array(rows).fill(1);
  if (filled.length === 0 && !factors && !gains) return { ...matrix, byRow, byColumn: mean };

  const factor = factors ?? new Float64Array(columns).fill(1);
  const places = new Int32Array(columns).fill(-1);
  filled.forEach((j, place) => (places[j] = place));
  let entries = starts[rows] + rows * filled.length;
  if (filled.length > 0) for (let at = 0; at < starts[rows]; at++) if (places[indices[at]] >= 0) entries--;
  requireSparseRoom(entries, 'With the columns of large mean filled in, the count of entries');
  const result = emptySparse(rows, columns, entries);
  yield* eachRow(matrix, (i) => {
    const first = result.starts[i];
    let end = (result.starts[i + 1] = first);
    if (byRow[i] === 0) return;
    for (const j of filled) {
      result.indices[end] = j;
      result.values[end++] = -mean[j] * factor[j] * byRow[i];
    }
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const j = indices[at];
      if (places[j] >= 0) result.values[first + places[j]] = (values[at] - mean[j]) * factor[j] * byRow[i];
      else if (factor[j] !== 0) {
        result.indices[end] = j;
        result.values[end++] = values[at] * factor[j] * byRow[i];
      }
    }
    result.starts[i + 1] = end;
  });
  const byColumn = mean.map((value, j) => (places[j] >= 0 ? (meanRest?.[j] ?? 0) : value) * factor[j]);
  return { ...result, byRow, byColumn };
}

export function* centeredTranspose(a: CenteredSparse): Work<CenteredSparse> {
  return { ...(yield* transposed(a)), byRow: a.byColumn, byColumn: a.byRow };
}

/** A view of the rows from `start` up to `end`. */
export function centeredRange(a: CenteredSparse, start: number, end: number): CenteredSparse {
  return {
    ...a,
    rows: end - start,
    starts: a.starts.subarray(start, end + 1),
    byRow: a.byRow.subarray(start, end),
  };
}

/** Writes row i in full, from `to` on. */
export function expandRow(a: CenteredSparse, i: number, out: Float64Array, to: number): void {
  const { starts, indices, values, byRow, byColumn } = a;
  for (let j = 0; j < a.columns; j++) out[to + j] = 0 - byRow[i] * byColumn[j];
  for (let at = starts[i]; at < starts[i + 1]; at++) out[to + indices[at]] += values[at];
}
