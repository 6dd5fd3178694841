import { FLOAT32_ANGLE, NEAR_TIE, PROMISE, WHITENING_ERROR } from '../accuracy/promise.js';
import { reciprocals } from '../affine/stage.js';
import type { FitData } from '../data/types.js';
import { type Matrix, rowOf, rowRange, scaled } from '../dense/matrix.js';
import { gram, multiply } from '../dense/multiply.js';
import { symmetricEigen } from '../dense/symmetric-eigen.js';
import { largestMagnitude, length } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { withHeld } from '../engine/hold.js';
import { fitComponents } from '../fit/input.js';
import { minkaDimension } from '../fit/mle.js';
import type { FitOptions } from '../fit/options.js';
import { deviationsOf, type FittedParameters, known, type Parameters } from '../fit/parameters.js';
import { countExceeding } from '../solvers/goal.js';
import { isDataset, isStream } from '../streaming/source.js';
import { Task } from '../task.js';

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
  /**
   * The largest entry of the scores' covariance minus the identity, null directions aside; 0 without `whiten`. A
   * direction that is wrongly taken for null gives 1. Above 1e-3 it fails any precision but `'float32'`.
   */
  readonly whiteningError: number;
  /** The count that float64 gives for the share, or `'mle'`. Otherwise, and for a loaded model, the model's own. */
  readonly expectedComponents: number;
  /** How many components the model has too many or too few, beyond those that a near tie excuses. */
  readonly countError: number;
}

const ORTHOGONALITY = 1e-5;
const FLOAT64_ANGLE = 1e-9;

/** What the components that a refit lacks may add to the whitening error, before they must be found too. */
const NEGLIGIBLE_WHITENING_ERROR = WHITENING_ERROR / 100;

export function validate(model: Parameters, x: FitData, options: ValidateOptions): Promise<Validation> {
  const { components, whiten, requested, residualVariance, maxComponents, estimatedComponents } = model;
  // An async iterable can be read only once, so its one refit must hold whatever may be needed.
  const isReadOnce = isStream(x) && !isDataset(x);
  const needsAll = requested === 'mle' || (isReadOnce && (whiten || requested !== undefined));
  // One more component shows the gap below the last, unless nothing is left below it.
  // But an estimate with another count is another model.
  const leading =
    estimatedComponents ?? Math.min(components.rows + (residualVariance === 0 ? 0 : 1), maxComponents);
  const task = new Task(options);
  const quiet = { ...options, onProgress: undefined };

  return withHeld(x, async (held) => {
    let truth = await refit(model, held, options, needsAll ? undefined : leading);
    let whitening = await task.run(measureWhitening(model, truth));
    if (!needsAll && !estimatedComponents && whitening.unseen > NEGLIGIBLE_WHITENING_ERROR) {
      truth = await refit(model, held, quiet);
      whitening = await task.run(measureWhitening(model, truth));
    }
    if (!needsAll && !estimatedComponents && typeof requested === 'number' && fallsShort(truth, requested))
      truth = await refit(model, held, quiet, requested);

    const { ok, ...errors } = await task.run(compare(model, truth));
    const count = compareCount(model, truth);
    const isWhite = whitening.error <= WHITENING_ERROR || model.precision === 'float32';
    return {
      ok: ok && isWhite && count.countError === 0,
      ...errors,
      whiteningError: whitening.error,
      ...count,
    };
  });
}

/** The model's fit, repeated in float64. Without `nComponents` it finds them all. */
function refit(model: Parameters, x: FitData, options: ValidateOptions, nComponents?: number) {
  const { center, ddof, standardize, scale, featureNames, missing } = model;
  const repeated = {
    ...options,
    center,
    ddof,
    nComponents,
    missing,
    scale: standardize || scale,
    whiten: model.whiten || model.requested === 'mle',
    precision: 'float64',
  } as const;
  const sampleShape = model.sampleShape ?? [model.mean.length];
  return fitComponents(x, repeated, {
    featureNames,
    picksColumns: !!featureNames,
    sampleShape,
    allowsHoles: !!missing,
  });
}

/**
 * The scores' covariance is A·Λ·Aᵀ, where A holds the model's whitening vectors in the basis of the true components,
 * and Λ the true variances. `unseen` bounds what the components that the refit lacks could add to an entry.
 */
function* measureWhitening(
  model: Parameters,
  truth: FittedParameters,
): Work<{ error: number; unseen: number }> {
  if (!model.whiten) return { error: 0, unseen: 0 };
  const { variances, residualVariance, nullComponents } = truth;
  const rescaling = model.scale?.map((value, j) => truth.scale![j] / value);
  const vectors = scaled(model.components, reciprocals(deviationsOf(model)), rescaling);
  const { inside, outside } = yield* resolve(vectors, truth.components);
  const covariance = yield* gram(scaled(inside, undefined, variances.map(Math.sqrt)), 'rows');
  const largestUnseen = Math.min(variances[variances.length - 1], residualVariance);
  let unseen = 0;
  for (let i = 0; i < covariance.rows; i++) {
    // A null direction scores 0, which is right only if the refit finds it null too.
    if (!(model.nullComponents.includes(i) && nullComponents.includes(i))) rowOf(covariance, i)[i] -= 1;
    unseen = Math.max(unseen, largestUnseen * length(rowOf(outside, i)) ** 2);
  }
  return { error: largestMagnitude(covariance.data), unseen };
}

function countForShare({ variances, totalVariance }: FittedParameters, share: number): number | undefined {
  return countExceeding(variances, share * totalVariance);
}

/** Whether the share takes more components than the refit has. */
function fallsShort(truth: FittedParameters, share: number): boolean {
  return truth.residualVariance > 0 && countForShare(truth, share) === undefined;
}

function compareCount(
  { components: { rows: count }, requested }: Parameters,
  truth: FittedParameters,
): Pick<Validation, 'expectedComponents' | 'countError'> {
  const { variances, totalVariance, nullComponents, nSamples } = truth;
  if (requested === undefined || totalVariance === 0) return { expectedComponents: count, countError: 0 };
  if (requested === 'mle') {
    const expectedComponents = minkaDimension(variances, nullComponents.length, known(nSamples, 'nSamples'));
    return { expectedComponents, countError: Math.abs(count - expectedComponents) };
  }
  const expectedComponents = countForShare(truth, requested) ?? variances.length;
  const tie = NEAR_TIE * (1 - requested);
  const fewest = countForShare(truth, requested - tie) ?? expectedComponents;
  const most = countForShare(truth, requested + tie) ?? Infinity;
  return { expectedComponents, countError: Math.max(0, fewest - count, count - most) };
}

/** The errors that every model can have, whatever it was asked for. */
function* compare(
  model: Parameters,
  truth: FittedParameters,
): Work<Omit<Validation, 'whiteningError' | 'expectedComponents' | 'countError'>> {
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
    worst = Math.max(worst, Math.sqrt(squares) / (least + allowed / gap));
  }
  return worst;
}
