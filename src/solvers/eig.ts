// The direct solver: the eigenpairs of G, and a refinement for those that its rounding swamps.
import { EIGEN_ERROR, type Eigenpairs, gramError, gramErrors } from '../accuracy/rounding.js';
import { diagonalOf, type Matrix, rowRange } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import type { Engine } from '../engine/engine.js';
import type { CenteredSource, Source } from '../sources/source.js';
import { gradedEigen } from './graded-eigen.js';
import { gramEigen, rotated } from './gram-eigen.js';

/** Values that span no more than this need one solve, whose vectors may then be rounded to float32. */
const NARROW_RANGE = 1e-8;

/** All the eigenvalues of G, and `count` vectors. */
export async function solveByEig(source: Source, count: number): Promise<Eigenpairs> {
  const { engine, size } = source;
  const gram = await source.hostGram();
  engine.task.begin('solve', 0.6);
  const first = await gramEigen(engine, gram, count);
  const { values, vectors } = first;
  const solveError = EIGEN_ERROR * values[0];
  const rounding = new Float64Array(size).fill(gramError(source, values[0]));
  rounding.set(gramErrors(source, values[0], vectors));
  // Small columns beside large ones hold more digits than one solve gives them.
  const isGraded = count === size && rounding.some((error, i) => i < source.maxRank && error < solveError);
  const graded = isGraded ? await engine.task.run(gradedEigen(gram, engine.profile, first)) : undefined;
  if (graded) rounding.set(gramErrors(source, values[0], vectors));
  return {
    values,
    vectors,
    rounding: rounding.map((error, i) => Math.max(error, graded?.rounding[i] ?? solveError)),
  };
}

/**
 * Solves again for the pairs from `start` on, from the data's scores along their vectors. The Gram matrix of those is
 * nearly diagonal, so its rounding is small beside each variance. With `mayRound`, the engine helps in float32.
 */
export async function refine(
  source: CenteredSource,
  { values, vectors, rounding }: Eigenpairs,
  start: number,
  mayRound: boolean,
): Promise<Eigenpairs> {
  const { engine, size } = source;
  const basis = asUploaded(engine, rowRange(vectors, start, size));
  const gram = await source.rotatedGram(basis);
  const diagonal = diagonalOf(gram);
  const isNarrow = Math.min(...diagonal) > NARROW_RANGE * Math.max(...diagonal);
  const first = mayRound && isNarrow ? await gramEigen(engine, gram, gram.rows) : undefined;
  const tail = await engine.task.run(gradedEigen(gram, engine.profile, first));
  const turned = await (mayRound
    ? rotated(engine, tail.vectors, basis)
    : engine.task.run(multiply(tail.vectors, basis)));
  vectors.data.set(turned.data, start * size);
  values.set(tail.values, start);
  rounding.set(tail.rounding, start);
  // Values on either side of the start can cross by their errors.
  for (let i = 1; i < size; i++) values[i] = Math.min(values[i], values[i - 1]);
  return { values, vectors, rounding };
}

/** The vectors as the engine will hold them. What a pass measures is true of these, and not quite of the given ones. */
export function asUploaded({ profile }: Engine, vectors: Matrix): Matrix {
  if (profile.precision === 'float64') return vectors;
  return { ...vectors, data: new Float64Array(new Float32Array(vectors.data)) };
}
