// (x − shift)·W on tensors, with more digits than float32 has. A whitened score can be the difference of terms a million
// times its size, and a plain product rounds those terms. So both operands are cut into slices of a few bits each. Such
// slices multiply and add without any rounding, and only the product of what they leave over is rounded (Ozaki, Ogita,
// Oishi and Rump, "Error-free transformations of matrix multiplication").
import * as tf from '@tensorflow/tfjs-core';
import { type Matrix, rowOf, rowVector, scaled, transpose } from '../dense/matrix.js';
import { largestMagnitude, vectorOf } from '../dense/vector.js';
import { requireFactorRoom } from '../engine/device.js';
import { matMul, splitIntegers, type SplitShift, splitShift, tensorOf } from '../engine/tensor-ops.js';
import { reciprocals, type Stage } from './stage.js';

const FLOAT32_BITS = 24;

/** TF32, in which recent NVIDIA cards multiply, holds a slice of this many bits exactly. */
const MOST_SLICE_BITS = 10;

/**
 * The largest sum of the magnitudes of a score's terms that a plain product is given. Measured, the scores' covariance
 * errs by up to about 2⁻²³ times that sum, which here is half of the 1e-3 that is promised.
 */
const LARGEST_PLAIN_SUM = 2 ** 12;

/** Terms that differ by less than this share lose the difference in a long float32 sum. */
const EQUAL_WEIGHTS = 1e-3;

/** A stage's shift and its first factor W, on the backend. */
export interface SplitFactor {
  readonly shift: SplitShift;
  /** A power of two for each input. Inputs are multiplied by it, and W's rows divided, which leaves them within ±1. */
  readonly balance: tf.Tensor2D;
  readonly bits: number;
  /** The first `bits` binary places of each column of the balanced W, the next, and so on. */
  readonly slices: readonly tf.Tensor2D[];
  /** The balanced W without its first 0, 1, 2, … slices. */
  readonly remainders: readonly tf.Tensor2D[];
}

export function needsSplitProduct(stage: Stage): boolean {
  return plainProductMargin(stage) < 1;
}

/** How many times larger the rounding of a plain product could be, and still leave the stage's scores white. */
export function plainProductMargin(stage: Stage): number {
  if (!stage.whitens || !stage.spread) return Infinity;
  const [spread, weights] = [stage.spread(), stage.factors[0]];
  const sums = new Float64Array(weights.columns);
  for (let i = 0, at = 0; i < weights.rows; i++)
    for (let j = 0; j < sums.length; j++, at++) sums[j] += spread[i] * Math.abs(weights.data[at]);
  const growth = roundingGrowth(weights);
  return LARGEST_PLAIN_SUM / largestMagnitude(sums.map((sum, j) => sum * growth[j]));
}

/**
 * How many times the usual two roundoffs each score may err by. Sparse or grouped data gives runs of equal weights, and
 * equal terms all round the same way, by a quarter of a roundoff each.
 */
function roundingGrowth({ columns, data }: Matrix): Float64Array {
  const repeats = new Float64Array(columns);
  for (let at = columns; at < data.length;) {
    for (let j = 0; j < columns; j++, at++)
      if (Math.abs(data[at] - data[at - columns]) < EQUAL_WEIGHTS * Math.abs(data[at])) repeats[j]++;
  }
  return repeats.map((count) => Math.max(1, count / 8));
}

export function splitFactor({ inputs, shift, spread, factors: [weights] }: Stage): SplitFactor {
  const balance = vectorOf(inputs, (i) => powerAbove(rowOf(weights, i)));
  // A sum of products of two slices must fit in float32, with a bit to spare.
  const room = Math.floor((FLOAT32_BITS - 1 - Math.log2(inputs)) / 2);
  const bits = Math.max(1, Math.min(MOST_SLICE_BITS, room));
  // Each slice makes the rounded terms 2^bits times smaller. The two-sum limits the gain to float32's own bits.
  const largestTerm = largestMagnitude(balance.map((power, i) => power * spread!()[i]));
  const largestSum = inputs * largestTerm * largestMagnitude(roundingGrowth(weights));
  const count = Math.ceil(Math.min(FLOAT32_BITS, Math.log2(largestSum / LARGEST_PLAIN_SUM)) / bits);
  requireFactorRoom(weights.rows, weights.columns, 2 * count + 1);

  let rest = scaled(weights, reciprocals(balance));
  const columns = transpose(rest);
  const sizes = vectorOf(rest.columns, (j) => powerAbove(rowOf(columns, j)) || 1);
  const slices = [];
  const remainders = [tensorOf(rest)];
  for (let i = 1; i <= count; i++) {
    const steps = sizes.map((size) => size / 2 ** (i * bits));
    const slice = rest.data.map((value, at) => roundTo(value, steps[at % steps.length]));
    rest = { ...rest, data: rest.data.map((value, at) => value - slice[at]) };
    slices.push(tensorOf({ ...rest, data: slice }));
    remainders.push(tensorOf(rest));
  }
  return {
    shift: splitShift(shift ?? new Float64Array(inputs)),
    balance: tensorOf(rowVector(balance)),
    bits,
    slices,
    remainders,
  };
}

