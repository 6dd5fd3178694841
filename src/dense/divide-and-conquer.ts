import { blockOf } from './block.js';
import { type Matrix, rowOf, zeros } from './matrix.js';
import { addProduct } from './multiply.js';
import { shouldYield } from './pace.js';
import { solveSecularEquation, writeEigenvector } from './secular-equation.js';
import { type Eigensystem, NEGLIGIBLE, tridiagonalQr } from './tridiagonal-qr.js';
import type { Tridiagonal } from './tridiagonalize.js';
import { descendingOrder, rotate } from './runs.js';
import { largestMagnitude } from './vector.js';
import type { Work } from './work.js';

/** Up to this size the QR algorithm is faster. */
const LEAF_SIZE = 24;

/** The halves in which a vector has entries, in the order that keeps each half's vectors together. */
const FIRST = 0;
const BOTH = 1;
const SECOND = 2;

/** diag(values) + rho·zzᵀ, in the basis of the rows of `vectors`. */
interface RankOneUpdate {
  readonly values: Float64Array;
  readonly z: Float64Array;
  readonly rho: number;
  readonly vectors: Matrix;
  readonly halves: Uint8Array;
}

/**
 * Cuppen's method for a normalized tridiagonal matrix, which it overwrites: tear the matrix into
 * two halves and a term of rank one, solve the halves, and merge their eigensystems.
 */
export function* divideAndConquer(matrix: Tridiagonal, count: number): Work<Eigensystem> {
  if (matrix.diagonal.length <= LEAF_SIZE || count === 0) return yield* tridiagonalQr(matrix, count);
  return yield* merge(yield* solveHalves(matrix), count);
}

/** Stops short of the last product, which is most of the work: the vectors are `weights`·`basis`. */
export function* divideAndWeigh(
  matrix: Tridiagonal,
  count: number,
): Work<{ values: Float64Array; weights: Matrix; basis: Matrix }> {
  const update = yield* solveHalves(matrix);
  const { values, order, coupled, rootOf, solution } = yield* solveUpdate(update);
  const weights = zeros(count, values.length);
  for (let row = 0; row < count; row++) {
    const root = rootOf[order[row]];
    if (root < 0) rowOf(weights, row)[order[row]] = 1;
    else writeEigenvector(solution, root, rowOf(weights, row), coupled);
    if (shouldYield(4 * values.length)) yield;
  }
  return { values, weights, basis: update.vectors };
}

function* solveHalves({ diagonal, offDiagonal }: Tridiagonal): Work<RankOneUpdate> {
  const size = diagonal.length;
  const middle = size >> 1;
  const coupling = offDiagonal[middle - 1];
  diagonal[middle - 1] -= Math.abs(coupling);
  diagonal[middle] -= Math.abs(coupling);
  const update = {
    values: new Float64Array(size),
    z: new Float64Array(size),
    rho: 2 * Math.abs(coupling),
    vectors: zeros(size, size),
    halves: new Uint8Array(size).fill(FIRST).fill(SECOND, middle),
  };
  for (const [start, end, tear, sign] of [
    [0, middle, middle - 1, 1],
    [middle, size, 0, Math.sign(coupling)],
  ]) {
    const half = { diagonal: diagonal.subarray(start, end), offDiagonal: offDiagonal.subarray(start, end) };
    const { values, vectors } = yield* divideAndConquer(half, end - start);
    update.values.set(values, start);
    for (let i = start; i < end; i++) {
      const vector = rowOf(vectors, i - start);
      update.vectors.data.set(vector, i * size + start);
      update.z[i] = sign * Math.SQRT1_2 * vector[tear];
      if (shouldYield(size)) yield;
    }
  }
  return update;
}

