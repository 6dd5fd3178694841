import type { FitData } from '../data/types.js';
import { type Matrix, rowOf, rowRange } from '../dense/matrix.js';
import { gram, multiply } from '../dense/multiply.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { largestMagnitude, length } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { PCAError } from '../errors.js';
import { FLOAT32_ANGLE, PROMISE } from '../solvers/promise.js';
import { Task } from '../task.js';
import { fitComponents } from './fit.js';
import type { FitOptions } from './options.js';
import type { FittedParameters, Parameters } from './parameters.js';

/** Options of {@link PCA.validate}. A model keeps no weights, so pass those of its fit again. */
export type ValidateOptions = Pick<FitOptions, 'weights' | 'signal' | 'onProgress'>;

/** How far a model is from a float64 fit of the same data. */
export interface Validation {
  /** Whether the model keeps the accuracy promise of the precision that it was fitted with. */
  readonly ok: boolean;
  /** The largest relative error of a variance, beyond what the promise allows for the first one's rounding. */
  readonly varianceError: number;
  /** The largest angle between the two spans, in radians. It means nothing if variances tie across the cut. */
  readonly subspaceAngle: number;
  /** The largest angle of a component from its true direction, as a multiple of what the promise allows. */
  readonly directionError: number;
  /** The largest entry of C·Cᵀ − I. */
  readonly orthogonalityError: number;
  /** The distance between the two means, relative to the data's spread. */
  readonly meanError: number;
  /** The largest relative error of a column's divisor. */
  readonly scaleError: number;
}

const ORTHOGONALITY = 1e-5;
const FLOAT64_ANGLE = 1e-9;

export async function validate(model: Parameters, x: FitData, options: ValidateOptions): Promise<Validation> {
  const { components, center, ddof, standardize, scale, maxComponents, featureNames } = model;
  // One more component shows the gap below the last, unless nothing is left below it.
  const nComponents = Math.min(components.rows + (model.residualVariance === 0 ? 0 : 1), maxComponents);
  const repeated = {
    ...options,
    center,
    ddof,
    nComponents,
    scale: standardize || scale,
    precision: 'float64',
  } as const;
  const truth = await fitComponents(x, repeated, featureNames);
  if (truth.mean.length !== model.mean.length) {
    throw new PCAError(
      'INVALID_SHAPE',
      `Expected ${model.mean.length} values in each row, but got ${truth.mean.length}.`,
    );
  }
  return new Task(options).run(compare(model, truth));
}

function* compare(model: Parameters, truth: FittedParameters): Work<Validation> {
  const { components, variances = truth.variances.subarray(0, model.components.rows) } = model;
  const { relative, floor } = PROMISE[model.precision];
  const ratio = (error: number, size: number) => (error === 0 ? 0 : error / size);

  const slack = (floor / relative) * truth.variances[0];
  const varianceError = largestMagnitude(
    variances.map((value, i) => ratio(value - truth.variances[i], truth.variances[i] + slack)),
  );
  const meanErrors = model.mean.map((value, j) => {
    const beyondRounding = Math.max(
      0,
      Math.abs(value - truth.mean[j]) - 4 * Number.EPSILON * Math.abs(value),
    );
    return beyondRounding / (truth.scale?.[j] ?? 1);
  });
  const meanError = ratio(length(meanErrors), Math.sqrt(truth.totalVariance));
  const scaleError = largestMagnitude(model.scale?.map((value, j) => value / truth.scale![j] - 1) ?? []);

  const products = yield* gram(components, 'rows');
  for (let i = 0; i < products.rows; i++) rowOf(products, i)[i] -= 1;
  const orthogonalityError = largestMagnitude(products.data);
  const directionError = yield* worstDirection(model, truth);
  const rank = Math.min(components.rows, ...truth.nullComponents.slice(0, 1));
  const subspaceAngle = yield* largestAngle(
    rowRange(components, 0, rank),
    rowRange(truth.components, 0, rank),
  );

  const isClose = Math.max(varianceError, meanError, scaleError) <= relative;
  const ok = isClose && directionError <= 1 && orthogonalityError <= ORTHOGONALITY;
  return { ok, varianceError, subspaceAngle, directionError, orthogonalityError, meanError, scaleError };
}

/** The rows' coordinates in an orthonormal basis, and what is left of them outside it. */
function* resolve(rows: Matrix, basis: Matrix): Work<{ inside: Matrix; outside: Matrix }> {
  const inside = yield* multiply(rows, basis, { transposeB: true });
  const { data } = yield* multiply(inside, basis);
  return { inside, outside: { ...rows, data: data.map((value, i) => rows.data[i] - value) } };
}

function* largestAngle(rows: Matrix, basis: Matrix): Work<number> {
  if (rows.rows === 0) return 0;
  const { outside } = yield* resolve(rows, basis);
  const { values } = yield* symmetricEigen(yield* gram(outside, 'rows'), 0);
  return Math.asin(Math.min(1, Math.sqrt(Math.max(0, values[0]))));
}

/** A component may turn freely among those whose variances tie with its own, so the gap is to the nearest other. */
function* worstDirection({ components, precision }: Parameters, truth: FittedParameters): Work<number> {
  const { angle, floor } = PROMISE[precision];
  const { variances } = truth;
  const { inside, outside } = yield* resolve(components, truth.components);
  const unseen = variances.length > components.rows ? variances[variances.length - 1] : 0;
  let worst = 0;
  for (let i = 0; i < components.rows; i++) {
    const allowed = angle * variances[i] + floor * variances[0];
    let gap = Infinity;
    let squares = 0;
    const count = (variance: number, part: number) => {
      const distance = Math.abs(variance - variances[i]);
      if (distance <= 2 * allowed) return;
      gap = Math.min(gap, distance);
      squares += part ** 2;
    };
    rowOf(inside, i).forEach((part, j) => count(variances[j], part));
    if (variances.length < components.columns) count(unseen, length(rowOf(outside, i)));
    const least = precision === 'float64' ? FLOAT64_ANGLE : FLOAT32_ANGLE;
    worst = Math.max(worst, Math.sqrt(squares) / Math.max(allowed / gap, least));
  }
  return worst;
}
