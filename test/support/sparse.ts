// Dense numbers in SciPy's sparse layouts. It shares no code with the library.
import { uniform } from './planted.js';

export function sparseOf({ data, shape: [n, d] }, format = 'csr') {
  const [lines, length] = format === 'csr' ? [n, d] : [d, n];
  const [values, indices, indptr] = [[], [], [0]] as number[][];
  for (let line = 0; line < lines; line++) {
    for (let place = 0; place < length; place++) {
      const value = data[format === 'csr' ? line * d + place : place * d + line];
      if (value === 0) continue;
      values.push(value);
      indices.push(place);
    }
    indptr.push(values.length);
  }
  const Storage = data instanceof Float32Array ? Float32Array : Float64Array;
  return {
    data: Storage.from(values),
    indices: Int32Array.from(indices),
    indptr: Int32Array.from(indptr),
    shape: [n, d],
    format,
  } as any;
}

export const sparseRows = (rows: number[][], format?: string) =>
  sparseOf({ data: rows.flat(), shape: [rows.length, rows[0].length] }, format);

/** CSR with so many entries in each row. Low columns are the most frequent, as common words are. */
export function wordCounts(rows: number, columns: number, length: number, seed = 1) {
  const next = uniform(seed);
  return {
    data: Float64Array.from({ length: rows * length }, () => 1 + Math.floor(3 * next())),
    indices: Int32Array.from({ length: rows * length }, () => 10 * (1 + columns / 10) ** next() - 10),
    indptr: Int32Array.from({ length: rows + 1 }, (_, i) => i * length),
    shape: [rows, columns],
  };
}

/** Repeated entries add. */
export function denseOf({ data, indices, indptr, shape: [n, d] }) {
  const values = new Float64Array(n * d);
  for (let i = 0; i < n; i++)
    for (let at = indptr[i]; at < indptr[i + 1]; at++) values[i * d + indices[at]] += data[at];
  return { data: values, shape: [n, d] as [number, number] };
}
