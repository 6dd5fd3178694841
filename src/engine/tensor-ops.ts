// Matrix operations that step around the faults and slow paths of tfjs 4.22. Call them inside tf.tidy.
import * as tf from '@tensorflow/tfjs-core';
import { float32Storage, type HostTable, type Region } from '../data/table.js';
import { type Matrix, rowVector } from '../dense/matrix.js';
import { largestMagnitude } from '../dense/vector.js';
import { integersTooLarge, isWebGl } from './device.js';
import type { Transposes } from './engine.js';
import { isGpu } from './profile.js';

export function tensorOf({ rows, columns, data }: Matrix): tf.Tensor2D {
  return data.length === 1 ? filled(1, 1, data[0]) : uploaded(new Float32Array(data), rows, columns);
}

/** The tensors that came straight from the host, whose padding on WebGL is zero. */
const uploads = new WeakSet<tf.Tensor>();

function uploaded(values: Float32Array, rows: number, columns: number): tf.Tensor2D {
  const tensor = tf.tensor2d(values, [rows, columns]);
  uploads.add(tensor);
  return tensor;
}

/** On WebGPU an upload allocates a buffer, which costs several launches. On WebGL a fill costs a shader. */
function filled(rows: number, columns: number, value: number): tf.Tensor2D {
  if (tf.getBackend() === 'webgpu') return tf.fill([rows, columns], value, 'float32');
  return uploaded(new Float32Array(rows * columns).fill(value), rows, columns);
}

/**
 * wasm is ten times slower with either transpose flag, and WebGPU's `transposeB` is wrong for long inner
 * products. There the transposes are made explicit, on whichever matrices are smaller.
 */
export function matMul(a: tf.Tensor2D, b: tf.Tensor2D, transposes: Transposes = {}): tf.Tensor2D {
  const { transposeA = false, transposeB = false } = transposes;
  const backend = tf.getBackend();
  [a, b] = withZeroPadding(a, b, a.shape[transposeA ? 0 : 1]);
  if (backend !== 'wasm' && !(backend === 'webgpu' && transposeB))
    return tf.matMul(a, b, transposeA, transposeB);
  const flip = (x: tf.Tensor2D, wanted: boolean) => (wanted ? tf.transpose(x) : x);
  const resultSize = a.shape[transposeA ? 1 : 0] * b.shape[transposeB ? 0 : 1];
  const movedAsGiven = (transposeA ? a.size : 0) + (transposeB ? b.size : 0);
  const movedIfSwapped = a.size + b.size - movedAsGiven + resultSize;
  if (movedAsGiven <= movedIfSwapped) return tf.matMul(flip(a, transposeA), flip(b, transposeB));
  return tf.transpose(tf.matMul<tf.Tensor2D>(flip(b, !transposeB), flip(a, !transposeA)));
}

export function matMulWithBias(a: tf.Tensor2D, b: tf.Tensor2D, bias: tf.Tensor1D): tf.Tensor2D {
  [a, b] = withZeroPadding(a, b, a.shape[1]);
  return tf.fused.matMul({ a, b, bias }) as tf.Tensor2D;
}

/** Whether {@link matMulWithBias} adds the bias as it multiplies. tfjs-node takes a second pass. */
export function hasFusedBias(): boolean {
  return tf.getBackend() !== 'tensorflow';
}

/** WebGPU cannot dispatch a product, or a transpose, of many more rows than this. */
export function mostRowsPerProduct(): number {
  return tf.getBackend() === 'webgpu' ? 2 ** 19 : Infinity;
}

/**
 * WebGL stores 2 × 2 blocks, and a product over an odd length sums their padding too. A broadcast `sub` or `add`
 * leaves numbers there. Division is the one exact op that clears them.
 */
function withZeroPadding(a: tf.Tensor2D, b: tf.Tensor2D, sharedLength: number): tf.Tensor2D[] {
  if (sharedLength % 2 === 0 || !isWebGl()) return [a, b];
  const cleared = (x: tf.Tensor2D) => (uploads.has(x) ? x : tf.div<tf.Tensor2D>(x, 1));
  const left = cleared(a);
  return [left, a === b ? left : cleared(b)];
}

