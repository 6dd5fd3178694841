import type { MatrixData } from '../data/types.js';
import { type Matrix, rowOf, transpose } from '../dense/matrix.js';
import { fixSigns } from '../dense/signs.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { length, sum } from '../dense/vector.js';
import type { Settings } from '../solvers/decomposition.js';
import { leadingOfMatrix } from '../solvers/matrix-iteration.js';
import { readSymmetric } from '../solvers/read-symmetric.js';
import type { Task } from '../task.js';
import { type Factor, factorize, type LeadingOptions, type Values } from './results.js';

/** The eigenvalues of a symmetric matrix, largest first and with their signs, and its eigenvectors as columns. */
export function eigh<Input extends MatrixData>(
  a: Input,
  options: LeadingOptions = {},
): Promise<{ values: Values<Input>; vectors: Factor<Input> }> {
  return factorize(a, options, true, async (table, settings, task) => {
    const matrix = await readSymmetric(table, task);
    const count = settings.wanted;
    task.begin('solve', 0.9);
    const { values, vectors } =
      (await byIteration(matrix, settings, task)) ?? (await task.run(symmetricEigen(matrix, count)));
    fixSigns(vectors);
    return { values: values.subarray(0, count), vectors: transpose(vectors) };
  });
}

/** The iteration needs a definite matrix, so it is given a + shift·I. */
async function byIteration(a: Matrix, settings: Settings, task: Task) {
  const size = a.rows;
  const norm = length(a.data);
  if (settings.wanted > size / 8 || !(norm > 1e-300 && norm < 1e300)) return undefined;
  // Gershgorin's discs and the Frobenius norm each bound the lowest eigenvalue.
  let shift = 0;
  for (let i = 0; i < size; i++) {
    const row = rowOf(a, i);
    shift = Math.max(shift, Math.min(norm, sum(row.map(Math.abs)) - Math.abs(row[i]) - row[i]));
  }
  const matrix = () => {
    const data = a.data.map((value) => value / (norm + shift));
    for (let i = 0; i < size; i++) data[i * (size + 1)] += shift / (norm + shift);
    return { ...a, data };
  };
  const result = await leadingOfMatrix(
    {
      size,
      count: settings.wanted,
      matrix,
      isPreferred: settings.precision === 'float32',
      tolerance: ({ roundoff }) => 16 * roundoff,
      // Errors are relative to the shifted values, so a shift that dwarfs the true ones costs digits.
      isAccurate: ({ values }) => 8 * Math.abs(values[0] * (norm + shift) - shift) > shift,
    },
    settings,
    task,
  );
  return result && { ...result, values: result.values.map((value) => value * (norm + shift) - shift) };
}
