import { PCAError } from './errors.js';

/** The longest side of a matrix that is factored whole: about 3 GB and a quarter of an hour in float64. */
export const MAX_DENSE_SIDE = 10_000;

/** The longest side of a covariance or Gram matrix that is formed for the iteration. */
export const MAX_GRAM_SIDE = 16_384;

/** The most training rows of a kernel PCA: the stored half of their kernel matrix then takes 1.6 GB in float64. */
export const MAX_KERNEL_ROWS = 20_000;

/** The most components of a kernel matrix that is too large to factor. An iteration's blocks then outgrow the matrix. */
export const MAX_ITERATED_COUNT = 1000;

/** The most components that are rotated. A step takes d·k² operations, and there can be thousands. */
export const MAX_ROTATED_COUNT = 256;

/** The most entries, rows or columns of a sparse matrix: 2²⁸. So many entries take 3 GiB. */
export const MAX_SPARSE_SIZE = 268_435_456;

/** The widest rows that are summarized in one pass: the d × d summary then takes 512 MiB. */
export const MAX_SUMMARY_SIDE = 8192;

/** The most numbers in a model's components: 2²⁸, or 2 GiB in float64. */
export const MAX_MODEL_SIZE = 268_435_456;

/** `tf.linalg.qr` builds a square matrix of this side several times for each column. */
export const MAX_HOUSEHOLDER_SIDE = 2048;

/** The most numbers that one call returns for plain data: 2³⁰, or 8 GiB in float64. */
export const MAX_OUTPUT_SIZE = 1_073_741_824;

/** The most numbers in a model that is saved as JSON. Each takes up to 26 characters, and V8's strings end near 2²⁹. */
export const MAX_SAVED_SIZE = 20_500_000;

/** The most bytes that `toBytes` allocates: 4 GiB, or twice the components of the largest model. */
export const MAX_SAVED_BYTES = 4_294_967_296;

export function requireAtMost(size: number, limit: number, what: string, advice: string): void {
  if (size > limit)
    throw new PCAError('TOO_LARGE', `${what} is ${size}, above the limit of ${limit}. ${advice}`);
}

export function requireModelRoom(count: number, columns: number): void {
  const advice = 'Set nComponents to a smaller count.';
  requireAtMost(
    count * columns,
    MAX_MODEL_SIZE,
    `The size of ${count} components of ${columns} features`,
    advice,
  );
  requireAtMost(count, MAX_DENSE_SIDE, 'The number of components', advice);
}
