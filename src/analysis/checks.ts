// What the analyses and the plots ask of a model.
import { PCAError } from '../errors.js';
import { requireTransform } from '../models/chain.js';
import type { PCA } from '../models/pca.js';
import type { Transform } from '../models/transform.js';

/** Not `instanceof`, so that a model from the CommonJS build passes in the ESM one. */
export const isPca = (model: object): model is PCA => 'hotellingT2' in model;

export function requirePca(value: unknown): asserts value is PCA {
  requireTransform(value, 'The model');
  if (!isPca(value))
    throw new PCAError('INVALID_INPUT', `The model must be a PCA, but its type is ${value.describe().type}.`);
}

/** Unnamed columns are x0, x1 and so on, as in scikit-learn. */
export function columnNames({ featureNames, nFeatures }: Transform): readonly string[] {
  return featureNames ?? Array.from({ length: nFeatures }, (_, j) => `x${j}`);
}