/** The smallest power of two that no value exceeds in magnitude, or 0 for zeros. */
function powerAbove(values: Float64Array): number {
  return 2 ** Math.ceil(Math.log2(largestMagnitude(values)));
}

function roundTo(value: number, step: number): number {
  return Math.round(value / step) * step;
}

export function tensorsOfSplit({ shift, balance, slices, remainders }: SplitFactor): tf.Tensor[] {
  return [...shift.parts, balance, ...slices, ...remainders];
}

/** The most numbers for each row that {@link splitProduct} holds at once: the slices, the two-sum's steps, and a sum. */
export function splitScratch({ slices }: SplitFactor): number {
  const [inputs, outputs] = slices[0].shape;
  return (slices.length + 6) * inputs + 3 * outputs;
}

export function splitProduct(x: tf.Tensor2D, factor: SplitFactor): tf.Tensor2D {
  const { slices, remainders } = factor;
  const rows = tf.tidy(() => sliceRows(x, factor));
  const terms = [];
  // The exact products come first, and the largest of them first, so that they cancel before anything is rounded.
  for (let level = 0; level < slices.length; level++)
    for (let i = 0; i <= level; i++) terms.push([rows[i], slices[level - i]]);
  rows.forEach((part, i) => terms.push([part, remainders[slices.length - i]]));
  return terms
    .slice(1)
    .reduce(
      (sum, [left, right]) => replacing(sum, () => tf.add(sum, matMul(left, right))),
      matMul(rows[0], slices[0]),
    );
}

/** The centred and balanced rows, as one slice for each of W's and then what those leave over. */
function sliceRows(x: tf.Tensor2D, { shift, balance, bits, slices }: SplitFactor): tf.Tensor2D[] {
  const [balanced, lost] = tf.tidy(() =>
    difference(x, shift).map((part) => tf.mul<tf.Tensor2D>(part, balance)),
  );
  const largest = tf.tidy(() => tf.max(tf.abs(balanced), 1, true));
  let rest = balanced;
  const parts = slices.map((_, i) => {
    // Adding a large number rounds away all but the leading bits, at the same binary place throughout a row.
    const large = tf.mul(largest, 2 ** (FLOAT32_BITS - (i + 1) * bits));
    const slice = tf.tidy(() => tf.sub<tf.Tensor2D>(tf.add(rest, large), large));
    rest = replacing(rest, () => tf.sub(rest, slice));
    return slice;
  });
  return [...parts, tf.add(rest, lost)];
}

/** x − shift as its float32 value and what that lacks, by Knuth's two-sum. */
function difference(x: tf.Tensor2D, shift: SplitShift): tf.Tensor2D[] {
  const [values, dropped] = x.dtype === 'int32' ? splitIntegers(x, shift) : [x];
  const [high, low] = shift.parts;
  const rounded = tf.sub<tf.Tensor2D>(values, high);
  const subtracted = tf.sub(values, rounded);
  const lostOfValues = tf.tidy(() => tf.sub(values, tf.add(rounded, subtracted)));
  let lost = tf.tidy(() => tf.add<tf.Tensor2D>(lostOfValues, tf.sub(subtracted, high)));
  tf.dispose([subtracted, lostOfValues]);
  if (low) lost = tf.sub(lost, low);
  return [rounded, dropped ? tf.add(lost, dropped) : lost];
}

/** Frees a tensor as soon as its successor is made, since each is as large as the data. */
function replacing(old: tf.Tensor2D, make: () => tf.Tensor2D): tf.Tensor2D {
  const next = tf.tidy(make);
  old.dispose();
  return next;
}
