// Many plain rows, with their entries made on tfjs-node. The rows are still centred in float64, and no tensor is left behind.
import * as tf from '@tensorflow/tfjs-core';
import { shiftAndScale } from '../dense/columns.js';
import { largestMagnitude } from '../dense/vector.js';
import { valuesOf } from '../engine/device.js';
import { hasNativeBackend } from '../engine/product-precision.js';
import { tensorOf } from '../engine/tensor-ops.js';
import type { Shortcut } from './on-host.js';
import { byProducts, farIndices, SMALLEST_ENTRY } from './on-tensors.js';
import type { Projection } from './projection.js';

/** Measured: less work than this does not repay the upload of the training rows. */
const FEWEST = { rows: 32, entries: 2 ** 17 };

/** Smaller weights have lost digits to float32's underflow. */
const SMALLEST_WEIGHT = 1e-30;

export function suitsBackend({ kernel, weights, entrySize }: Projection, rows: number): boolean {
  if (!kernel || rows < FEWEST.rows || rows * weights.rows < FEWEST.entries) return false;
  const isInRange = entrySize >= SMALLEST_ENTRY && largestMagnitude(weights.data) >= SMALLEST_WEIGHT;
  return isInRange && farIndices(kernel).length === 0 && hasNativeBackend();
}

export function withBackend(
  { kernel, weights, offsets }: Projection,
  use: (shortcut: Shortcut) => void,
): void {
  tf.tidy(() => {
    const { scores } = byProducts(kernel!, kernel!.points.coordinates, tensorOf(weights));
    use((coordinates) => {
      const data = new Float64Array(valuesOf(() => scores(tensorOf(coordinates))));
      const block = { rows: coordinates.rows, columns: weights.columns, data };
      shiftAndScale(block, offsets);
      return Number.isFinite(largestMagnitude(data)) ? block : undefined;
    });
  });
}
