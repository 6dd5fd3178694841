// Kernel PCA from its definition, sharing no formula with the library. Sums that cancel are done in double-double.
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';

export interface KernelOptions {
  kernel?: string;
  gamma?: number;
  degree?: number;
  coef0?: number;
}

type Rows = ArrayLike<number>[];

/** A number as the sum of two, which has twice the digits. */
type Wide = [number, number];

function plus([a, aLow]: Wide, [b, bLow]: Wide): Wide {
  const high = a + b;
  const part = high - a;
  const low = a - (high - part) + (b - part) + aLow + bLow;
  return [high + low, low - (high + low - high)];
}

function halves(value: number): Wide {
  const raised = 134_217_729 * value;
  const high = raised - (raised - value);
  return [high, value - high];
}

function times([a, aLow]: Wide, [b, bLow]: Wide): Wide {
  const [[a1, a2], [b1, b2], high] = [halves(a), halves(b), a * b];
  return plus([high, 0], [a1 * b1 - high + a1 * b2 + a2 * b1 + a2 * b2 + a * bLow + aLow * b, 0]);
}

const minus = (a: Wide, [high, low]: Wide) => plus(a, [-high, -low]);

function wideDot(x: ArrayLike<number>, y: ArrayLike<number>): Wide {
  let total: Wide = [0, 0];
  for (let j = 0; j < x.length; j++) total = plus(total, times([x[j], 0], [y[j], 0]));
  return total;
}

function wideSquaredDistance(x: ArrayLike<number>, y: ArrayLike<number>): Wide {
  let total: Wide = [0, 0];
  for (let j = 0; j < x.length; j++) {
    const difference = minus([x[j], 0], [y[j], 0]);
    total = plus(total, times(difference, difference));
  }
  return total;
}

function squaredDistance(x: ArrayLike<number>, y: ArrayLike<number>) {
  let total = 0;
  for (let j = 0; j < x.length; j++) total += (x[j] - y[j]) ** 2;
  return total;
}

/** The kernel, up to terms that depend on one row alone. */
function kernelOf({ kernel = 'rbf', gamma, degree = 3, coef0 = 1 }: KernelOptions, columns: number) {
  const gain = gamma ?? 1 / columns;
  return (x: ArrayLike<number>, y: ArrayLike<number>): Wide => {
    if (kernel === 'rbf') {
      const exponent = -gain * squaredDistance(x, y);
      return exponent > -1 ? plus([1, 0], [Math.expm1(exponent), 0]) : [Math.exp(exponent), 0];
    }
    if (kernel !== 'poly') return times([-0.5, 0], wideSquaredDistance(x, y));
    const base = plus(times([gain, 0], wideDot(x, y)), [coef0, 0]);
    if (!Number.isInteger(degree)) return [base[0] ** degree, 0];
    let power: Wide = [1, 0];
    for (let m = 0; m < degree; m++) power = times(power, base);
    return power;
  };
}

function direction(row: ArrayLike<number>) {
  const size = Math.hypot(...Array.from(row)) || 1;
  return Float64Array.from(row, (value) => value / size);
}

const mean = (values: ArrayLike<number>) =>
  Float64Array.from(values).reduce((sum, value) => sum + value) / values.length;

/** The centred kernel matrix, and the centred kernel values of `others` with the training rows, with the size of each one's. */
export function centeredKernel(training: Rows, options: KernelOptions, others: Rows = []) {
  const all = [...training, ...others].map((row) => (options.kernel === 'cosine' ? direction(row) : row));
  const n = training.length;
  const kernel = kernelOf(options, all[0].length);
  const withFirst = all.map((row) => kernel(row, all[0]));
  const anchored = all.map(() => new Float64Array(n));
  all.forEach((row, i) => {
    for (let j = 0; j < Math.min(n, i + 1); j++) {
      anchored[i][j] = minus(minus(kernel(row, all[j]), withFirst[i]), minus(withFirst[j], withFirst[0]))[0];
      if (i < n) anchored[j][i] = anchored[i][j];
    }
  });
  // Twice, so that the rounding of the means does not stay.
  let centered = anchored;
  for (let round = 0; round < 2; round++) {
    const means = centered.map(mean);
    const whole = mean(means.slice(0, n));
    centered = centered.map((row, i) => row.map((value, j) => value - (means[i] + means[j] - whole)));
  }
  // A Gaussian value is rounded before it is centred, so a row far from all others errs by a share of what it lacks of 1.
  const isRbf = (options.kernel ?? 'rbf') === 'rbf';
  const largest = Math.max(...centered.slice(0, n).map((row, i) => Math.abs(row[i])));
  const sizes = centered
    .slice(n)
    .map((row, i) => Math.max(largest, ...row.map(Math.abs), isRbf ? minus([1, 0], withFirst[n + i])[0] : 0));
  return { matrix: centered.slice(0, n), others: centered.slice(n), sizes };
}

/** Largest first, by ml-matrix. */
export function eigenvaluesOf(matrix: Float64Array[]): number[] {
  const size = Math.max(...matrix.map((row, i) => Math.abs(row[i]))) || 1;
  const unit = new Matrix(matrix).div(size);
  const { realEigenvalues } = new EigenvalueDecomposition(unit, { assumeSymmetric: true });
  return realEigenvalues.map((value) => value * size).sort((a, b) => b - a);
}
