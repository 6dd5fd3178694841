import type { Matrix } from '../dense/matrix.js';
import type { Work } from '../dense/work.js';
import type { Kernel } from './kernel.js';
import { linearKernel } from './linear.js';
import type { KernelParameters } from './options.js';
import { polynomialKernel } from './polynomial.js';
import { rbfKernel } from './rbf.js';

/** The kernel on these training rows. A model that has been fitted gives the centre that it had then. */
export function kernelOn(rows: Matrix, parameters: KernelParameters, center?: Float64Array): Work<Kernel> {
  const { kernel, gamma } = parameters;
  if (kernel === 'rbf') return rbfKernel(rows, gamma, center);
  if (kernel === 'poly') return polynomialKernel(rows, parameters, center);
  return linearKernel(rows, kernel === 'cosine', center);
}
