import * as rule from '../data/options.js';
import { DATA_RULES, type DataOptions } from '../data/reading.js';
import { isRecord } from '../data/table.js';
import { PCAError } from '../errors.js';
import { COMPUTE_RULES, type ComputeOptions, PCA_RULES, type PCAOptions } from '../fit/options.js';

/**
 * `'rbf'`: exp(−gamma·|x − y|²). `'poly'`: (gamma·x·y + coef0)^degree. `'cosine'`: x·y / (|x|·|y|). `'linear'`: x·y.
 * `'precomputed'`: each row of the data holds a sample's kernel values with the training samples.
 */
export type KernelName = 'rbf' | 'poly' | 'cosine' | 'linear' | 'precomputed';

/** A kernel with its parameters. It ignores those that its formula lacks. */
export interface KernelParameters {
  readonly kernel: KernelName;
  readonly gamma: number;
  readonly degree: number;
  readonly coef0: number;
}

/** Options of {@link KernelPCA.fit}. */
export interface KernelPCAOptions
  extends ComputeOptions, DataOptions, Pick<PCAOptions, 'tolerance' | 'maxIterations' | 'seed'> {
  /** A count, which is cut to the number of rows. By default, every component whose eigenvalue is not 0. */
  nComponents?: number;
  /** Default `'rbf'`. */
  kernel?: KernelName;
  /** For `'rbf'` and `'poly'`. Default 1 / d. */
  gamma?: number;
  /** For `'poly'`. Default 3. */
  degree?: number;
  /** For `'poly'`. Default 1. */
  coef0?: number;
  /** `'eig'` factors the kernel matrix, and `'qr'` iterates on it. Default `'auto'`, the faster one. */
  solver?: 'auto' | 'eig' | 'qr';
}

export const KERNEL_RULES: rule.Rules<KernelParameters> = {
  kernel: rule.oneOf('rbf', 'poly', 'cosine', 'linear', 'precomputed'),
  gamma: rule.nonNegative,
  degree: rule.nonNegative,
  coef0: rule.finite,
};

export function checkKernelOptions(options: KernelPCAOptions): void {
  const { missing, ...others } = isRecord(options) ? options : { missing: undefined };
  if (missing !== undefined) {
    throw new PCAError(
      'INVALID_OPTION',
      'KernelPCA does not take the option missing. Fill in the cells or drop the incomplete rows first.',
    );
  }
  const { tolerance, maxIterations, seed } = PCA_RULES;
  rule.checkOptions<KernelPCAOptions>(isRecord(options) ? others : options, {
    nComponents: rule.positiveInteger,
    ...KERNEL_RULES,
    solver: rule.oneOf('auto', 'eig', 'qr'),
    tolerance,
    maxIterations,
    seed,
    ...DATA_RULES,
    ...COMPUTE_RULES,
  });
}

export function kernelParameters(options: KernelPCAOptions, columns: number): KernelParameters {
  const { kernel = 'rbf', gamma = 1 / columns, degree = 3, coef0 = 1 } = options;
  return { kernel, gamma, degree, coef0 };
}
