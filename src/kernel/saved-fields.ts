import * as rule from '../data/options.js';
import { rowOf } from '../dense/matrix.js';
import { length } from '../dense/vector.js';
import { MAX_KERNEL_ROWS } from '../limits.js';
import type { Fields } from '../saving/fields.js';
import { type Description, description } from '../saving/format.js';
import { readInfo, readWidth, wholeNumber } from '../saving/shared-fields.js';
import type { KernelModel } from './fit.js';
import { KERNEL_RULES, type KernelName } from './options.js';

export const KERNEL_TYPE = 'KernelPCA';

/** The first format that has this type. */
const VERSION = 3;

/** Lets by eigenvectors that were stored in float32. */
const LENGTH_ERROR = 1e-4;

/** An eigenvector's rounding reaches its scores magnified by the largest eigenvalue over its own. */
const LEAST_NARROWED_SHARE = 1e-3;

export function describeKernelPca(model: KernelModel): Description {
  const { kernel, gamma, degree, coef0, featureNames, sampleShape, info } = model;
  const { eigenvalues, offsets, center, eigenvectors, rows } = model;
  const sizes = { nComponents: eigenvectors.rows, nFeatures: center.length, nSamples: eigenvectors.columns };
  const settings = { featureNames, sampleShape, kernel, gamma, degree, coef0, info };
  return description(
    KERNEL_TYPE,
    { ...sizes, ...settings, eigenvalues, offsets, center, eigenvectors, rows },
    VERSION,
  );
}

export function loadKernelPca(fields: Fields): KernelModel {
  fields.type(KERNEL_TYPE);
  const kernel = fields.value<KernelName>('kernel', KERNEL_RULES.kernel);
  const parameter = (name: 'gamma' | 'degree' | 'coef0') => fields.value<number>(name, KERNEL_RULES[name]);
  const d = readWidth(fields);
  const isGiven = kernel === 'precomputed';
  const n = fields.value<number>('nSamples', isGiven ? wholeNumber(d, d) : wholeNumber(2, MAX_KERNEL_ROWS));
  const k = fields.value<number>('nComponents', wholeNumber(1, n));
  const eigenvalues = fields.vector('eigenvalues', k, rule.nonNegative);
  const eigenvectors = fields.matrix('eigenvectors', k, n);
  eigenvalues.forEach((value, i) => {
    if (value > eigenvalues[i - 1])
      throw fields.error(`eigenvalues must not rise, but eigenvalues[${i}] does.`);
    const [found, wanted] = [length(rowOf(eigenvectors, i)), Math.sign(value)];
    if (Math.abs(found - wanted) > LENGTH_ERROR)
      throw fields.error(`eigenvectors[${i}] must have length ${wanted}, but has ${found}.`);
  });
  return {
    kernel,
    gamma: parameter('gamma'),
    degree: parameter('degree'),
    coef0: parameter('coef0'),
    ...fields.features(d),
    info: readInfo(fields),
    eigenvalues,
    eigenvectors,
    offsets: fields.vector('offsets', k),
    center: fields.vector('center', d),
    rows: isGiven ? undefined : fields.matrix('rows', n, d),
  };
}

/** A kernel can magnify any change of the training rows, so they must be float32 numbers already. */
export function survivesFloat32({ rows, eigenvalues }: KernelModel): boolean {
  const isLarge = (value: number) => value === 0 || value >= LEAST_NARROWED_SHARE * eigenvalues[0];
  return eigenvalues.every(isLarge) && (!rows || rows.data.every((value) => Math.fround(value) === value));
}
