import { cholesky, invertLower } from '../dense/cholesky.js';
import { diagonalOf, type Matrix, rowOf, zeros } from '../dense/matrix.js';
import { gram } from '../dense/multiply.js';
import type { Random } from '../dense/random.js';
import { vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { downloadGram, type Engine, type Operand, uploadColumn } from '../engine/engine.js';
import { PCAError } from '../errors.js';

/** How a block is made orthonormal: Cholesky QR, or Householder QR through `tf.linalg.qr`. */
export type Orthogonalizer = 'cholesky' | 'householder';

export const QR_STEPS = { cholesky: orthonormalize, householder };

/** Two rounds usually do. Each dependent row that is replaced may call for two more. */
const MAX_ROUNDS = 12;

/** Rows whose cosines are within this many roundoffs of 0 are as orthogonal as a product could make them. */
const ORTHOGONAL_ROUNDOFFS = 16;

/** Smaller squares have lost digits to underflow in float32. */
const SMALLEST_SQUARE = 1e-25;

/** One round of Cholesky QR is exact to rounding when no row loses more than half its square. */
const SAFE_PIVOT = 0.5;

/**
 * Cholesky QR, repeated until it is exact (Fukaya et al.). The first i rows of the result span the first i rows
 * given. A row that depends on earlier ones is replaced by a random one.
 */
export function orthonormalize(engine: Engine, vectors: Operand, random: Random): Promise<Operand> {
  const { task, profile } = engine;
  return engine.scope(async () => {
    let rows = vectors;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const products = await downloadGram(engine, rows, 'rows');
      const squares = diagonalOf(products);
      if (!squares.every(Number.isFinite)) break;
      if (isDiagonal(products, squares, ORTHOGONAL_ROUNDOFFS * profile.roundoff)) {
        return engine.times(
          rows,
          uploadColumn(
            engine,
            squares.map((square) => 1 / Math.sqrt(square)),
          ),
        );
      }
      const { lower, dropped } = await task.run(cholesky(products, profile.sumError));
      const previous = rows;
      rows = await engine.multiply(engine.upload(await task.run(invertLower(lower))), rows);
      if (previous !== vectors) engine.release(previous);
      if (hasSafePivots(lower, squares)) return rows;
      if (dropped.length > 0) rows = engine.add(rows, engine.upload(randomRows(rows, dropped, random)));
    }
    throw new PCAError(
      'PRECISION_LOSS',
      `${vectors.rows} vectors could not be made orthonormal in ${profile.precision}. Use precision: 'float64'.`,
    );
  });
}

/** A device factors on one of its many cores, which for more rows takes longer than a readback. */
export const MOST_ROUGH_ROWS = 256;

/** Whether the engine's `roughlyOrthonormal` is there, and worth using on so many rows. */
export function hasRoughQr(engine: Engine, rows: number): boolean {
  return !!engine.roughlyOrthonormal && rows <= MOST_ROUGH_ROWS;
}

/** The inverse Cholesky factor that makes rows orthonormal, if they are so nearly orthogonal that it magnifies no rounding. */
export function* safeInverseFactor(rows: Matrix): Work<Matrix | undefined> {
  const products = yield* gram(rows, 'rows');
  const { lower } = yield* cholesky(products, 0);
  return hasSafePivots(lower, diagonalOf(products)) ? yield* invertLower(lower) : undefined;
}

function hasSafePivots(lower: Matrix, squares: Float64Array): boolean {
  return diagonalOf(lower).every((pivot, i) => pivot ** 2 > SAFE_PIVOT * squares[i]);
}

/** Householder QR. `tf.linalg.qr` fails on entries far from 1, and on a dependent vector, which Cholesky QR then mends. */
function householder(engine: Engine, vectors: Operand, random: Random): Promise<Operand> {
  const squaresOf = async (a: Operand) => (await engine.download(engine.rowSums(engine.times(a, a)))).data;
  return engine.scope(async () => {
    const gains = (await squaresOf(vectors)).map((square) => (square > 0 ? square ** -0.5 : 0));
    const rows = await engine.householderRows(engine.times(vectors, uploadColumn(engine, gains)));
    return orthonormalize(engine, (await squaresOf(rows)).every(Number.isFinite) ? rows : vectors, random);
  });
}

/** What remains of `vectors` outside the span of the orthonormal `basis`. */
export async function projectOut(engine: Engine, vectors: Operand, basis: Operand): Promise<Operand> {
  const overlaps = await engine.multiply(vectors, basis, { transposeB: true });
  return engine.subtract(vectors, await engine.multiply(overlaps, basis));
}

function isDiagonal({ rows, data }: Matrix, squares: Float64Array, tolerance: number): boolean {
  for (let i = 0; i < rows; i++) {
    if (!(squares[i] > SMALLEST_SQUARE)) return false;
    for (let j = 0; j < i; j++) {
      if (data[i * rows + j] ** 2 > tolerance ** 2 * squares[i] * squares[j]) return false;
    }
  }
  return true;
}

function randomRows({ rows, columns }: Operand, indices: number[], random: Random): Matrix {
  const result = zeros(rows, columns);
  for (const index of indices) rowOf(result, index).set(vectorOf(columns, random));
  return result;
}
