// Stages applied to tensors. Everything here is differentiable, reads nothing back, and belongs inside tf.tidy.
import * as tf from '@tensorflow/tfjs-core';
import { type Matrix, rowOf, rowVector } from '../dense/matrix.js';
import { largestMagnitude } from '../dense/vector.js';
import {
  asBackendFailure,
  hasHeap,
  hasHeapRoom,
  requireFactorRoom,
  requireFloat32,
  requireHeapRoom,
  requireLiveDevice,
  requireTensorRoom,
} from '../engine/device.js';
import {
  hasFusedBias,
  matMul,
  matMulWithBias,
  mostRowsPerProduct,
  slice,
  type SplitShift,
  splitShift,
  subtractShift,
  tensorOf,
} from '../engine/tensor-ops.js';
import { PCAError } from '../errors.js';
import { applyStages } from './on-host.js';
import {
  plainProductMargin,
  type SplitFactor,
  splitFactor,
  splitProduct,
  splitScratch,
  tensorsOfSplit,
} from './split-product.js';
import { isCheaperAsOne, type Stage } from './stage.js';

/** A stage's parameters on the backend. */
export interface StageTensors {
  readonly shift?: SplitShift;
  /** Stands for the shift and the first factor, where a plain float32 product would spoil the whitening. */
  readonly split?: SplitFactor;
  readonly factors: readonly tf.Tensor2D[];
  readonly diagonal?: tf.Tensor2D;
  readonly offset?: tf.Tensor1D;
  /** The last factor with the offset as one more row. */
  readonly extendedFactor?: tf.Tensor2D;
}

/** How much larger than its spread a row may be when it is multiplied before it is centred. */
const LARGEST_FOLDED_SHIFT = 4;

/** Blocks cost a copy of the rows, so they are used only where the steps would fill more than half of the wasm heap. */
const WHOLE_SCRATCH = 2 ** 29;

/** The numbers made from one block of rows on wasm: 64 MiB, a small part of the heap and yet an efficient product. */
const BLOCK_SCRATCH = 2 ** 24;

/** Counted from `splitIntegers`: the tensors that it takes to centre integers exactly. */
const INTEGER_COPIES = 12;

/** Whether multiplying first and subtracting a bias afterwards magnifies no output's rounding beyond `limit`. */
export function canFoldShift(stage: Stage, limit: number): boolean {
  const { shift, factors, diagonal } = stage;
  if (!shift) return true;
  const spread = stage.spread?.();
  if (!spread) return false;
  if (diagonal) return shift.every((value, j) => Math.abs(value) <= limit * spread[j]);
  const [weights] = factors;
  const slack = new Float64Array(weights.columns);
  for (let i = 0; i < weights.rows; i++) {
    const row = rowOf(weights, i);
    for (let j = 0; j < row.length; j++)
      slack[j] += (limit * spread[i] * row[j]) ** 2 - (shift[i] * row[j]) ** 2;
  }
  return slack.every((value) => value >= 0);
}

/** The same stage with its shift moved into the offset. */
function foldShift(stage: Stage): Stage {
  if (!stage.shift) return stage;
  const offset = applyStages(rowVector(new Float64Array(stage.inputs)), [stage]).data;
  return { ...stage, shift: undefined, offset };
}

export function requireFloat32Parameters({ shift, factors, diagonal, offset }: Stage): void {
  for (const vector of [shift, offset]) if (vector) requireFloat32Range(vector, 0);
  if (diagonal) requireFloat32Range(diagonal, 1e-37);
  for (const { data } of factors) requireFloat32Range(data, 1e-34);
}

export function factorTensor(factor: Matrix): tf.Tensor2D {
  requireFactorRoom(factor.rows, factor.columns);
  return tensorOf(factor);
}

export function stageTensors(stage: Stage): StageTensors {
  requireFloat32Parameters(stage);
  const { shift, factors, diagonal, offset } = stage;
  return {
    shift: shift && splitShift(shift),
    factors: factors.map(factorTensor),
    diagonal: diagonal && tensorOf(rowVector(diagonal)),
    // Not a reshaped row: wasm reads a bias's rank from its data.
    offset: offset && tf.tensor1d(new Float32Array(offset)),
  };
}

