// Fits a sample and measures the model against everything that is promised of it.
import * as tf from '@tensorflow/tfjs-core';
import { PCA, type PCAOptions } from 'tfjs-pca';
import { over, promiseRatios } from '../promise.js';
import { caseSignal, isRefusal, type Ratios } from '../tally.js';
import { type InputKind, inputOf, type Sample } from './inputs.js';
import type { Reference } from './reference.js';
import { whiteningRatios } from './whitening.js';

/** The model and its errors over their bounds, or nothing if explicit float32 refused. */
export async function fitAndJudge(
  sample: Sample,
  kind: InputKind,
  options: PCAOptions,
  reference: Reference,
  fit = PCA.fit,
) {
  const { nComponents = Math.min(...sample.shape), precision = 'auto', whiten } = options;
  const x = inputOf(sample, kind);
  let model: PCA | undefined;
  try {
    model = await fit(x, { ...sample.options, ...options, signal: caseSignal() });
    const ratios: Ratios = {
      ...promiseRatios(model, reference, precision),
      ...momentRatios(model, reference),
      count: countRatio(model.nComponents, nComponents as number, reference),
      ...(whiten && precision === 'auto' ? await whiteningRatios(model, sample, kind, reference) : {}),
    };
    return { model, ratios };
  } catch (error) {
    if (isRefusal(error, precision)) return undefined;
    throw error;
  } finally {
    model?.dispose();
    if (x instanceof tf.Tensor) x.dispose();
  }
}

/** The total variance is held to 1e-4 of itself, the mean to 1e-4 of the data's spread, and each divisor to 1e-4. */
function momentRatios(model: PCA, { mean, scale, totalVariance }: Reference) {
  const squares = model.mean.reduce((sum, value, j) => sum + ((value - mean[j]) / scale[j]) ** 2, 0);
  return {
    total: over(Math.abs(model.totalVariance - totalVariance), 1e-4 * totalVariance),
    mean: over(Math.sqrt(squares), 1e-4 * Math.sqrt(totalVariance)),
    scale: model.scale.reduce((worst, value, j) => Math.max(worst, Math.abs(value / scale[j] - 1)), 0) / 1e-4,
  };
}

/** A share must give the reference's count, unless the cumulative ratios that decide it nearly tie with the share. */
function countRatio(count: number, wanted: number, { variances, totalVariance }: Reference) {
  if (wanted >= 1) return count === wanted ? 0 : Infinity;
  if (totalVariance === 0) return 0;
  const held = (k: number) => variances.slice(0, k).reduce((sum, value) => sum + value, 0) / totalVariance;
  return Math.max(0, wanted - held(count), held(count - 1) - wanted) / (1e-4 * (1 - wanted) + 1e-13);
}
