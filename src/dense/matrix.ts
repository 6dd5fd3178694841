import { toArray } from './vector.js';

/** A row-major float64 matrix on the host. */
export interface Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly data: Float64Array;
}

export function zeros(rows: number, columns: number): Matrix {
  return { rows, columns, data: new Float64Array(rows * columns) };
}

export function diagonalMatrix(values: ArrayLike<number>): Matrix {
  const size = values.length;
  const result = zeros(size, size);
  for (let i = 0; i < size; i++) result.data[i * (size + 1)] = values[i];
  return result;
}

export function identity(size: number): Matrix {
  return diagonalMatrix(new Float64Array(size).fill(1));
}

/** A 1 × length matrix that shares the vector's storage. */
export function rowVector(data: Float64Array): Matrix {
  return { rows: 1, columns: data.length, data };
}

/** A view of one row. */
export function rowOf({ data, columns }: Matrix, index: number): Float64Array {
  return data.subarray(index * columns, (index + 1) * columns);
}

/** A view of the rows from `start` up to `end`. */
export function rowRange({ data, columns }: Matrix, start: number, end: number): Matrix {
  return { rows: end - start, columns, data: data.subarray(start * columns, end * columns) };
}

export function diagonalOf({ data, rows }: Matrix): Float64Array {
  return new Float64Array(rows).map((_, i) => data[i * (rows + 1)]);
}

export function transpose({ rows, columns, data }: Matrix): Matrix {
  const result = zeros(columns, rows);
  const out = result.data;
  // Bands of rows keep both the reads and the writes in cache.
  for (let band = 0; band < rows; band += 16) {
    const bandEnd = Math.min(band + 16, rows);
    for (let j = 0; j < columns; j++) {
      for (let i = band; i < bandEnd; i++) out[j * rows + i] = data[i * columns + j];
    }
  }
  return result;
}

/** Multiplies one row in place. */
export function scaleRow({ data, columns }: Matrix, index: number, factor: number): void {
  for (let at = index * columns; at < (index + 1) * columns; at++) data[at] *= factor;
}

/** A copy with each entry times its row's factor and its column's. */
export function scaled(matrix: Matrix, byRow?: ArrayLike<number>, byColumn?: ArrayLike<number>): Matrix {
  const { rows, columns, data } = matrix;
  const result = zeros(rows, columns);
  for (let i = 0, at = 0; i < rows; i++) {
    const factor = byRow ? byRow[i] : 1;
    for (let j = 0; j < columns; j++, at++)
      result.data[at] = data[at] * factor * (byColumn ? byColumn[j] : 1);
  }
  return result;
}

export function toRows({ rows, columns, data }: Matrix): number[][] {
  return Array.from({ length: rows }, (_, i) => toArray(data, i * columns, columns));
}

export function selectRows(matrix: Matrix, indices: ArrayLike<number>): Matrix {
  const result = zeros(indices.length, matrix.columns);
  for (let i = 0; i < indices.length; i++) result.data.set(rowOf(matrix, indices[i]), i * matrix.columns);
  return result;
}

/** The parts' rows, one under another. */
export function stacked(...parts: Matrix[]): Matrix {
  const result = zeros(
    parts.reduce((rows, part) => rows + part.rows, 0),
    parts[0].columns,
  );
  parts.reduce((at, { data }) => (result.data.set(data, at), at + data.length), 0);
  return result;
}