/** Like {@link stageTensors}, rearranged to take the fewest passes over the rows that keep the result accurate. */
export function fastStageTensors(stage: Stage): StageTensors {
  const margin = plainProductMargin(stage);
  if (margin < 1) {
    requireFloat32Parameters(stage);
    return { split: splitFactor(stage), factors: stage.factors.slice(1).map(factorTensor) };
  }
  // With a diagonal, folding saves no pass.
  const folds =
    !stage.diagonal && margin >= LARGEST_FOLDED_SHIFT && canFoldShift(stage, LARGEST_FOLDED_SHIFT);
  const tensors = stageTensors(folds ? foldShift(stage) : stage);
  const { diagonal, offset } = tensors;
  let { factors } = tensors;
  if (diagonal) return tensors;
  if (isCheaperAsOne(stage)) factors = [matMul(factors[0], factors[1])];
  // Adding a bias to a wide result in a pass of its own costs as much as the product.
  const last = factors[factors.length - 1];
  if (offset && !hasFusedBias() && stage.outputs > 2 * last.shape[0]) {
    return {
      shift: tensors.shift,
      factors: factors.slice(0, -1),
      extendedFactor: tf.concat([last, tf.expandDims<tf.Tensor2D>(offset)]),
    };
  }
  return { ...tensors, factors };
}

export function tensorsIn({
  shift,
  split,
  factors,
  diagonal,
  offset,
  extendedFactor,
}: StageTensors): tf.Tensor[] {
  const first = split ? tensorsOfSplit(split) : (shift?.parts ?? []);
  return [...first, ...factors, diagonal, offset, extendedFactor].filter((tensor) => !!tensor);
}

function requireFloat32Range(data: Float64Array, smallest: number): void {
  const largest = largestMagnitude(data);
  if (largest === 0 || (largest >= smallest && largest < 3e38)) return;
  throw new PCAError(
    'OUT_OF_RANGE',
    `The model has parameters of size ${largest}, which float32 tensors cannot hold. Pass plain arrays.`,
  );
}

export function applyStageTensors(x: tf.Tensor2D, stage: StageTensors): tf.Tensor2D {
  const { shift, split, factors, diagonal, offset, extendedFactor } = stage;
  if (split) return factors.reduce((y, factor) => linear(y, factor), splitLinear(x, split));
  const centered = subtractShift(x, shift);
  let y = centered;
  factors.forEach((factor, i) => (y = linear(y, factor, i === factors.length - 1 ? offset : undefined)));
  if (extendedFactor) return linear(tf.concat([y, tf.ones<tf.Rank.R2>([y.shape[0], 1])], 1), extendedFactor);
  if (!diagonal) return y;
  const rest = factors.length > 0 ? y : offset;
  const stretched = tf.mul<tf.Tensor2D>(centered, diagonal);
  return rest ? tf.add(stretched, rest) : stretched;
}

/** How many numbers {@link applyStageTensors} makes for each row that goes through these stages. */
export function scratchPerRow(x: tf.Tensor, stages: readonly StageTensors[]): number {
  let width = x.shape[x.rank - 1];
  const integerCopies = stages[0].split || stages[0].shift?.isLarge ? INTEGER_COPIES : 1;
  let total = x.dtype === 'int32' ? integerCopies * width : 0;
  for (const { shift, split, factors, diagonal } of stages) {
    if (split) total += tf.engine().isTapeOn() ? width : splitScratch(split);
    else total += width * ((shift?.parts.length ?? 0) + (diagonal ? 2 : 0));
    for (const { shape } of split ? [split.slices[0], ...factors] : factors) total += width = shape[1];
  }
  return total;
}

