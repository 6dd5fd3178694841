import { type Matrix, zeros } from './matrix.js';
import { shouldYield } from './pace.js';
import type { Work } from './work.js';

/** A rectangle inside a matrix's storage. Entry (i, j) is `data[offset + i * rowStep + j * columnStep]`. */
export interface Block {
  readonly data: Float64Array;
  readonly offset: number;
  readonly rows: number;
  readonly columns: number;
  readonly rowStep: number;
  readonly columnStep: number;
}

/** A view of `rows` × `columns` entries whose corner is (`row`, `column`). By default it reaches the edges. */
export function blockOf(
  matrix: Matrix,
  row = 0,
  column = 0,
  rows = matrix.rows - row,
  columns = matrix.columns - column,
): Block {
  const rowStep = matrix.columns;
  return { data: matrix.data, offset: row * rowStep + column, rows, columns, rowStep, columnStep: 1 };
}

/** The transpose, as a view. */
export function flip({ data, offset, rows, columns, rowStep, columnStep }: Block): Block {
  return { data, offset, rows: columns, columns: rows, rowStep: columnStep, columnStep: rowStep };
}

export function subBlock(
  { data, offset, rowStep, columnStep }: Block,
  row: number,
  column: number,
  rows: number,
  columns: number,
): Block {
  return { data, offset: offset + row * rowStep + column * columnStep, rows, columns, rowStep, columnStep };
}

/** A copy of the rows that `indices` names, or of all rows. */
export function* copyRows(source: Block, indices?: number[]): Work<Matrix> {
  const result = zeros(indices?.length ?? source.rows, source.columns);
  for (let i = 0; i < result.rows; i++) {
    copyRow(result.data, i * result.columns, source, indices ? indices[i] : i);
    if (shouldYield(2 * result.columns)) yield;
  }
  return result;
}

function copyRow(target: Float64Array, start: number, source: Block, row: number): void {
  const { data, offset, columns, rowStep, columnStep } = source;
  for (let j = 0, from = offset + row * rowStep; j < columns; j++, from += columnStep)
    target[start + j] = data[from];
}