/** On wasm `tf.slice` first copies its whole input, so there the region is gathered in contiguous runs. */
export function slice(x: tf.Tensor2D, { row, column, rows, columns }: Region): tf.Tensor2D {
  // The whole needs no copy, except on wasm, where it would share the packed form of another shape.
  if (rows * columns === x.size && tf.getBackend() !== 'wasm') return tf.reshape(x, x.shape);
  // libtensorflow shares the storage of a run that is aligned, but in a matrix only if every row is.
  if (
    tf.getBackend() === 'tensorflow' &&
    columns === x.shape[1] &&
    columns % 16 !== 0 &&
    rows * columns > LARGE_SIZE
  )
    return tf.reshape(tf.slice(tf.reshape(x, [-1]), row * columns, rows * columns), [rows, columns]);
  if (tf.getBackend() !== 'wasm') return tf.slice(x, [row, column], [rows, columns]);
  const width = x.shape[1];
  const run = greatestCommonDivisor(width, greatestCommonDivisor(column, columns));
  const runsPerRow = columns / run;
  const runs = new Int32Array(rows * runsPerRow);
  for (let i = 0; i < rows; i++) {
    const first = ((row + i) * width + column) / run;
    for (let j = 0; j < runsPerRow; j++) runs[i * runsPerRow + j] = first + j;
  }
  const gathered = tf.gatherND(tf.reshape(x, [-1, run]), tf.tensor2d(runs, [runs.length, 1], 'int32'));
  return tf.reshape(gathered, [rows, columns]);
}

/** The region where it lies, if that is one run of float32. */
export function storedRows(table: HostTable, { row, rows, columns }: Region): Float32Array | undefined {
  if (columns !== table.columns) return undefined;
  return float32Storage(table)?.subarray(row * columns, (row + rows) * columns);
}

