// The Gaussian kernel. With the gain √(2·gamma), the exponent is z·z′ − |z|²/2 − |z′|²/2.
import * as tf from '@tensorflow/tfjs-core';
import { type Matrix, rowOf } from '../dense/matrix.js';
import { largestMagnitude, sum } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { expm1 } from '../engine/expm1.js';
import { matMul } from '../engine/tensor-ops.js';
import { medianOf } from './centers.js';
import {
  type Kernel,
  type Points,
  pointsOf,
  type RoundingBounds,
  rowsDiffer,
  type RowSums,
} from './kernel.js';

/** The exponent is a difference of larger terms. Where that would multiply an entry's rounding by more, rows are subtracted instead. */
export const LARGEST_MAGNIFICATION = 64;

/** An exponent below this share of its terms may be all rounding, so even its size is unknown. */
const LEAST_KNOWN_SHARE = 2 ** -30;

/** From this exponent on, subtracting 1 from its exponential loses at most three bits, and takes half the time of expm1. */
const SMALL_EXPONENT = 1 / 8;

/** Added to each value, since products with subnormal numbers were measured to take 40 times as long. Centring removes it. */
const PEDESTAL = { float32: 2 ** -40, float64: 2 ** -100 };

export interface RbfKernel extends Kernel {
  /** The entries with these exponents. */
  exponentials(exponents: tf.Tensor2D): tf.Tensor2D;
}

export function isRbf(kernel: Kernel): kernel is RbfKernel {
  return 'exponentials' in kernel;
}

export function* rbfKernel(rows: Matrix, gamma: number, given?: Float64Array): Work<RbfKernel> {
  const center = given ?? (yield* medianOf(rows));
  const gain = Math.SQRT2 * Math.sqrt(gamma);
  const points = yield* pointsOf(rows, { center, gain });
  const ascending = points.squares.slice().sort();
  const typical = ascending[rows.rows >> 1];
  // Where most values are nearer to 1 than to 0, their digits are in what they lack of 1, so that is the entry.
  const lacksOne = typical < Math.LN2;
  // For exponents below 0, elu is eˣ − 1 in one op.
  const exponentials = !lacksOne ? raisedExp : typical < SMALL_EXPONENT ? expm1 : tf.elu<tf.Tensor2D>;
  // A value other than 0 with large terms takes two far points, so the second farthest bounds those terms.
  const largestTerms = 2 * ascending[rows.rows - 2];
  // A lone outlier's square would drown the others in the bounds' sums.
  const boundWeights = points.squares.map((square) => Math.min(square, 2 * largestTerms));
  return {
    center,
    gain,
    points,
    unit: 1,
    maxRank: gamma > 0 && rowsDiffer(rows) ? rows.rows : 0,
    isDefinite: true,
    exponentials,
    toEntries: (products, left, right) => toEntries(products, left, right, gain, lacksOne),
    onTensors: {
      // Two more columns make the whole exponent one product.
      left: (z) => [tf.concat([z, ...extraColumns(z)], 1)],
      right: (z) => [tf.transpose(tf.concat([z, ...extraColumns(z).reverse()], 1))],
      entries([left], [right], isDiagonal) {
        const exponents = matMul(left, right);
        return exponentials(isDiagonal ? tf.mul(exponents, offDiagonal(left.shape[0])) : exponents);
      },
    },
    boundWeights,
    roundingBounds: (sums) => roundingBounds(boundWeights, lacksOne, sums),
    // A value stands out in the bounds for as long as rounding shrinks it by less than its terms magnify it.
    mayLoseEntries: (sumError) => !(sumError * largestTerms <= Math.log1p(largestTerms)),
  };
}

function toEntries(
  { rows, columns, data }: Matrix,
  left: Points,
  right: Points,
  gain: number,
  lacksOne: boolean,
): void {
  const { squares } = right;
  for (let i = 0, at = 0; i < rows; i++) {
    const square = left.squares[i];
    for (let j = 0; j < columns; j++, at++) {
      const terms = (square + squares[j]) / 2;
      let exponent = data[at] - terms;
      // The value is at most 1 / (1 + t + t²/2) for the exponent −t, which spares most pairs a second exponential.
      const isSure =
        terms <= LARGEST_MAGNIFICATION ||
        (exponent < -LEAST_KNOWN_SHARE * terms &&
          (terms <= LARGEST_MAGNIFICATION * (1 - exponent + (exponent * exponent) / 2) ||
            terms * Math.exp(exponent) <= LARGEST_MAGNIFICATION));
      if (!isSure) exponent = -squaredDistance(rowOf(left.rows, i), rowOf(right.rows, j), gain) / 2;
      data[at] = lacksOne ? Math.expm1(exponent) : Math.exp(exponent) + PEDESTAL.float64;
    }
  }
}

function squaredDistance(x: Float64Array, y: Float64Array, gain: number): number {
  let total = 0;
  for (let j = 0; j < x.length; j++) {
    const difference = (x[j] - y[j]) * gain;
    total += difference * difference;
  }
  return total;
}

function raisedExp(exponents: tf.Tensor2D): tf.Tensor2D {
  return tf.add(tf.exp(exponents), PEDESTAL.float32);
}

/** −|z|²/2 and 1. */
function extraColumns(z: tf.Tensor2D): tf.Tensor2D[] {
  return [tf.mul(tf.sum(tf.square(z), 1, true), -0.5), tf.ones([z.shape[0], 1])];
}

/** A point's distance to itself is 0, whatever its sum rounds to. */
function offDiagonal(size: number): tf.Tensor2D {
  const mask = new Float32Array(size * size).fill(1);
  for (let i = 0; i < size; i++) mask[i * (size + 1)] = 0;
  return tf.tensor2d(mask, [size, size]);
}

/** Off the diagonal, an entry errs by its own rounding, and by its value times the terms of its exponent. */
function roundingBounds(
  squares: Float64Array,
  lacksOne: boolean,
  { plain, weighted }: RowSums,
): RoundingBounds {
  const total = sum(squares);
  const rows = squares.map((square, i) => {
    const others = plain[i] + (lacksOne ? squares.length : 0) - 1;
    const theirSquares = weighted[i] + (lacksOne ? total : 0) - square;
    return Math.abs(plain[i]) + square * Math.abs(others) + Math.abs(theirSquares);
  });
  return { rows, norm: largestMagnitude(rows) };
}
