// Checks a matrix in SciPy's CSR or CSC layout, and gives it as compressed rows with no column twice in a row.
import type { Keyed } from '../data/common-forms.js';
import { type Features, isShape } from '../data/features.js';
import { badValue, isRecord, isVector, storageName } from '../data/table.js';
import type { Work } from '../dense/work.js';
import { describe, PCAError } from '../errors.js';
import { MAX_SPARSE_SIZE, requireAtMost } from '../limits.js';
import { eachRow, emptySparse, type Sparse, transposed } from './matrix.js';

/** Whether it is meant as a sparse matrix, and not as a record with columns of those names. */
export function isSparse(input: unknown, { featureNames }: Features = {}): input is Keyed {
  return (
    isRecord(input) &&
    typeof input.indptr === 'object' &&
    'data' in input &&
    !featureNames?.every((name) => name in input)
  );
}

export function sparseShape({ shape, format = 'csr' }: Keyed): [number, number] {
  if (format !== 'csr' && format !== 'csc') {
    throw new PCAError(
      'INVALID_INPUT',
      `A sparse matrix's format must be 'csr' or 'csc', but is ${describe(format)}. Convert it with SciPy's tocsr().`,
    );
  }
  if (!isShape(shape) || shape.length !== 2) {
    const found = Array.isArray(shape) ? `[${shape.join(', ')}]` : describe(shape);
    throw new PCAError('INVALID_SHAPE', `A sparse matrix's shape must be [rows, columns], but is ${found}.`);
  }
  requireSparseRoom(Math.max(...shape), 'The longer side of a sparse matrix');
  return shape as [number, number];
}

export function requireSparseRoom(size: number, what = 'The count of stored entries'): void {
  requireAtMost(size, MAX_SPARSE_SIZE, what, 'Use fewer rows or columns.');
}

/** The result shares the user's arrays where they have its types already, so it must not be changed. */
export function* readSparse(input: Keyed, featureNames?: readonly string[]): Work<Sparse> {
  const isCsc = input.format === 'csc';
  const shape = sparseShape(input);
  const [rows, columns] = isCsc ? [shape[1], shape[0]] : shape;
  const [line, place] = isCsc ? ['column', 'row'] : ['row', 'column'];
  const data = listOf(input, 'data');
  const places = listOf(input, 'indices');
  requireSparseRoom(data.length);
  if (places.length !== data.length) {
    throw new PCAError(
      'INVALID_SHAPE',
      `indices has ${places.length} entries and data has ${data.length}, but they must match.`,
    );
  }
  const starts = readPointers(listOf(input, 'indptr'), rows, data.length, line);
  const indices = storageName(places) === 'Int32Array' ? (places as Int32Array) : new Int32Array(data.length);
  const values =
    storageName(data) === 'Float64Array' ? (data as Float64Array) : new Float64Array(data.length);
  const matrix = { rows, columns, starts, indices, values };
  const refusal = (value: unknown, i: number, j: number, advice: string) =>
    badValue(value, isCsc ? j : i, isCsc ? i : j, { featureNames }, advice);

  const lastRow = new Int32Array(columns).fill(-1);
  let hasRepeats = false;
  yield* eachRow(matrix, (i) => {
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const j = places[at] as number;
      const value = data[at] as number;
      if (!(Number.isInteger(j) && j >= 0 && j < columns)) {
        throw new PCAError(
          'INVALID_INPUT',
          `indices[${at}], in ${line} ${i}, is ${describe(j)}, but must be a ${place} from 0 to ${columns - 1}.`,
        );
      }
      if (!Number.isFinite(value)) throw refusal(value, i, j, `It is data[${at}].`);
      if (indices !== places) indices[at] = j;
      if (values !== data) values[at] = value;
      if (lastRow[j] === i) hasRepeats = true;
      lastRow[j] = i;
    }
  });
  const overflow = (value: number, i: number, j: number) =>
    refusal(value, i, j, 'It is the sum of repeated entries.');
  const distinct = hasRepeats ? yield* withRepeatsAdded(matrix, overflow) : matrix;
  return isCsc ? yield* transposed(distinct) : distinct;
}

type List = readonly unknown[] | (ArrayBufferView & ArrayLike<number>);

/** SciPy's counts and large indices are 64-bit integers. Those that float64 would round are no counts. */
function listOf(input: Keyed, name: string): List {
  const list = input[name];
  if (isVector(list)) return list;
  const isBig = ArrayBuffer.isView(list) && storageName(list)?.startsWith('Big');
  const numbers = isBig ? Float64Array.from(list as BigInt64Array, Number) : undefined;
  if (numbers?.every(Number.isSafeInteger)) return numbers;
  const advice = isBig ? ' Convert it with Float64Array.from(x, Number).' : '';
  throw new PCAError(
    'INVALID_INPUT',
    `A sparse matrix's ${name} must be an array of numbers, but is ${describe(list)}.${advice}`,
  );
}

function readPointers(pointers: List, count: number, entries: number, line: string): Int32Array {
  if (pointers.length !== count + 1) {
    const advice = line === 'row' ? " If it points to columns, add format: 'csc'." : '';
    throw new PCAError(
      'INVALID_SHAPE',
      `indptr must have ${count + 1} entries, one more than the ${line}s, but has ${pointers.length}.${advice}`,
    );
  }
  const starts = new Int32Array(count + 1);
  for (let i = 0; i <= count; i++) {
    const pointer = pointers[i] as number;
    const least = i === count ? entries : i > 0 ? starts[i - 1] : 0;
    const most = i > 0 || count === 0 ? entries : 0;
    if (!(Number.isInteger(pointer) && pointer >= least && pointer <= most)) {
      throw new PCAError(
        'INVALID_INPUT',
        `indptr[${i}] is ${describe(pointer)}, but must be ${least < most ? `a whole number from ${least} to ` : ''}${most}. ` +
          `Pointers start at 0, never fall, and end at the length of data, ${entries}.`,
      );
    }
    starts[i] = pointer;
  }
  return starts;
}

function* withRepeatsAdded(
  matrix: Sparse,
  overflow: (value: number, row: number, column: number) => PCAError,
): Work<Sparse> {
  const { rows, columns, starts, indices, values } = matrix;
  const result = emptySparse(rows, columns, starts[rows]);
  const lastPlace = new Int32Array(columns).fill(-1);
  yield* eachRow(matrix, (i) => {
    let end = result.starts[i];
    for (let at = starts[i]; at < starts[i + 1]; at++) {
      const j = indices[at];
      if (lastPlace[j] < result.starts[i]) result.indices[(lastPlace[j] = end++)] = j;
      const total = (result.values[lastPlace[j]] += values[at]);
      if (!Number.isFinite(total)) throw overflow(total, i, j);
    }
    result.starts[i + 1] = end;
  });
  return result;
}
