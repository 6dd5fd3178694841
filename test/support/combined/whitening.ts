// The promise about whitened scores, as a measurement.
import type { PCA } from 'tfjs-pca';
import { over, typedDot } from '../promise.js';
import { type InputKind, type Sample, scoreColumns } from './inputs.js';
import type { Reference } from './reference.js';

/** A null direction's true spread may be this many times the rounding of the input along it. */
const NULL_MARGIN = 8;

/** The smallest spread that float64 can whiten, relative to that of all the data, as docs/accuracy.md gives it. */
const RESOLVED_SPREAD = 3e-13;

/** How far the scores are from identity covariance, and whether directions that score 0 are really null. */
export async function whiteningRatios(model: PCA, sample: Sample, kind: InputKind, reference: Reference) {
  const columns = await scoreColumns(model, sample, kind);
  const isNull = columns.map((column) => column.every((score) => score === 0));
  const rounding = isNull.includes(true) ? roundingVariances(sample, reference) : undefined;
  let nulls = 0;
  isNull.forEach((isZero, i) => {
    if (!isZero) return;
    const along = model.components[i].reduce((sum, entry, j) => sum + entry ** 2 * rounding![j], 0);
    const allowed = NULL_MARGIN * Math.sqrt(along) + RESOLVED_SPREAD * Math.sqrt(reference.totalVariance);
    nulls = Math.max(nulls, over(Math.sqrt(reference.variances[i]), allowed));
  });
  const live = columns.filter((_, i) => !isNull[i]);
  return { whitening: distanceFromIdentity(live, sample) / 1e-3, nulls };
}

const weightsOf = ({ shape, options }: Sample) => options.weights ?? new Float64Array(shape[0]).fill(1);

/** The largest error in the weighted covariance. It overwrites the columns. */
function distanceFromIdentity(columns: Float64Array[], sample: Sample) {
  const weights = weightsOf(sample);
  const count = weights.reduce((sum, weight) => sum + weight, 0);
  const roots = weights.map((weight) => Math.sqrt(weight / (count - 1)));
  let worst = 0;
  columns.forEach((column, a) => {
    const mean = sample.options.center === false ? 0 : typedDot(column, weights) / count;
    for (let i = 0; i < column.length; i++) column[i] = (column[i] - mean) * roots[i];
    for (let b = 0; b <= a; b++) worst = Math.max(worst, Math.abs(typedDot(column, columns[b]) - +(a === b)));
  });
  return worst;
}

/** The variance that rounding the input can give a direction through each scaled column. It grows with d / n. */
function roundingVariances(sample: Sample, { scale }: Reference) {
  const { data, shape } = sample;
  const [n, d] = shape;
  const weights = weightsOf(sample);
  const count = weights.reduce((sum, weight) => sum + weight, 0);
  const squares = new Float64Array(d);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < d; j++) squares[j] += weights[i] * data[i * d + j] ** 2;
  }
  const rounding = (data instanceof Float32Array ? 2 ** -23 : 2 ** -52) * (1 + Math.sqrt(d / n));
  return squares.map((sum, j) => (sum / count) * (rounding / scale[j]) ** 2);
}
