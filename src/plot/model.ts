// What the plots read from a model: the names of its components, and whatever it knows of their variances.
import { isRecord } from '../data/table.js';
import { describe, PCAError } from '../errors.js';
import type { KernelPCA } from '../kernel/kernel-pca.js';
import { requireTransform } from '../models/chain.js';
import type { PCA } from '../models/pca.js';
import type { RotatedPCA } from '../models/rotated-pca.js';
import type { FrozenRows } from '../models/transform.js';
import { formatShare } from './text.js';

export type LinearModel = PCA | RotatedPCA;
export type Model = LinearModel | KernelPCA;

export const isKernelPca = (value: unknown): value is KernelPCA =>
  isRecord(value) && 'kernel' in value && 'eigenvalues' in value;

export function requireLinearModel(value: unknown): asserts value is LinearModel {
  if (isKernelPca(value))
    throw new PCAError('INVALID_INPUT', 'A KernelPCA has no loadings or variance shares. Use scoresPlot.');
  requireTransform(value, 'The model');
  if ('loadings' in value) return;
  throw new PCAError(
    'INVALID_INPUT',
    `The model must be a PCA or a rotated one, but its type is ${value.describe().type}.`,
  );
}

/** A model from `fromComponents` throws when asked for what it was not told. */
export function ifKnown<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Error && (error as PCAError).code === 'INVALID_MODEL') return undefined;
    throw error;
  }
}

export function sharesOf(model: Model): readonly number[] | undefined {
  return isKernelPca(model) ? undefined : ifKnown(() => model.explainedVarianceRatio);
}

/** Component 0 is PC1, or RC1 after a rotation. */
export function componentName(model: Model, index: number): string {
  return `${'rotation' in model ? 'RC' : 'PC'}${index + 1}`;
}

/** Such as "PC1 (92.5%)". */
export function componentTitle(model: Model, index: number): string {
  const share = sharesOf(model)?.[index];
  return componentName(model, index) + (share === undefined ? '' : ` (${formatShare(share)})`);
}

export function requireComponents({ nComponents }: Model, components: readonly number[]): void {
  const bad = components.findIndex((index) => !Number.isInteger(index) || index < 0 || index >= nComponents);
  if (bad < 0) return;
  throw new PCAError(
    'INVALID_OPTION',
    `components counts from 0, so this model has 0 to ${nComponents - 1}, but got ${describe(components[bad])}.`,
  );
}

/** A model that lacks its variances has only the components' weights to show. */
export function loadingsOf(model: LinearModel): FrozenRows {
  return ifKnown(() => model.loadings) ?? (model as PCA).components;
}
