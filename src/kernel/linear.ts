// The linear and cosine kernels, whose entries are the inner products of the centred rows or of their directions.
import * as tf from '@tensorflow/tfjs-core';
import type { Matrix } from '../dense/matrix.js';
import { normalizingFactor } from '../dense/runs.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { matMul } from '../engine/tensor-ops.js';
import { meanOf } from './centers.js';
import { boundsFromSizes, direction, type Kernel, pointsOf, type TensorKernel } from './kernel.js';

/** Directions that differ by no more than this are one direction, rounded in different ways. */
const DIRECTION_ROUNDING = 4 * Number.EPSILON;

const ON_TENSORS: TensorKernel = {
  left: (coordinates) => [coordinates],
  right: (coordinates) => [tf.transpose(coordinates)],
  entries: ([left], [right]) => matMul(left, right),
};

export function* linearKernel(rows: Matrix, normalizes: boolean, given?: Float64Array): Work<Kernel> {
  const center = given ?? (yield* meanOf(rows, normalizes ? direction : undefined));
  const { coordinates } = yield* pointsOf(rows, { center, gain: 1, normalizes });
  const largest = largestMagnitude(coordinates.data);
  const gain = largest > 0 ? normalizingFactor(largest) : 1;
  const points = yield* pointsOf(rows, { center, gain, normalizes }, coordinates);
  return {
    center,
    gain,
    normalizes,
    points,
    unit: gain ** -2,
    maxRank: largest <= (normalizes ? DIRECTION_ROUNDING : 0) ? 0 : rows.columns,
    isDefinite: true,
    onTensors: ON_TENSORS,
    roundingBounds: () => boundsFromSizes(points.squares),
  };
}
