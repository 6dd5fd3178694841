// Reads what ml-pca 4 saves.
import * as rule from '../data/options.js';
import { rowOf, transpose, zeros } from '../dense/matrix.js';
import { sum } from '../dense/vector.js';
import { HOST_INFO } from '../engine/profile.js';
import type { Parameters } from '../fit/parameters.js';
import { Fields } from './fields.js';
import { readBasis, wholeNumber } from './shared-fields.js';

/** ml-pca's covariance method leaves this much of the first variance, of either sign, in a null direction. */
const NULL_RATIO = 1e-15;

export function isMlPca(fields: Fields): boolean {
  return !fields.has('format') && fields.has('name');
}

export function fromMlPca(fields: Fields): Parameters {
  fields.value('name', rule.oneOf('PCA'));
  const eigenvalues = fields.vector('S');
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
    fields.optionalVector('excludedFeatures', excludedCount, wholeNumber(0, axes.columns)) ?? [];
  for (const index of excluded) kept.splice(index, 1);

  const components = zeros(axes.rows, d);
  const scale = new Float64Array(d).fill(1);
  const deviations = standardize ? fields.vector('stdevs', axes.columns, rule.positive) : undefined;
  kept.forEach((column, j) => {
    if (deviations) scale[column] = deviations[j];
    for (let i = 0; i < axes.rows; i++) components.data[i * d + column] = rowOf(axes, i)[j];
  });

  const variances = eigenvalues.map((value) => Math.max(0, value));
  const nullComponents = [...variances.keys()].filter((i) => variances[i] <= NULL_RATIO * variances[0]);
  // Only NIPALS stops short of the rank. It saves sums of squares, and not the count that would make them variances.
  const isWhole = axes.rows === axes.columns || nullComponents.length > 0 || !center;
  return {
    components,
    mean: center ? fields.vector('means', d) : new Float64Array(d),
    scale: standardize ? scale : undefined,
    ...(isWhole && { variances, totalVariance: sum(variances), residualVariance: 0 }),
    nullComponents,
    maxComponents: isWhole ? axes.rows : d,
    whiten: false,
    center,
    standardize,
    ddof: 1,
    precision: 'auto',
    info: { ...HOST_INFO, solver: 'none', iterations: 0 },
  };
}

/** `U` has one axis in each column. It is an ml-matrix object until it has been through `JSON.stringify`. */
function readAxes(fields: Fields, count: number) {
  const u = fields.value<{ toJSON?(): unknown }>('U', {
    expected: 'a matrix',
    accepts: (value) => typeof value === 'object' && value !== null,
  });
  const axes = transpose(new Fields({ U: u.toJSON?.() ?? u }).matrix('U', undefined, count));
  return readBasis(new Fields({ Uᵀ: Array.from({ length: count }, (_, i) => rowOf(axes, i)) }), 'Uᵀ');
}
