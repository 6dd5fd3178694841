// What the analyses and the plots ask of a model, and of its results.
import type * as tf from '@tensorflow/tfjs-core';
import { isTensor } from '../data/table.js';
import { valuesOf } from '../engine/device.js';
import { PCAError } from '../errors.js';
import { requireTransform } from '../models/chain.js';
import type { PCA } from '../models/pca.js';
import type { Transform } from '../models/transform.js';

/** Not `instanceof`, so that a model from the CommonJS build passes in the ESM one. */
export function requirePca(value: unknown): asserts value is PCA {
  requireTransform(value, 'The model');
  if (!('hotellingT2' in value))
    throw new PCAError('INVALID_INPUT', `The model must be a PCA, but its type is ${value.describe().type}.`);
}

/** Unnamed columns are x0, x1 and so on, as in scikit-learn. */
export function columnNames({ featureNames, nFeatures }: Transform): readonly string[] {
  return featureNames ?? Array.from({ length: nFeatures }, (_, j) => `x${j}`);
}

/** A result with one number for each row, as a list. A tensor is read back and disposed of. */
export function perRow(values: unknown): number[] | Float64Array {
  if (isTensor(values)) return new Float64Array(valuesOf(() => values as tf.Tensor));
  if (typeof values === 'number') return [values];
  return Array.isArray(values)
    ? (values as number[])
    : new Float64Array((values as { data: ArrayLike<number> }).data);
}
