// The squared length of each row's image under z ↦ z·left·right + z∘diagonal, without forming those dense images.
import { blockOf, copyBlock, flip } from '../dense/block.js';
import { type Matrix, rowOf, scaled, selectRows, stacked, transpose, zeros } from '../dense/matrix.js';
import { addProduct, gram } from '../dense/multiply.js';
import { descendingOrder, dot, sumOfSquares } from '../dense/runs.js';
import { sum, vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import type { CenteredSparse } from './centered.js';
import { emptySparse } from './matrix.js';
import { SparseProduct } from './product.js';

export interface LowRankMap {
  /** d × k. */
  readonly left: Matrix;
  /** k × d. */
  readonly right: Matrix;
  readonly diagonal: Float64Array;
}

/** A result below this share of the terms that it came from has lost too many digits. */
const LEAST_SHARE = 1e-4;

/** Each round writes out this many times as many columns as the last. */
const GROWTH = 16;

/** The most numbers that are written out at a time. */
const BLOCK_SIZE = 2 ** 18;

/**
 * |u + v|² is expanded as |u|² + 2u·v + |v|², which needs only sparse products. Those terms cancel in a column that the
 * components explain almost wholly, such as a timestamp. So rows that lose digits are done again with their largest
 * columns written out, and then with more of them.
 */
export class SquaredImages {
  /** The first round's, which does not depend on the rows. */
  private first?: Expansion;

  constructor(private readonly map: LowRankMap) {}

  *of(a: CenteredSparse): Work<Float64Array> {
    const { map } = this;
    // With few columns, writing them all out takes no longer than the expansion.
    let count = a.columns <= 4 * map.right.rows ? a.columns : 0;
    const result = yield* measured(
      a,
      (this.first ??= yield* expansionOf(map, largestColumns(a, map, count))),
    );
    let pending = new Int32Array(a.rows).map((_, i) => i);
    for (;;) {
      pending = pending.filter((row) => Number.isNaN(result[row]));
      if (pending.length === 0 || count >= a.columns) return result;
      count = GROWTH * Math.max(count, 1);
      const rest = picked(a, pending);
      const expansion = yield* expansionOf(map, largestColumns(rest, map, count));
      (yield* measured(rest, expansion)).forEach((square, i) => (result[pending[i]] = square));
      expansion.product.release();
    }
  }

  release(): void {
    this.first?.product.release();
    this.first = undefined;
  }
}

function largestColumns(a: CenteredSparse, { diagonal }: LowRankMap, count: number): number[] {
  const { rows, starts, indices, values, byRow, byColumn } = a;
  if (count === 0) return [];
  if (count >= a.columns) return [...byColumn.keys()];
  const weight = sum(byRow.map(Math.abs));
  const sizes = byColumn.map((mean) => weight * Math.abs(mean));
  for (let at = 0; at < starts[rows]; at++) sizes[indices[at]] += Math.abs(values[at]);
  return descendingOrder(sizes.map((size, j) => size * Math.abs(diagonal[j]))).slice(0, count);
}

function picked(a: CenteredSparse, rows: Int32Array): CenteredSparse {
  const entries = rows.reduce((count, i) => count + a.starts[i + 1] - a.starts[i], 0);
  const { starts, indices, values, ...shape } = emptySparse(rows.length, a.columns, entries);
  rows.forEach((row, i) => {
    let to = starts[i];
    for (let at = a.starts[row]; at < a.starts[row + 1]; at++, to++) {
      indices[to] = a.indices[at];
      values[to] = a.values[at];
    }
    starts[i + 1] = to;
  });
  return { ...a, ...shape, starts, indices, values, byRow: vectorOf(rows.length, (i) => a.byRow[rows[i]]) };
}

/** The map, made ready for having `columns` written out and the others expanded. */
interface Expansion {
  readonly columns: number[];
  /** Each column's place among those, or −1. */
  readonly places: Int32Array;
  readonly diagonal: Float64Array;
  /** The diagonal, with 0 for the columns that are written out. */
  readonly gains: Float64Array;
  /** Gives a row's scores t, and then the inner products of z∘gains with the rows of `right`. */
  readonly product: SparseProduct;
  /** Its rows turn t into t times the Gram matrix of those rows, and then into the written columns of t·right. */
  readonly outputs: Matrix;
}

function* expansionOf({ left, right, diagonal }: LowRankMap, columns: number[]): Work<Expansion> {
  const { rows: d, columns: k } = left;
  const places = new Int32Array(d).fill(-1);
  columns.forEach((j, place) => (places[j] = place));
  const isExpanded = vectorOf(d, (j) => +(places[j] < 0));
  const gains = diagonal.map((gain, j) => gain * isExpanded[j]);
  const upright = transpose(right);
  const factor = zeros(d, 2 * k);
  copyBlock(blockOf(factor, 0, 0, d, k), blockOf(left));
  copyBlock(blockOf(factor, 0, k), blockOf(scaled(upright, gains)));
  const overlaps = columns.length < d ? yield* gram(scaled(upright, isExpanded), 'columns') : zeros(k, k);
  const outputs = stacked(overlaps, selectRows(upright, columns));
  return { columns, places, diagonal, gains, product: new SparseProduct(factor), outputs };
}

/** A square that has lost digits is NaN. */
function* measured(a: CenteredSparse, expansion: Expansion): Work<Float64Array> {
  const { starts, indices, values, byRow, byColumn } = a;
  const { columns, places, diagonal, gains, product, outputs } = expansion;
  const [k, count] = [outputs.columns, columns.length];
  const means = vectorOf(a.columns, (j) => byColumn[j] * gains[j]);
  const meanSquares = sumOfSquares(means, 0, a.columns);
  const squares = new Float64Array(a.rows);
  const row = new Float64Array(count);
  const squareOf = (i: number, products: Float64Array, image: Float64Array) => {
    for (let place = 0; place < count; place++) row[place] = -byRow[i] * byColumn[columns[place]];
    const absent = byRow[i] ** 2 * meanSquares;
    let own = absent;
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const j = indices[at];
      const value = values[at] * gains[j];
      if (places[j] >= 0) row[places[j]] += values[at];
      else own += value * (value - 2 * byRow[i] * means[j]);
    }
    const lowRank = dot(products, 0, image, 0, k);
    let total = own + 2 * dot(products, 0, products, k, k) + lowRank;
    for (let place = 0; place < count; place++)
      total += (image[k + place] + row[place] * diagonal[columns[place]]) ** 2;
    return total >= LEAST_SHARE * (absent + own + lowRank) ? total : NaN;
  };
  const step = Math.ceil(BLOCK_SIZE / outputs.rows);
  yield* product.eachBlock(a, function* (block, first) {
    for (let start = 0; start < block.rows; start += step) {
      const images = zeros(Math.min(step, block.rows - start), outputs.rows);
      yield* addProduct(blockOf(images), blockOf(block, start, 0, images.rows, k), flip(blockOf(outputs)));
      for (let i = 0; i < images.rows; i++)
        squares[first + start + i] = squareOf(first + start + i, rowOf(block, start + i), rowOf(images, i));
    }
  });
  return squares;
}
