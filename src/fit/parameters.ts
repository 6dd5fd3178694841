// A PCA model's numbers, and how they are made from a decomposition.
import type { Features } from '../data/features.js';
import { type Matrix, rowOf, rowRange } from '../dense/matrix.js';
import { sum } from '../dense/vector.js';
import type { Precision } from '../engine/choose-engine.js';
import { PCAError } from '../errors.js';
import { lazy } from '../lazy.js';
import { type Missing, unlessError } from '../missing/method.js';
import type { Problem } from '../sources/source.js';
import type { Decomposition, FitInfo } from './finish.js';
import { minkaDimension } from './mle.js';
import type { PCAOptions } from './options.js';
import type { Settings } from './settings.js';

/** What transforming needs. A model given by hand or by another library may lack the variances. */
export interface Projection extends Features {
  readonly components: Matrix;
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
  readonly variances?: Float64Array;
  /** The components whose spread is only rounding. */
  readonly nullComponents: readonly number[];
  readonly whiten: boolean;
}

/** Such a model may lack the optional ones here too. */
export interface Parameters extends Projection {
  readonly totalVariance?: number;
  /** The variance of each scaled column. */
  readonly columnVariances?: Float64Array;
  /** The variance outside the components. */
  readonly residualVariance?: number;
  readonly nSamples?: number;
  /** How many components a full fit has: min(n, d). */
  readonly maxComponents: number;
  /** The share of the variance, or `'mle'`, that chose the count. It is not saved. */
  readonly requested?: number | 'mle';
  /** The options that `validate` needs to repeat the fit. `standardize` stands for `scale: true`. */
  readonly center: boolean;
  readonly standardize: boolean;
  readonly ddof: number;
  readonly precision: Precision;
  readonly info: FitInfo;
  readonly missing?: Exclude<Missing, 'error'>;
  /** For `'mean'`: what fills each column. */
  readonly observedMean?: Float64Array;
  /** For `'estimate'`: the count that was fitted, on which all the components depend. Truncating leaves it. */
  readonly estimatedComponents?: number;
}

/** A fit's parameters, which lack nothing that the data could tell. */
export type FittedParameters = Parameters & Decomposition;

export function parametersOf(
  decomposition: Decomposition,
  options: PCAOptions,
  { center, scale, ddof, precision }: Settings,
  { shape, roundedOn }: Problem,
): FittedParameters {
  const { rows, columns, count, rootWeights, featureNames } = shape;
  const { info } = decomposition;
  // Whole weights count as repeats of their rows. Smaller ones still leave each row a direction of its own.
  const n = Math.max(Math.floor(count ?? 0), rootWeights?.filter((weight) => weight > 0).length ?? rows);
  const { nComponents = 1 } = options;
  const parameters = {
    requested: nComponents === 'mle' || nComponents < 1 ? nComponents : undefined,
    nSamples: count,
    // Not first: V8 is many times slower to add fields to a leading spread.
    ...decomposition,
    info: roundedOn ? ({ ...info, backend: roundedOn, precision: 'float32' } as const) : info,
    maxComponents: Math.max(decomposition.components.rows, Math.min(n, columns)),
    featureNames,
    sampleShape: options.sampleShape?.slice(),
    whiten: options.whiten ?? false,
    center,
    standardize: scale === true,
    ddof,
    precision,
    missing: unlessError(options.missing),
  };
  if (options.nComponents !== 'mle') return parameters;
  const { variances, nullComponents } = parameters;
  return truncated(parameters, minkaDimension(variances, nullComponents.length, known(count, 'nSamples')));
}

export function truncated<P extends Parameters>(parameters: P, count: number): P {
  const { components, variances, nullComponents, residualVariance } = parameters;
  const kept = rowRange(components, 0, count);
  const dropped = variances?.map((value, i) => (i < count || nullComponents.includes(i) ? 0 : value)) ?? [];
  return {
    ...parameters,
    // A copy, so that the larger model can be collected.
    components: { ...kept, data: kept.data.slice() },
    variances: variances?.slice(0, count),
    columnVariances: parameters.columnVariances ?? impliedColumnVariances(parameters),
    nullComponents: nullComponents.filter((i) => i < count),
    residualVariance: residualVariance === undefined ? undefined : residualVariance + sum(dropped),
  };
}

/** Each component's standard deviation, with 0 for a null one. */
export function deviationsOf({ variances, nullComponents }: Projection): Float64Array {
  return rootsUnlessNull(known(variances, 'explainedVariance'), nullComponents);
}

export function rootsUnlessNull(variances: Float64Array, nullComponents: readonly number[]): Float64Array {
  const deviations = variances.map(Math.sqrt);
  for (const i of nullComponents) deviations[i] = 0;
  return deviations;
}

export function noiseVarianceOf({ components, maxComponents, residualVariance }: Parameters): number {
  const discarded = maxComponents - components.rows;
  return discarded > 0 ? known(residualVariance, 'totalVariance') / discarded : 0;
}

export function columnVariancesOf(model: Parameters): Float64Array {
  const ones = model.standardize ? model.mean.map(() => 1) : undefined;
  return known(model.columnVariances ?? impliedColumnVariances(model) ?? ones, 'columnVariance');
}

/** Components that leave nothing tell each column's variance. */
function impliedColumnVariances({ components, variances, residualVariance }: Parameters) {
  if (residualVariance !== 0) return undefined;
  return columnSpreads({ components, variances })?.().map((spread) => spread ** 2);
}

/** Each column's standard deviation as far as the model knows it. What it left out is spread evenly. */
export function columnSpreads({
  components,
  variances,
  scale,
  residualVariance = 0,
}: Pick<Parameters, 'components' | 'variances' | 'scale' | 'residualVariance'>):
  (() => Float64Array) | undefined {
  if (!variances) return undefined;
  return lazy(() => {
    const squares = new Float64Array(components.columns).fill(residualVariance / components.columns);
    variances.forEach((variance, i) => {
      const row = rowOf(components, i);
      for (let j = 0; j < row.length; j++) squares[j] += variance * row[j] * row[j];
    });
    return squares.map((square, j) => Math.sqrt(square) * (scale?.[j] ?? 1));
  });
}

export function known<T>(value: T | undefined, name: string): T {
  if (value !== undefined) return value;
  throw new PCAError(
    'INVALID_MODEL',
    `This needs ${name}, which the model was made without. Pass it when making the model, or fit again.`,
  );
}
