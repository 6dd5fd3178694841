import { readFinite } from '../data/frame.js';
import type { Samples } from '../data/samples.js';
import { type HostTable, wholeOf } from '../data/table.js';
import { columnSquares, shiftAndScale, subtractMeans } from '../dense/columns.js';
import { borrowForBlocks, returnWorkspace } from '../dense/kernels/workspace.js';
import { diagonalOf, type Matrix, rowOf, rowVector, scaleRow, stacked, zeros } from '../dense/matrix.js';
import { gram } from '../dense/multiply.js';
import { shouldYield } from '../dense/pace.js';
import { sum } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { rootOf } from './root.js';

/** All that a fit needs to know of some rows. It is never changed once made. */
export interface Summary {
  readonly rows: number;
  /** The sum of the weights. */
  readonly count: number;
  /** The mean is origin + offset. One float64 could not tell close means apart far from zero. */
  readonly origin: Float64Array;
  readonly offset: Float64Array;
  /** Σ weight·(x − mean)·(x − mean)ᵀ, or only its diagonal, as one row. */
  readonly scatter: Matrix;
  /** A d × d matrix R with RᵀR = scatter. Unlike the scatter, it holds small variances to an SVD's accuracy. */
  readonly root?: Matrix;
  /** The spacing of the numbers as they were stored, relative to their size. */
  readonly epsilon: number;
  /** The tfjs backend that took part in float32, if one did. */
  readonly backend?: string;
  /** The variance that float32 may have added or hidden in a direction, as a share of its columns' own. */
  readonly noiseFloor: number;
}

/** What a summary holds beyond each column's mean and spread. */
export interface Contents {
  /** The products between columns. */
  readonly withProducts: boolean;
  readonly withRoot: boolean;
}

const BLOCK_ROWS = 2048;
const BLOCK_SIZE = 2 ** 19;

/** Merging a block's products costs the same however few its rows, so blocks are kept this long. */
const FEWEST_PRODUCT_ROWS = 1024;

/** The summary of both sets of rows (Chan, Golub and LeVeque). */
export function* merged(a: Summary | undefined, b: Summary): Work<Summary> {
  if (!a) return b;
  if (a.count < b.count) return yield* merged(b, a);
  const count = a.count + b.count;
  const share = b.count / count || 0;
  const gap = a.origin.map((origin, j) => b.origin[j] - origin + (b.offset[j] - a.offset[j]));
  const { rows, columns } = a.scatter;
  const scatter = zeros(rows, columns);
  const [out, left, right] = [scatter.data, a.scatter.data, b.scatter.data];
  const weight = a.count * share;
  for (let i = 0, at = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++, at++)
      out[at] = left[at] + right[at] + weight * (gap[rows === 1 ? j : i] * gap[j]);
    if (shouldYield(columns)) yield;
  }
  const step = rows === 1 ? 1 : columns + 1;
  gap.forEach((value, j) => (out[j * step] = neverZero(out[j * step], weight > 0 && value !== 0)));
  const between = rowVector(gap.map((value) => Math.sqrt(weight) * value));
  return {
    rows: a.rows + b.rows,
    count,
    origin: a.origin,
    offset: a.offset.map((offset, j) => offset + share * gap[j]),
    scatter,
    root: a.root && b.root && (yield* rootOf(stacked(a.root, b.root, between))),
    epsilon: Math.max(a.epsilon, b.epsilon),
    backend: a.backend ?? b.backend,
    noiseFloor: Math.max(a.noiseFloor, b.noiseFloor),
  };
}

/** Keeps a column whose squares underflow from passing for a constant one. */
function neverZero(squares: number, varies: boolean): number {
  return squares === 0 && varies ? Number.MIN_VALUE : squares;
}

/** The summary with its columns in another order. */
export function reordered(summary: Summary, order: number[]): Summary {
  const { origin, offset, scatter, root } = summary;
  const pick = (values: Float64Array) => values.map((_, j) => values[order[j]]);
  // A root's rows may come in any order.
  const pickBoth = (matrix: Matrix) => stacked(...order.map((from) => rowVector(pick(rowOf(matrix, from)))));
  return {
    ...summary,
    origin: pick(origin),
    offset: pick(offset),
    scatter: pickBoth(scatter),
    root: root && pickBoth(root),
  };
}

export function meanOf({ origin, offset }: Summary): Float64Array {
  return origin.map((value, j) => value + offset[j]);
}

export function scatterDiagonal({ scatter }: Summary): Float64Array {
  return scatter.rows === 1 ? scatter.data : diagonalOf(scatter);
}

/** Summarizes plain data in float64. */
export function* summarizeOnHost(samples: Samples, { withProducts, withRoot }: Contents): Work<Summary> {
  const { rows, columns, count, rootWeights, epsilon } = samples;
  const table = samples.table as HostTable;
  const fewest = Math.max(withRoot ? columns : 1, withProducts ? FEWEST_PRODUCT_ROWS : 1);
  const step = Math.min(rows, Math.max(fewest, Math.min(BLOCK_ROWS, Math.floor(BLOCK_SIZE / columns))));
  const workspace = borrowForBlocks(step * columns);
  let total: Summary | undefined;
  try {
    for (let row = 0; row < rows; row += step) {
      const region = { ...wholeOf(table), row, rows: Math.min(step, rows - row) };
      const block = readFinite(table, region, workspace?.hold(region.rows, columns));
      const roots = rootWeights
        ?.subarray(row, row + block.rows)
        .map((root) => root * Math.sqrt(count / rows) || 0);
      const center = centerRows(block, roots);
      const scatter = yield* scatterOf(block, withProducts);
      // A block is a root of its own scatter, and merging makes it square.
      const root = !withRoot ? undefined : total ? block : yield* rootOf(block);
      total = yield* merged(total, { rows: block.rows, ...center, scatter, root, epsilon, noiseFloor: 0 });
      if (workspace) workspace.used = 0;
      yield;
    }
  } finally {
    returnWorkspace(workspace);
  }
  return { ...total!, count };
}

/** Centres the rows in place and multiplies them by `roots`. A constant column becomes exactly 0. */
function centerRows(block: Matrix, roots?: Float64Array) {
  const weights = roots?.map((root) => root * root);
  const heaviest = roots?.reduce((best, root, i) => (root > roots[best] ? i : best), 0) ?? 0;
  const origin = rowOf(block, heaviest).slice();
  shiftAndScale(block, origin);
  const offset = subtractMeans(block, weights);
  roots?.forEach((root, i) => scaleRow(block, i, root));
  return { count: weights ? sum(weights) : block.rows, origin, offset };
}

function* scatterOf(block: Matrix, withProducts: boolean): Work<Matrix> {
  const scatter = withProducts ? yield* gram(block, 'columns') : rowVector(columnSquares(block));
  for (let j = 0, at = 0; j < block.columns; j++, at += withProducts ? block.columns + 1 : 1)
    scatter.data[at] = neverZero(scatter.data[at], scatter.data[at] > 0 || !isZeroColumn(block, j));
  return scatter;
}

function isZeroColumn({ columns, data }: Matrix, column: number): boolean {
  for (let at = column; at < data.length; at += columns) if (data[at] !== 0) return false;
  return true;
}
