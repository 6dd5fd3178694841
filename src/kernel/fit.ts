// From a user's table to the numbers that a kernel PCA is made of.
import type { Features } from '../data/features.js';
import { requireEnough } from '../data/samples.js';
import type { Table } from '../data/table.js';
import { type Matrix, rowRange, zeros } from '../dense/matrix.js';
import { dot } from '../dense/runs.js';
import { vectorOf } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import type { FitInfo } from '../fit/finish.js';
import { settingsFor } from '../fit/settings.js';
import {
  MAX_DENSE_SIDE,
  MAX_ITERATED_COUNT,
  MAX_KERNEL_ROWS,
  MAX_MODEL_SIZE,
  requireAtMost,
} from '../limits.js';
import { readInSteps, readSymmetric } from '../sources/read-symmetric.js';
import { LARGEST_VARIANCE } from '../sources/source.js';
import type { Task } from '../task.js';
import { centerEachRow } from './centers.js';
import { kernelOn } from './choose-kernel.js';
import { eigenpairsOf, type KernelEigenpairs } from './eigenpairs.js';
import { givenMatrix, matrixOfKernel } from './kernel-matrix.js';
import { type KernelParameters, kernelParameters, type KernelPCAOptions } from './options.js';

export interface KernelModel extends KernelParameters, Features {
  /** The training rows. A precomputed kernel has none. */
  readonly rows?: Matrix;
  /** What the kernel measures rows from. */
  readonly center: Float64Array;
  readonly eigenvalues: Float64Array;
  /** k × n. A row has unit length, or is zero if its eigenvalue is. */
  readonly eigenvectors: Matrix;
  /** The training rows' mean scores before centring. */
  readonly offsets: Float64Array;
  readonly info: FitInfo;
}

/** scikit-learn's: an eigenvalue below this share of the largest is 0. */
const ZERO_SHARE = 1e-12;

/** scikit-learn's: a negative eigenvalue beyond both of these is refused. They depend on how the entries were stored. */
const NEGATIVE = { float64: { share: 1e-5, size: 1e-10 }, float32: { share: 5e-3, size: 1e-6 } };

export async function fitKernel(table: Table, options: KernelPCAOptions, task: Task): Promise<KernelModel> {
  // Check.
  const { rows: size, columns, featureNames } = table;
  const parameters = kernelParameters(options, columns);
  const isGiven = parameters.kernel === 'precomputed';
  requireEnough({ rows: size, columns, count: size }, 0);
  requireRoom(table, options);
  task.begin('measure', 0.1);

  // Place the rows.
  const rows = isGiven ? undefined : await readInSteps(table, task);
  const matrix = rows
    ? matrixOfKernel(await task.run(kernelOn(rows, parameters)))
    : await task.run(givenMatrix(await readSymmetric(table, task)));
  const { unit, center, isDefinite, maxRank } = matrix;
  if (maxRank > 0) requireInRange(unit);

  // Solve, for no more components than can be other than null.
  const wanted = Math.min(options.nComponents ?? size, size);
  const count = isDefinite ? Math.max(1, Math.min(wanted, maxRank, size - 1)) : wanted;
  const { precision, solver, tolerance, maxIterations, seed } = options;
  const asPca = { nComponents: count, precision, solver, tolerance, maxIterations, seed };
  const pairs = await eigenpairsOf(matrix, settingsFor(asPca, { rows: size, columns: size }), task);
  const isNarrow = isGiven && table.epsilon > Number.EPSILON;
  if (!isDefinite) requireSemidefinite(pairs, unit, NEGATIVE[isNarrow ? 'float32' : 'float64']);

  // Choose k.
  const { values, vectors, means, info } = pairs;
  const rank = values.filter((value) => value > 0 && value >= ZERO_SHARE * values[0]).length;
  if (rank > 0) requireInRange(unit * values[0]);
  const k = options.nComponents ? wanted : Math.max(1, rank);
  const eigenvalues = vectorOf(k, (i) => (i < rank ? unit * values[i] : 0));
  const eigenvectors = zeros(k, size);
  // A true eigenvector sums to 0, and what an iteration left of that sum would meet the uncentred entries.
  eigenvectors.data.set(centerEachRow(rowRange(vectors, 0, rank)).data);
  const offsets = eigenvalues.map(
    (value, i) => value && (unit / Math.sqrt(value)) * dot(means, 0, eigenvectors.data, i * size, size),
  );
  const { sampleShape } = options;
  return { ...parameters, featureNames, sampleShape, rows, center, eigenvalues, eigenvectors, offsets, info };
}

/** Refuses a fit before its memory is taken. */
function requireRoom(
  { rows, columns }: Table,
  { nComponents = rows, kernel, solver }: KernelPCAOptions,
): void {
  const what = (use: string) => `The number of rows, for ${use},`;
  const subset = 'Fit a random subset of the rows, and transform the rest.';
  if (kernel === 'precomputed') requireAtMost(rows, MAX_DENSE_SIDE, what("kernel: 'precomputed'"), subset);
  requireAtMost(rows, MAX_KERNEL_ROWS, what('KernelPCA'), subset);
  requireAtMost(
    rows * columns,
    MAX_MODEL_SIZE,
    'The size of the training rows',
    'Reduce them with PCA first.',
  );
  if (solver === 'eig') requireAtMost(rows, MAX_DENSE_SIDE, what("solver: 'eig'"), "Use 'auto' or 'qr'.");
  if (nComponents > MAX_ITERATED_COUNT)
    requireAtMost(
      rows,
      MAX_DENSE_SIDE,
      what(`more than ${MAX_ITERATED_COUNT} components`),
      'Set nComponents to a smaller count.',
    );
}

function requireInRange(size: number): void {
  if (size > 1 / LARGEST_VARIANCE && size < LARGEST_VARIANCE) return;
  throw new PCAError(
    'OUT_OF_RANGE',
    `The kernel's values reach ${size}, so its eigenvalues do not fit in float64. Rescale the data, or change gamma or degree.`,
  );
}

function requireSemidefinite(
  { values, lowest }: KernelEigenpairs,
  unit: number,
  { share, size }: typeof NEGATIVE.float64,
): void {
  if (lowest >= -share * values[0] || unit * lowest >= -size) return;
  throw new PCAError(
    'INVALID_INPUT',
    `The centred kernel matrix has the eigenvalue ${unit * lowest} beside a largest of ${unit * values[0]}, ` +
      'so the kernel is not positive semi-definite. Use another, or set nComponents to leave out the negative ones.',
  );
}