/** x·weights + bias. tfjs's own gradient sets a transpose flag, which is slow on wasm and wrong on WebGPU. */
function linear(x: tf.Tensor2D, weights: tf.Tensor2D, bias?: tf.Tensor1D): tf.Tensor2D {
  if (!tf.engine().isTapeOn()) {
    return bias ? matMulWithBias(x, weights, bias) : matMul(x, weights);
  }
  const learns = weights instanceof tf.Variable && weights.trainable;
  const product = tf.customGrad((...inputs) => {
    (inputs[inputs.length - 1] as tf.GradSaveFunc)(learns ? [weights, x] : [weights]);
    const gradFunc = (dy: tf.Tensor2D, saved: tf.Tensor[]) => {
      const [savedWeights, savedX] = saved as tf.Tensor2D[];
      const dx = linear(dy, tf.transpose(savedWeights));
      return learns ? [dx, matMul(savedX, dy, { transposeA: true })] : [dx];
    };
    return { value: matMul(x, weights), gradFunc };
  });
  const y = learns ? product(x, weights) : product(x);
  return bias ? tf.add(y, bias) : y;
}

/** The split product, with the gradient of the plain product that it stands for. */
function splitLinear(x: tf.Tensor2D, split: SplitFactor): tf.Tensor2D {
  if (!tf.engine().isTapeOn()) return splitProduct(x, split);
  return tf.customGrad((_, save) => {
    (save as tf.GradSaveFunc)([split.remainders[0], split.balance]);
    const gradFunc = (dy: tf.Tensor2D, [weights, balance]: tf.Tensor[]) =>
      tf.mul(linear(dy, tf.transpose(weights as tf.Tensor2D)), balance);
    // The tape does not see these steps, so they may go in blocks.
    const scratch = scratchPerRow(x, [{ split, factors: [] }]);
    const value = mapLastAxis(x, split.slices[0].shape[1], (rows) => splitProduct(rows, split), scratch);
    return { value: value as tf.Tensor2D, gradFunc };
  })(x);
}

/** Runs ops on x inside `tf.tidy`, unless the device would spoil the result without saying so. */
export function onDevice<Result extends tf.Tensor | tf.Tensor[]>(
  x: tf.Tensor,
  compute: () => Result,
): Result {
  requireLiveDevice(x);
  requireFloat32('Transform plain arrays instead, which are handled in float64.');
  try {
    return tf.tidy(compute);
  } catch (error) {
    throw asBackendFailure(error);
  }
}

/** Applies a function of matrices to the last axis of a tensor of any rank. It makes `scratch` numbers for each row. */
export function mapLastAxis(
  x: tf.Tensor,
  outputs: number,
  map: (rows: tf.Tensor2D) => tf.Tensor2D,
  scratch: number,
  mostRows = Infinity,
): tf.Tensor {
  const inputs = x.shape[x.rank - 1];
  const count = x.size / inputs;
  const shape = [...x.shape.slice(0, -1), outputs];
  if (count === 0) return tf.zeros(shape);
  requireTensorRoom(count, Math.max(inputs, outputs));
  const rows = x.rank === 2 ? (x as tf.Tensor2D) : tf.reshape<tf.Rank.R2>(x, [count, inputs]);
  const step = Math.min(mostRows, rowsPerBlock(count, inputs, outputs, scratch));
  const parts = [];
  for (let row = 0; row < count; row += step) {
    const block = { row, column: 0, rows: Math.min(step, count - row), columns: inputs };
    parts.push(count <= step ? map(rows) : tf.tidy(() => map(slice(rows, block))));
  }
  const y = parts.length === 1 ? parts[0] : tf.concat(parts);
  return x.rank === 2 ? y : tf.reshape(y, shape);
}

/** How many of `count` rows to map at a time. It throws if the wasm heap would overflow whatever the blocks. */
function rowsPerBlock(count: number, inputs: number, outputs: number, scratch: number): number {
  if (!hasHeap()) return mostRowsPerProduct();
  if (tf.engine().isTapeOn()) {
    // Blocks would save nothing: the tape keeps a copy of each step's input, and the backward pass adds its gradient.
    requireHeapRoom(2 * count * (inputs + scratch), 'the gradient');
    return count;
  }
  if (count * scratch <= WHOLE_SCRATCH && hasHeapRoom(count * scratch)) return count;
  const step = Math.min(count, Math.ceil(BLOCK_SCRATCH / (inputs + scratch)));
  // The result is held twice while its parts are joined.
  requireHeapRoom(step * (inputs + scratch) + 2 * count * outputs, 'the transform');
  return step;
}
