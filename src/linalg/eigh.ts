import type { MatrixData } from '../data/types.js';
import { type Matrix, rowOf, rowRange, transpose } from '../dense/matrix.js';
import { seededRandom } from '../dense/random.js';
import { fixSigns } from '../dense/signs.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { length, sum } from '../dense/vector.js';
import { chooseEngines, withEngine } from '../engine/choose-engine.js';
import type { Profile } from '../engine/profile.js';
import { eigenCost, filterCost } from '../fit/iteration-costs.js';
import { GRAM_ROUNDOFFS } from '../solvers/leading.js';
import { enginesFor } from '../solvers/placement.js';
import { iterate } from '../solvers/qr-iteration.js';
import { readSymmetric } from '../sources/read-symmetric.js';
import type { Operator } from '../sources/source.js';
import type { Task } from '../task.js';
import { type Factor, type Factoring, factorize, type LeadingOptions, type Values } from './results.js';

/** The eigenvalues of a symmetric matrix, largest first and with their signs, and its eigenvectors as columns. */
export function eigh<Input extends MatrixData>(
  a: Input,
  options: LeadingOptions = {},
): Promise<{ values: Values<Input>; vectors: Factor<Input> }> {
  return factorize(a, options, true, async (table, settings, task) => {
    const matrix = await readSymmetric(table, task);
    const { count } = settings;
    task.begin('solve', 0.9);
    const { values, vectors } =
      (await byIteration(matrix, settings, task)) ?? (await task.run(symmetricEigen(matrix, count)));
    fixSigns(vectors);
    return { values: values.subarray(0, count), vectors: transpose(vectors) };
  });
}

/** The iteration is tried for up to this fraction of the values. */
const LARGEST_FRACTION = 1 / 8;

/** Errors are relative to the shifted values, so a shift of more than this many times the true ones costs too many digits. */
const LARGEST_SHIFT = 8;

/** When float32 is asked for, the iteration is tried even where factoring looks faster, for this many times its expected cost. */
const FLOAT32_PATIENCE = 4;

/** The leading pairs, or nothing where factoring is faster or the iteration falls short. It is given a + shift·I, which is definite. */
async function byIteration(a: Matrix, { count, precision }: Factoring, task: Task) {
  const size = a.rows;
  const norm = length(a.data);
  if (count > LARGEST_FRACTION * size || !(norm > 1e-300 && norm < 1e300)) return undefined;
  // Gershgorin's discs and the Frobenius norm each bound the lowest eigenvalue.
  let shift = 0;
  for (let i = 0; i < size; i++) {
    const row = rowOf(a, i);
    shift = Math.max(shift, Math.min(norm, sum(row.map(Math.abs)) - Math.abs(row[i]) - row[i]));
  }
  const workload = { shortSide: size, longSide: size, count, hasGram: true };
  const cost = (profile: Profile) => filterCost(profile, workload, 'gram').total;
  const [profile] = await chooseEngines({ precision, size: size * size, cost });
  const { total, step, applyCost } = filterCost(profile, workload, 'gram');
  const patience = Math.max(eigenCost(size, count), precision === 'float32' ? FLOAT32_PATIENCE * total : 0);
  if (total > patience) return undefined;

  const data = a.data.map((value) => value / (norm + shift));
  for (let i = 0; i < size; i++) data[i * (size + 1)] += shift / (norm + shift);
  const result = await withEngine(profile, task, precision !== 'auto', (engine) => {
    const matrix = engine.upload({ ...a, data });
    const tolerance = GRAM_ROUNDOFFS * profile.roundoff;
    const apply: Operator = (vectors) => engine.multiply(vectors, matrix);
    return iterate(
      enginesFor(engine),
      { size, count, apply, noise: (largest) => tolerance * largest, applyCost, budget: patience / step },
      { tolerance, maxIterations: Infinity, orthogonalizer: 'cholesky', random: seededRandom(0) },
    );
  });
  if (!result?.converged) return undefined;
  const values = result.values.map((value) => value * (norm + shift) - shift);
  return LARGEST_SHIFT * Math.abs(values[0]) > shift
    ? { values, vectors: rowRange(result.vectors, 0, count) }
    : undefined;
}
