import { cholesky, invertLower } from '../dense/cholesky.js';
import { diagonalOf, type Matrix, rowOf, zeros } from '../dense/matrix.js';
import type { Random } from '../dense/random.js';
import { vectorOf } from '../dense/vector.js';
import { downloadGram, type Engine, type Operand, uploadColumn } from '../engine/engine.js';
import { PCAError } from '../errors.js';

/** How a block is made orthonormal: Cholesky QR, or Householder QR through `tf.linalg.qr`. */
export type Orthogonalizer = 'cholesky' | 'householder';

export const QR_STEPS = { cholesky: orthonormalize, householder };

const MAX_ROUNDS = 12;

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
      const gram = await downloadGram(engine, rows, 'rows');
      const squares = diagonalOf(gram);
      if (!squares.every(Number.isFinite)) break;
      if (isDiagonal(gram, squares, 16 * profile.roundoff)) {
        return engine.times(
          rows,
          uploadColumn(
            engine,
            squares.map((square) => 1 / Math.sqrt(square)),
          ),
        );
      }
      const { lower, dropped } = await task.run(cholesky(gram, profile.sumError));
      const previous = rows;
      rows = await engine.multiply(engine.upload(await task.run(invertLower(lower))), rows);
      if (previous !== vectors) engine.release(previous);
      if (diagonalOf(lower).every((pivot, i) => pivot ** 2 > SAFE_PIVOT * squares[i])) return rows;
      if (dropped.length > 0) rows = engine.add(rows, engine.upload(randomRows(rows, dropped, random)));
    }
    throw new PCAError(
      'PRECISION_LOSS',
      `${vectors.rows} vectors could not be made orthonormal in ${profile.precision}. Use precision: 'float64'.`,
    );
  });
}

/** Householder QR. `tf.linalg.qr` gives NaN for a zero vector, and for entries far from 1. */
function householder(engine: Engine, vectors: Operand, random: Random): Promise<Operand> {
  return engine.scope(async () => {
    const { data: squares } = await engine.download(engine.rowSums(engine.times(vectors, vectors)));
    const units = engine.times(
      vectors,
      uploadColumn(
        engine,
        squares.map((square) => (square > 0 ? square ** -0.5 : 0)),
      ),
    );
    // A trace of noise, no more than rounding brings, keeps every row independent.
    const size = engine.profile.roundoff / Math.sqrt(vectors.columns);
    const noise = vectorOf(vectors.rows * vectors.columns, () => size * random());
    return engine.householderRows(
      engine.add(units, engine.upload({ rows: vectors.rows, columns: vectors.columns, data: noise })),
    );
  });
}

/** What remains of `vectors` outside the span of the orthonormal `basis`. */
export async function projectOut(engine: Engine, vectors: Operand, basis: Operand): Promise<Operand> {
  const overlaps = await engine.multiply(vectors, basis, { transposeB: true });
  return engine.subtract(vectors, await engine.multiply(overlaps, basis));
}

function isDiagonal({ rows, data }: Matrix, squares: Float64Array, tolerance: number): boolean {
  for (let i = 0; i < rows; i++) {
    // Smaller squares have lost digits to underflow.
    if (!(squares[i] > 1e-25)) return false;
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
