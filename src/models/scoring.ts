// How well each row fits a PCA model. Every score is the squared length of an affine image of the row.
import { FLOAT32_ANGLE } from '../accuracy/promise.js';
import { coordinateStage, stretchingStage } from '../affine/coordinates.js';
import { reciprocals, type Stage } from '../affine/stage.js';
import { type Matrix, rowOf, scaled } from '../dense/matrix.js';
import { gram } from '../dense/multiply.js';
import { sum } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { PCAError } from '../errors.js';
import { columnSpreads, deviationsOf, noiseVarianceOf, type Parameters } from '../fit/parameters.js';
import { MAX_DENSE_SIDE, requireAtMost } from '../limits.js';

/** Scores of unit variance. */
export function whitenedStage(model: Parameters): Stage {
  const { mean: shift, scale, components: basis } = model;
  return whitening(model, coordinateStage({ shift, scale, basis, units: deviationsOf(model) }, 'forward'));
}

/** Scores of unit variance, turned back to the columns' own axes. */
export function zcaStage(model: Parameters): Stage {
  return whitening(model, stretchingStage(model, reciprocals(deviationsOf(model)), 0));
}

/** Marks a stage as one that whitens, so that tensors get more digits where float32 would lose a small component. */
function whitening(model: Parameters, stage: Stage): Stage {
  return { ...stage, spread: columnSpreads(model), whitens: true };
}

/** What the components leave of the row. */
export function residualStage(model: Parameters): Stage {
  return stretchingStage(model, new Float64Array(model.components.rows), 1);
}

/** Maps the model's Gaussian to the standard one. */
export function mahalanobisStage(model: Parameters): Stage {
  if (model.components.rows === model.mean.length) return whitenedStage(model);
  const outside = 1 / Math.sqrt(noiseVarianceOf(model));
  return whitening(model, stretchingStage(model, reciprocals(deviationsOf(model)), outside));
}

/** Whether no score rests on a variance so small that float32's rounding of a row would show in it. */
export function suitsFloat32({
  variances,
  totalVariance = Infinity,
  residualVariance = 0,
}: Parameters): boolean {
  return Math.min(variances?.at(-1) ?? 0, residualVariance) > 1e-4 * totalVariance;
}

/** Components that err by an angle leave its square outside, even of data that has no variance there. */
function resolvedNoise(model: Parameters): number {
  const { info, residualVariance = 0, totalVariance = 0 } = model;
  const angle = info.precision === 'float32' && info.solver === 'qr' ? FLOAT32_ANGLE : 1e-12;
  const noise = noiseVarianceOf(model);
  return residualVariance > angle ** 2 * totalVariance ? noise : 0;
}

/** The logarithm of the model's density at its mean, in the data's own units. */
export function peakLogDensity(model: Parameters): number {
  const { rows: k, columns: d } = model.components;
  const logNoise = k < d ? ((d - k) / 2) * Math.log(resolvedNoise(model)) : 0;
  const logVolume = sum(deviationsOf(model).map(Math.log)) + logNoise + sum(model.scale?.map(Math.log) ?? []);
  if (Number.isFinite(logVolume)) return -logVolume - (d / 2) * Math.log(2 * Math.PI);
  throw new PCAError(
    'SINGULAR',
    "The model's covariance is singular, so it has no density: the data has no variance in some direction. " +
      'Keep fewer components than the rank of the data.',
  );
}

/** The covariance under probabilistic PCA (Tipping and Bishop), in the data's own units. */
export function modelCovariance(model: Parameters): Matrix {
  const { components, scale } = model;
  requireAtMost(
    components.columns,
    MAX_DENSE_SIDE,
    'The side of the covariance matrix',
    'Use loadings instead.',
  );
  const noise = noiseVarianceOf(model);
  const excess = deviationsOf(model).map((deviation) => Math.sqrt(Math.max(0, deviation ** 2 - noise)));
  const covariance = finish(gram(scaled(components, excess, scale), 'columns'));
  for (let j = 0; j < covariance.rows; j++) rowOf(covariance, j)[j] += noise * (scale?.[j] ?? 1) ** 2;
  return covariance;
}