/** The eigenvalues, largest first. `order` gives each one's index, and `rootOf` that index's root, or −1 if it deflated. */
function* solveUpdate(update: RankOneUpdate) {
  const { values, z, rho } = update;
  const coupled = yield* deflate(update);
  const solution = yield* solveSecularEquation(
    Float64Array.from(coupled.map((i) => values[i])),
    Float64Array.from(coupled.map((i) => z[i])),
    rho,
  );
  const rootOf = new Int32Array(values.length).fill(-1);
  coupled.forEach((i, root) => {
    rootOf[i] = root;
    values[i] = solution.origins[root] + solution.offsets[root];
  });
  const order = descendingOrder(values);
  return { values: values.map((_, i) => values[order[i]]), order, coupled, rootOf, solution };
}

function* merge(update: RankOneUpdate, count: number): Work<Eigensystem> {
  const { vectors, halves } = update;
  const size = vectors.rows;
  const middle = size >> 1;
  const { values, order, coupled, rootOf, solution } = yield* solveUpdate(update);
  const wanted = order.slice(0, count).filter((i) => rootOf[i] >= 0);

  // Grouping the basis by halves lets two products of half the size skip its zero blocks.
  const basis = zeros(coupled.length, size);
  const positions = coupled.slice();
  const groupEnds: number[] = [];
  for (let group = FIRST, position = 0; group <= SECOND; group++) {
    for (const i of coupled) {
      if (halves[i] !== group) continue;
      basis.data.set(rowOf(vectors, i), position * size);
      positions[rootOf[i]] = position++;
      if (shouldYield(size)) yield;
    }
    groupEnds.push(position);
  }
  const weights = zeros(wanted.length, coupled.length);
  for (let row = 0; row < wanted.length; row++) {
    writeEigenvector(solution, rootOf[wanted[row]], rowOf(weights, row), positions);
    if (shouldYield(4 * size)) yield;
  }
  const result = zeros(count, size);
  for (const [start, end, column, columns] of [
    [0, groupEnds[BOTH], 0, middle],
    [groupEnds[FIRST], coupled.length, middle, size - middle],
  ]) {
    yield* addProduct(
      blockOf(result, 0, column, wanted.length, columns),
      blockOf(weights, 0, start, wanted.length, end - start),
      blockOf(basis, start, column, end - start, columns),
    );
  }

  // The new vectors fill the first rows. Spread them out, from the end, to let the deflated ones in.
  for (let row = count - 1, unplaced = wanted.length; row >= unplaced; row--) {
    const source = rootOf[order[row]] < 0 ? rowOf(vectors, order[row]) : rowOf(result, --unplaced);
    result.data.set(source, row * size);
    if (shouldYield(size)) yield;
  }
  return { values, vectors: result };
}

/**
 * Sets aside each pair that the update moves by no more than rounding error: one whose z is tiny, or can be
 * made zero by a rotation with an almost equal value. Returns the others, in increasing order of value.
 */
function* deflate({ values, z, rho, vectors, halves }: RankOneUpdate): Work<number[]> {
  const size = values.length;
  const tolerance = 2 * Number.EPSILON * Math.max(largestMagnitude(values, 0, size), rho) + NEGLIGIBLE;
  const coupled: number[] = [];
  for (const i of descendingOrder(values).reverse()) {
    if (rho * Math.abs(z[i]) <= tolerance) continue;
    if (coupled.length > 0) {
      const previous = coupled[coupled.length - 1];
      const length = Math.sqrt(z[i] * z[i] + z[previous] * z[previous]);
      const cosine = z[i] / length;
      const sine = z[previous] / length;
      const gap = values[i] - values[previous];
      if (Math.abs(gap * cosine * sine) <= tolerance) {
        rotate(vectors.data, i * size, previous * size, size, cosine, sine);
        z[i] = length;
        values[i] -= gap * sine * sine;
        values[previous] += gap * sine * sine;
        if (halves[i] !== halves[previous]) halves[i] = BOTH;
        coupled.pop();
        if (shouldYield(2 * size)) yield;
      }
    }
    coupled.push(i);
  }
  return coupled;
}
