import type { Block } from '../block.js';

/**
 * The innermost loops of float64. They work inside one array, the heap, and every position and step counts its entries.
 * `vector.ts` has them on WebAssembly's vector instructions, and `plain.ts` in JavaScript.
 *
 * A run is `length` neighbouring entries. Several runs start at `first` and lie `step` apart.
 */
export interface Kernels {
  /**
   * Rearranges a block into panels of four rows, so that a product reads it in order. The panel that starts with row i
   * lies at `to + i·columns`, in a form that only `multiply` can read.
   */
  pack(to: number, source: Block): void;

  /**
   * Adds `factor`·A·Bᵀ to `sums`, which lies in the heap by rows. B is packed, and A is packed or a block; both have
   * `depth` columns. With `lowerOnly`, entries above the diagonal are unspecified.
   */
  multiply(
    sums: Block,
    a: number | Block,
    b: number,
    depth: number,
    factor: number,
    lowerOnly: boolean,
  ): void;

  /** Replaces each entry x of a held matrix by (x − shift)·factor, with one shift and one factor for each column. */
  shiftAndScale(block: Block, shift?: Float64Array, factor?: Float64Array): void;

  /** The sums of the columns of a held matrix, or of their squares. */
  columnSums(block: Block, squared: boolean): Float64Array;

  /** Rounds a run to float32, and writes it to `target` from `at` on. */
  narrow(target: Float32Array, at: number, from: number, length: number): void;

  /** Writes at `to` the dot products of the run at `pivot` with `count` runs. */
  dots(to: number, pivot: number, first: number, step: number, count: number, length: number): void;

  /** Subtracts from each of `count` runs the run at `pivot`, times its own entry of `factors`. */
  subtractMultiples(
    factors: number,
    pivot: number,
    first: number,
    step: number,
    count: number,
    length: number,
  ): void;

  /**
   * Rotates the run x at `pivot` against each of `count` runs y in turn, to cosine·x + sine·y and cosine·y − sine·x.
   * `angles` holds a cosine and a sine for each. A sine of 0 skips its run.
   */
  rotations(angles: number, pivot: number, first: number, step: number, count: number, length: number): void;

  /**
   * For the rows from `start` up to `end` of a symmetric matrix A, kept in its upper triangle: subtracts vwᵀ + wvᵀ, and
   * then adds those entries' share of A·u to p. The heap starts with the rows v, w, u and p, followed by A's, all
   * `step` apart. `size`, `start` and `end` are multiples of four.
   */
  updateAndMultiply(step: number, size: number, start: number, end: number): void;

  /**
   * Writes at `scores` the product of a's rows from `row` up to `end` with the matrix at `vectors`. Both have `width`
   * columns, and rows that lie `step` apart. It may read and write up to seven entries past each row.
   */
  sparseScores(
    scores: number,
    vectors: number,
    width: number,
    step: number,
    a: HeldSparse,
    row: number,
    end: number,
  ): void;

  /** Adds the transpose of those rows times the matrix at `scores` to that at `images`. Both have `LANES` columns. */
  addSparseImages(images: number, scores: number, a: HeldSparse, row: number, end: number): void;

  /**
   * One step of the sweep operator, on pivot c, for `LANES` packed symmetric matrices with `side` rows. They are
   * interleaved: entry e of a lane is at `LANES·e + lane`. It overwrites `LANES·(side + 1)` entries at `scratch`.
   */
  sweep(triangles: number, scratch: number, side: number, c: number): void;
}

/** Where compressed rows lie in the heap. `starts` and `indices` hold 32-bit integers. */
export interface HeldSparse {
  readonly starts: number;
  readonly indices: number;
  readonly values: number;
}