export function householderRows(x: tf.Tensor2D): tf.Tensor2D {
  return tf.transpose(tf.linalg.qr(tf.transpose(x))[0] as tf.Tensor2D);
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** Appends zero rows up to a multiple of `multiple`. */
export function padRows(x: tf.Tensor2D, multiple: number): tf.Tensor2D {
  const missing = (multiple - (x.shape[0] % multiple)) % multiple;
  if (missing === 0) return x;
  // On WebGL the zeros would take a shader of their own.
  return isWebGl()
    ? tf.pad(x, [
        [0, missing],
        [0, 0],
      ])
    : tf.concat([x, filled(missing, x.shape[1], 0)]);
}

/** The largest even divisor of `count` in a range. Runs of that length need no padding, which would copy the data. */
export function runLength(count: number, least: number, most: number): number | undefined {
  for (let length = most; length >= least; length -= 2) if (count % length === 0) return length;
  return undefined;
}

const LONGEST_SUM = 32;

/** libtensorflow's loops are slow on rows shorter than this, and worth helping on tensors larger than this. */
const LONG_ROW = 256;
const LARGE_SIZE = 2 ** 18;

/** How many short rows to lay end to end. */
function rowsTogether(rows: number, columns: number): number {
  let together = 1;
  while (together * columns < LONG_ROW && rows % (2 * together) === 0) together *= 2;
  return together;
}

/** An elementwise op, where `b` may also be one row, one column or one number. */
export function broadcast(
  op: (a: tf.Tensor, b: tf.Tensor) => tf.Tensor,
  a: tf.Tensor2D,
  b: tf.Tensor2D,
): tf.Tensor2D {
  const [rows, columns] = a.shape;
  const isHelped = tf.getBackend() === 'tensorflow' && a.size > LARGE_SIZE && b.shape[0] === 1 && b.size > 1;
  const together = isHelped ? rowsTogether(rows, columns) : 1;
  if (together === 1) return op(a, b) as tf.Tensor2D;
  return tf.reshape(op(tf.reshape(a, [-1, together * columns]), tf.tile(b, [1, together])), a.shape);
}

/** A tree of products with ones: `tf.sum` adds in order on some backends, and transposes first on most. */
export function columnSums(x: tf.Tensor2D): tf.Tensor2D {
  const [rows, columns] = x.shape;
  // libtensorflow pools faster than it multiplies by one row. Dividing by a power of two loses nothing.
  if (tf.getBackend() === 'tensorflow' && x.size > LARGE_SIZE && rows % LONGEST_SUM === 0) {
    const runs = tf.reshape<tf.Rank.R4>(x, [
      -1,
      1,
      LONGEST_SUM,
      rowsTogether(rows / LONGEST_SUM, columns) * columns,
    ]);
    const means = tf.avgPool(runs, [1, LONGEST_SUM], [1, LONGEST_SUM], 'valid');
    return tf.mul(columnSums(tf.reshape(means, [-1, columns])), LONGEST_SUM);
  }
  // On WebGL each reshape is a shader. A product that picks out bands of rows needs none, and its zeros add no rounding.
  if (isWebGl() && rows <= LONGEST_SUM ** 2) {
    const bands = rows <= LONGEST_SUM ? 1 : LONGEST_SUM;
    const picks = new Float32Array(bands * rows).map(
      (_, at) => +((at % rows) % bands === Math.floor(at / rows)),
    );
    const sums = matMul(uploaded(picks, bands, rows), x);
    return bands === 1 ? sums : columnSums(sums);
  }
  // wasm repacks a product's right operand, which takes several times as long as adding slices of it.
  const bySlices = tf.getBackend() === 'wasm' && x.size > 2 ** 13;
  const longest = bySlices ? 8 : LONGEST_SUM;
  const radix = rows <= longest ? rows : (runLength(rows, longest / 4, longest) ?? longest / 2);
  const runs = tf.reshape<tf.Rank.R2>(padRows(x, radix), [radix, -1]);
  const runAt = (row: number) => slice(runs, { row, column: 0, rows: 1, columns: runs.shape[1] });
  const partial = bySlices
    ? tf.addN(Array.from({ length: radix }, (_, row) => runAt(row)))
    : matMul(filled(1, radix, 1), ownOnWasm(runs));
  const sums = tf.reshape<tf.Rank.R2>(partial, [-1, columns]);
  return radix === rows ? sums : columnSums(sums);
}

/** wasm caches a right operand's packed form by its data, whatever its shape, so a reshape must not share that. */
function ownOnWasm(x: tf.Tensor2D): tf.Tensor2D {
  return tf.getBackend() === 'wasm' ? tf.clone(x) : x;
}

/** A float64 shift as the sum of two float32 rows. The second is left out when it is zero. */
export interface SplitShift<Part = tf.Tensor2D> {
  readonly parts: Part[];
  /** Whether integers near the shift have more digits than float32 holds. */
  readonly isLarge: boolean;
}

export function splitShiftOnHost(shift: Float64Array): SplitShift<Float64Array> {
  const remainder = shift.map((value) => value - Math.fround(value));
  const parts = largestMagnitude(remainder) === 0 ? [shift] : [shift, remainder];
  return { parts, isLarge: largestMagnitude(shift) > 2 ** 23 };
}

export function splitShift(shift: Float64Array): SplitShift {
  const { parts, isLarge } = splitShiftOnHost(shift);
  return { parts: parts.map((part) => tensorOf(rowVector(part))), isLarge };
}

/** x − shift in float32, with an error that is small beside the difference itself. */
export function subtractShift(x: tf.Tensor2D, shift?: SplitShift): tf.Tensor2D {
  if (x.dtype === 'float32')
    return shift?.parts.reduce((rest, part) => broadcast(tf.sub, rest, part), x) ?? x;
  if (!shift?.isLarge) return subtractShift(tf.cast(x, 'float32'), shift);
  const [rounded, dropped] = splitIntegers(x, shift);
  return tf.add(subtractShift(rounded, shift), dropped);
}

/** Integers that lie about `shift`, as their cast to float32 and the digits which that drops. */
export function splitIntegers(x: tf.Tensor2D, shift: SplitShift): [tf.Tensor2D, tf.Tensor2D] {
  if (shift.isLarge && isGpu(tf.getBackend())) throw integersTooLarge();
  // Halves keep the integers from overflowing. The product also rounds, which the cpu backend's cast does not.
  const halved = tf.mul(tf.cast(x, 'float32'), 0.5);
  const rounded = tf.mul<tf.Tensor2D>(halved, 2);
  const half = tf.cast(halved, 'int32');
  // Both x and its rounded value are measured from twice the half.
  const exact = tf.cast(tf.sub(tf.sub(x, half), half), 'float32');
  return [rounded, tf.sub(exact, tf.sub(rounded, tf.mul(tf.cast(half, 'float32'), 2)))];
}
