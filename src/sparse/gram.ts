// AᵀA, for a centred sparse A with few enough columns.
import { addMatrix } from '../dense/columns.js';
import { type Matrix, rowRange, transpose, zeros } from '../dense/matrix.js';
import { addLowerGram, mirrorLower } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import type { Work } from '../dense/work.js';
import { type CenteredSparse, expandRow } from './centered.js';
import { addCompensated, compensatedSum } from './compensated.js';
import { eachRow, pairCount } from './matrix.js';
import { eachProductBlock } from './product.js';

/** Measured: a product of two stored entries takes as long as this many inside a dense matrix product. */
export const PAIR_COST = 40;

/** The fewest rows whose Gram matrix is formed efficiently. */
const BLOCK_ROWS = 256;

/** The sums of this many blocks are gathered before they join the total, which bounds the rounding. */
const RUN = 128;

export function sparseGram(a: CenteredSparse): Work<Matrix> {
  return PAIR_COST * pairCount(a) < a.rows * a.columns ** 2 ? gramOfPairs(a) : gramOfFullRows(a);
}

/** The Gram matrix of the rows' scores along the basis. */
export function gramOfScores(a: CenteredSparse, basis: Matrix): Work<Matrix> {
  return gramOfBlocks(basis.rows, (add) => eachProductBlock(a, transpose(basis), add, BLOCK_ROWS));
}

/** Well-filled rows multiply faster with their zeros written out, a block at a time. */
function gramOfFullRows(a: CenteredSparse): Work<Matrix> {
  const block = zeros(BLOCK_ROWS, a.columns);
  return gramOfBlocks(a.columns, function* (add) {
    for (let first = 0; first < a.rows; first += BLOCK_ROWS) {
      const rows = Math.min(BLOCK_ROWS, a.rows - first);
      for (let i = 0; i < rows; i++) expandRow(a, first + i, block.data, i * a.columns);
      yield* add(rowRange(block, 0, rows));
    }
  });
}

function* gramOfBlocks(
  size: number,
  eachBlock: (add: (block: Matrix) => Work<void>) => Work<void>,
): Work<Matrix> {
  const [total, part] = [zeros(size, size), zeros(size, size)];
  let blocks = 0;
  yield* eachBlock(function* (block) {
    yield* addLowerGram(part, block, 'columns');
    if (++blocks % RUN !== 0) return;
    addMatrix(total, part);
    part.data.fill(0);
  });
  addMatrix(total, part);
  yield* mirrorLower(total);
  return total;
}

/** From the products of each row's stored entries. `byRow` counts as one more column, and is taken out at the end. */
function* gramOfPairs(a: CenteredSparse): Work<Matrix> {
  const { columns: size, starts, indices, values, byRow, byColumn } = a;
  // A lower triangle of compensated sums, packed by rows.
  const totals = new Float64Array((size + 1) * (size + 2));
  const place = (row: number, column: number) => row * (row + 1) + 2 * column;
  const addRow = (i: number) => {
    addCompensated(totals, place(size, size), byRow[i] * byRow[i]);
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const j = indices[at];
      const value = values[at];
      addCompensated(totals, place(size, j), byRow[i] * value);
      for (let other = starts[i]; other <= at; other++) {
        const k = indices[other];
        addCompensated(totals, k <= j ? place(j, k) : place(k, j), value * values[other]);
      }
    }
  };
  yield* eachRow(a, addRow, 4 + pairCount(a) / (starts[a.rows] + 1));

  const weight = compensatedSum(totals, place(size, size));
  const sums = byColumn.map((mean, j) => compensatedSum(totals, place(size, j)) - (weight * mean) / 2);
  const gram = zeros(size, size);
  const fillRow = (j: number) => {
    for (let k = 0; k <= j; k++) {
      gram.data[j * size + k] =
        compensatedSum(totals, place(j, k)) - (sums[j] * byColumn[k] + byColumn[j] * sums[k]);
    }
  };
  for (let j = 0; j < size; j++) {
    fillRow(j);
    if (shouldYield(2 * j)) yield;
  }
  yield* mirrorLower(gram);
  return gram;
}
