import * as rule from '../data/options.js';
import { readingOf } from '../data/reading.js';
import type { MatrixData, Vector } from '../data/types.js';
import { diagonalOf, type Matrix } from '../dense/matrix.js';
import { withTable } from '../engine/hold.js';
import { PCAError } from '../errors.js';
import { fit } from '../fit/fit.js';
import { PCA_RULES, type PCAOptions } from '../fit/options.js';
import type { Parameters } from '../fit/parameters.js';
import { Fields } from '../saving/fields.js';
import { covarianceProblem } from '../sources/covariance.js';
import { readSymmetric } from '../sources/read-symmetric.js';
import { Task } from '../task.js';

/** Options of {@link PCA.fromCovariance}. */
export interface CovarianceOptions extends Omit<PCAOptions, 'weights' | 'center' | 'columns' | 'missing'> {
  /** What `transform` subtracts from each column. Default zeros. */
  mean?: Vector;
  /** The number of rows that the matrix came from. `scatter`, `'mle'` and `singularValues` need it. */
  nSamples?: number;
  /** Whether the matrix is a sum of products, still to be divided by `nSamples - ddof`. Default `false`. */
  scatter?: boolean;
}

const {
  weights: _weights,
  center: _center,
  columns: _columns,
  missing: _missing,
  ...SHARED_RULES
} = PCA_RULES;

const RULES: rule.Rules<CovarianceOptions> = {
  mean: rule.vector,
  nSamples: rule.positive,
  scatter: rule.boolean,
  ...SHARED_RULES,
};

export async function parametersFromCovariance(
  input: MatrixData,
  options: CovarianceOptions,
): Promise<Parameters> {
  rule.checkOptions(options, RULES);
  const { nSamples, scatter, ddof = 1 } = options;
  if (nSamples === undefined ? scatter || options.nComponents === 'mle' : nSamples <= ddof) {
    throw new PCAError(
      'INVALID_OPTION',
      `nSamples must be a number above ddof (${ddof}) here, but is ${nSamples}.`,
    );
  }
  const task = new Task(options);
  const { featureNames, sampleShape } = readingOf(options);
  const { matrix, table } = await withTable(input, { featureNames }, async (table) => ({
    table,
    matrix: await readSymmetric(table, task),
  }));
  if (scatter) matrix.data.forEach((value, i) => (matrix.data[i] = value / (nSamples! - ddof)));
  requireCovariance(matrix);

  const d = matrix.rows;
  new Fields({ sampleShape }, 'INVALID_OPTION').features(d);
  // Only 'mle' is bound by the number of rows: a shrunk covariance has full rank however few they were.
  const rows = options.nComponents === 'mle' ? nSamples! : d;
  const problem = covarianceProblem(
    { rows, columns: d, count: nSamples, featureNames: table.featureNames },
    matrix,
    options.mean ? rule.readVector('mean', options.mean, d) : new Float64Array(d),
    table.epsilon,
  );
  const parameters = await fit(problem, options, task);
  task.complete();
  return parameters;
}

/** Refuses a negative variance, or a correlation beyond 1. */
function requireCovariance(matrix: Matrix): void {
  const { rows: size, data } = matrix;
  const deviations = diagonalOf(matrix).map(Math.sqrt);
  for (let i = 0; i < size; i++) {
    for (let j = i; j >= 0; j--) {
      if (Math.abs(data[i * size + j]) <= 1.001 * deviations[i] * deviations[j]) continue;
      const problem = i === j ? 'a negative variance' : 'a correlation beyond 1';
      throw new PCAError(
        'INVALID_INPUT',
        `Found ${data[i * size + j]} at row ${i}, column ${j}, which is ${problem}. If the matrix is not a covariance, use linalg.eigh.`,
      );
    }
  }
}
