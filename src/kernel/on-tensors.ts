// The scores of tensors. Nothing is read back, and the rows go in blocks, so that their entries never exist all at once.
import * as tf from '@tensorflow/tfjs-core';
import { BackendCache } from '../affine/backend-cache.js';
import { factorTensor, mapLastAxis, requireFloat32Parameters } from '../affine/on-tensors.js';
import { stageOf } from '../affine/stage.js';
import { type Matrix, rowVector, selectRows } from '../dense/matrix.js';
import { normalizingFactor } from '../dense/runs.js';
import { requireFactorRoom } from '../engine/device.js';
import {
  matMul,
  splitIntegers,
  type SplitShift,
  splitShift,
  splitShiftOnHost,
  subtractShift,
  tensorOf,
} from '../engine/tensor-ops.js';
import { PCAError } from '../errors.js';
import type { Kernel } from './kernel.js';
import type { Projection } from './projection.js';
import { isRbf, LARGEST_MAGNIFICATION, type RbfKernel } from './rbf.js';

/** The numbers in the largest tensor that is made from one block of rows. */
const BLOCK_SIZE = 2 ** 22;

/** At most so many tensors of that size exist at once. */
const BLOCK_COPIES = 12;

/** Smaller entries lose digits to float32's underflow. */
export const SMALLEST_ENTRY = 1e-30;

/** A share of the scores: that of some training rows, or of the coordinates themselves. */
interface Part {
  readonly tensors: tf.Tensor[];
  /** The numbers in its largest tensor, for each row. */
  readonly width: number;
  scores(coordinates: tf.Tensor2D, x: tf.Tensor2D): tf.Tensor2D;
}

interface Uploaded {
  readonly shift: SplitShift;
  readonly offsets: tf.Tensor2D;
  readonly parts: Part[];
}

/** A projection whose parameters stay on the backend between calls. */
export class TensorProjection {
  private readonly cache = new BackendCache(() => upload(this.projection), tensorsIn);

  constructor(private readonly projection: Projection) {}

  /** Maps the last axis. Call it inside `tf.tidy`. */
  apply(x: tf.Tensor): tf.Tensor {
    const { placing, weights } = this.projection;
    const { shift, offsets, parts } = this.cache.get();
    const inputs = placing.center.length;
    const width = Math.max(inputs, weights.columns, ...parts.map((part) => part.width));
    const scoresOf = (rows: tf.Tensor2D) => {
      const centered = subtractShift(placing.normalizes ? directions(rows) : rows, shift);
      const coordinates = tf.mul<tf.Tensor2D>(centered, placing.gain);
      return tf.sub<tf.Tensor2D>(tf.addN(parts.map((part) => part.scores(coordinates, rows))), offsets);
    };
    return mapLastAxis(x, weights.columns, scoresOf, BLOCK_COPIES * width, Math.ceil(BLOCK_SIZE / width));
  }

  dispose(): void {
    this.cache.dispose();
  }
}

function upload(projection: Projection): Uploaded {
  requireFloat32Range(projection);
  const shift = splitShift(projection.placing.center);
  return { shift, offsets: tensorOf(rowVector(projection.offsets)), parts: partsOf(projection, shift) };
}

function tensorsIn({ shift, offsets, parts }: Uploaded): tf.Tensor[] {
  return [...shift.parts, offsets, ...parts.flatMap((part) => part.tensors)];
}

function requireFloat32Range({ placing: { center, gain }, weights, offsets, entrySize }: Projection): void {
  requireFloat32Parameters(
    stageOf({ shift: center, diagonal: Float64Array.of(gain), factors: [weights], offset: offsets }),
  );
  if (entrySize >= SMALLEST_ENTRY) return;
  throw new PCAError(
    'OUT_OF_RANGE',
    `The kernel's values vary by a share of ${entrySize}, which float32 tensors cannot hold. Pass plain arrays.`,
  );
}

/** The rows at unit length. Dividing by the largest entry first keeps the squares in range. */
function directions(x: tf.Tensor2D): tf.Tensor2D {
  const rows = tf.cast(x, 'float32');
  const scaled = tf.div(rows, tf.maximum(tf.max(tf.abs(rows), 1, true), 2 ** -126));
  // Only a row of zeros is shorter than 1 now.
  return tf.div(scaled, tf.maximum(tf.sqrt(tf.sum(tf.square(scaled), 1, true)), 1));
}

function partsOf({ kernel, weights }: Projection, shift: SplitShift): Part[] {
  if (!kernel) {
    const axes = factorTensor(weights);
    return [{ tensors: [axes], width: 0, scores: (coordinates) => matMul(coordinates, axes) }];
  }
  const { coordinates, squares } = kernel.points;
  const far = farIndices(kernel);
  if (far.length === 0) return [byProducts(kernel, coordinates, factorTensor(weights))];
  const weightsOf = (indices: number[]) => factorTensor(selectRows(weights, indices));
  const parts = [byDifferences(kernel as RbfKernel, far, weightsOf(far), shift)];
  const farSet = new Set(far);
  const near = [...squares.keys()].filter((i) => !farSet.has(i));
  if (near.length > 0) parts.push(byProducts(kernel, selectRows(coordinates, near), weightsOf(near)));
  return parts;
}

export function byProducts({ onTensors }: Kernel, points: Matrix, weights: tf.Tensor2D) {
  requireFactorRoom(points.rows, points.columns + 2, 2);
  const right = onTensors.right(tensorOf(points));
  return {
    tensors: [...right, weights],
    width: points.rows,
    scores: (coordinates: tf.Tensor2D) =>
      matMul(onTensors.entries(onTensors.left(coordinates), right), weights),
  } satisfies Part;
}

/** The training rows that lie so far from the centre that a product would round away their distance to a row nearby. */
export function farIndices(kernel: Kernel): number[] {
  const { squares } = kernel.points;
  return isRbf(kernel) ? [...squares.keys()].filter((i) => !(squares[i] <= LARGEST_MAGNIFICATION)) : [];
}

function byDifferences(kernel: RbfKernel, indices: number[], weights: tf.Tensor2D, shift: SplitShift): Part {
  const { rows, columns, data } = selectRows(kernel.points.rows, indices);
  // A power of two keeps the squares in range, and rounds nothing.
  const factor = normalizingFactor(1 / kernel.gain);
  const scaled = data.map((value) => value * factor);
  requireFloat32Parameters(stageOf({ shift: scaled, diagonal: Float64Array.of(factor), factors: [] }));
  const halves = splitShiftOnHost(scaled).parts.map((part) =>
    tf.reshape(factorTensor({ rows, columns, data: part }), [1, rows, columns]),
  );
  return {
    tensors: [...halves, weights],
    width: rows * columns,
    scores(_, x) {
      const isLarge = x.dtype === 'int32' && shift.isLarge;
      const [high, low] = (isLarge ? splitIntegers(x, shift) : [tf.cast(x, 'float32')]).map((part) =>
        tf.reshape(tf.mul(part, factor), [-1, 1, columns]),
      );
      const differences = halves.reduce((rest, half) => tf.sub(rest, half), high);
      const squares = tf.sum(tf.square(low ? tf.add(differences, low) : differences), 2);
      return matMul(kernel.exponentials(tf.mul(squares, -((kernel.gain / factor) ** 2) / 2)), weights);
    },
  };
}
