// Reads what ml-pca 4 saves.
import * as rule from '../data/options.js';
import { type Matrix, rowOf, transpose, zeros } from '../dense/matrix.js';
import { sum, vectorOf } from '../dense/vector.js';
import { HOST_INFO } from '../engine/profile.js';
import type { Parameters } from '../fit/parameters.js';
import { magnitudesAlong } from '../sources/source.js';
import { readAnyMatrix, requireOrthonormal } from './basis.js';
import { Fields, listIn, optionalVector } from './fields.js';
import { wholeNumber } from './shared-fields.js';

/** ml-pca's covariance method leaves this much of the first variance, of either sign, in a null direction. */
const NULL_RATIO = 1e-15;

export function isMlPca(fields: Fields): boolean {
  return !fields.has('format') && fields.has('name');
}

export function fromMlPca(fields: Fields): Parameters {
  fields.value('name', rule.oneOf('PCA'));
  const eigenvalues = fields.vector('S', listIn(fields, 'S').length);
  const axes = readAxes(fields, eigenvalues.length);
  // A model made from a covariance matrix claims to centre, but has no means. Without them ml-pca never scales.
  const isNull = { expected: 'null', accepts: (value: unknown) => value === null };
  const center =
    fields.value<boolean>('center', rule.boolean) &&
    !!fields.value('means', rule.either(rule.vector, isNull));
  const standardize = center && fields.value<boolean>('scale', rule.boolean);

  // Each excluded index counts the columns that are left after the earlier exclusions.
  const excludedCount = fields.optional<unknown[]>('excludedFeatures', rule.vector)?.length ?? 0;
  const d = axes.columns + excludedCount;
  const kept = Array.from({ length: d }, (_, j) => j);
  const excluded =
    optionalVector(fields, 'excludedFeatures', excludedCount, wholeNumber(0, axes.columns)) ?? [];
  for (const index of excluded) kept.splice(index, 1);

  const components = zeros(axes.rows, d);
  const scale = new Float64Array(d).fill(1);
  const deviations = standardize ? fields.vector('stdevs', axes.columns, rule.positive) : undefined;
  kept.forEach((column, j) => {
    if (deviations) scale[column] = deviations[j];
    for (let i = 0; i < axes.rows; i++) components.data[i * d + column] = rowOf(axes, i)[j];
  });

  const mean = center ? fields.vector('means', d) : new Float64Array(d);
  const variances = eigenvalues.map((value) => Math.max(0, value));
  // With fewer axes than columns, it is the SVD of wide data, or NIPALS. That saves sums of squares, and not the count
  // of rows that would make them variances.
  const isWide = center && axes.rows < axes.columns;
  const scaledMean = vectorOf(axes.columns, (j) => mean[kept[j]] / scale[kept[j]]);
  const isWhole = !isWide || hasAxisOfCentering(axes, variances, scaledMean);
  const isNullAxis = (i: number) =>
    variances[i] <= NULL_RATIO * variances[0] || (isWide && i === axes.rows - 1);
  return {
    components,
    mean,
    scale: standardize ? scale : undefined,
    ...(isWhole && { variances, totalVariance: sum(variances), residualVariance: 0 }),
    nullComponents: isWhole ? [...variances.keys()].filter(isNullAxis) : [],
    maxComponents: isWhole ? axes.rows : d,
    whiten: false,
    center,
    standardize,
    ddof: 1,
    precision: 'auto',
    info: { ...HOST_INFO, solver: 'none', iterations: 0 },
  };
}

/**
 * Whether these can be all n axes of n centred rows, one of which holds nothing but rounding. If the mean errs by δ, the
 * rows sum to −nδ, and their SVD has Σ (δ·axisᵢ)² / varianceᵢ = (n − 1) / n. So with an upper bound in place of each
 * δ·axisᵢ the sum reaches 1. The axes of NIPALS have real variance, and fall far short of that.
 */
function hasAxisOfCentering(axes: Matrix, variances: Float64Array, mean: Float64Array): boolean {
  const sumError = axes.rows * Number.EPSILON;
  const svdError = axes.columns * Math.sqrt(variances[0]);
  const errors = magnitudesAlong(axes, mean.map(Math.abs)).map((size) => sumError * (size + svdError));
  return variances.includes(0) || sum(errors.map((error, i) => error ** 2 / variances[i])) >= 1;
}

/** `U` has one axis in each column. It is an ml-matrix object until it has been through `JSON.stringify`. */
function readAxes(fields: Fields, count: number) {
  const u = fields.value<{ toJSON?(): unknown }>('U', {
    expected: 'a matrix',
    accepts: (value) => typeof value === 'object' && value !== null,
  });
  const axes = transpose(readAnyMatrix(new Fields({ U: u.toJSON?.() ?? u }), 'U'));
  if (axes.rows !== count)
    throw fields.error(`U must have ${count} columns, as S has, but has ${axes.rows}.`);
  return requireOrthonormal(fields, 'the transpose of U', axes);
}
