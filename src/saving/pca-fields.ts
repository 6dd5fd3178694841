import type { Rotation } from '../affine/model-stages.js';
import * as rule from '../data/options.js';
import { multiply } from '../dense/multiply.js';
import { length } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import type { Parameters } from '../fit/parameters.js';
import { requireOrthonormal } from './basis.js';
import { type Fields, listIn, optionalVector } from './fields.js';
import { type Description, description } from './format.js';
import { readInfo, wholeNumber } from './shared-fields.js';
import { loadProjection, loadRotation } from './transform-fields.js';

export function describePca(model: Parameters): Description {
  const { components } = model;
  return description('PCA', {
    nComponents: components.rows,
    nFeatures: components.columns,
    nSamples: model.nSamples,
    maxComponents: model.maxComponents,
    featureNames: model.featureNames,
    sampleShape: model.sampleShape,
    center: model.center,
    standardize: model.standardize,
    whiten: model.whiten,
    ddof: model.ddof,
    precision: model.precision,
    missing: model.missing,
    estimatedComponents: model.estimatedComponents,
    info: model.info,
    totalVariance: model.totalVariance,
    residualVariance: model.residualVariance,
    nNullComponents: model.nullComponents.length,
    nullComponents: model.nullComponents,
    explainedVariance: model.variances,
    columnVariance: model.columnVariances,
    mean: model.mean,
    observedMean: model.observedMean,
    scale: model.scale ?? false,
    components,
  });
}

export function loadPca(fields: Fields): Parameters {
  const projection = loadProjection(fields);
  const { rows: k, columns: d } = requireOrthonormal(fields, 'components', projection.components);
  const standardize = fields.value<boolean>('standardize', rule.boolean);
  const ddof = fields.value<number>('ddof', rule.nonNegative);
  const info = readInfo(fields);
  // Only a model that was given by hand may lack its variances.
  const isFitted = info.solver !== 'none';
  if (isFitted) listIn(fields, 'explainedVariance');
  if (standardize) listIn(fields, 'scale');
  const variance = (name: string) =>
    isFitted || fields.has(name) ? fields.value<number>(name, rule.nonNegative) : undefined;
  const missing = fields.optional<Parameters['missing']>('missing', rule.oneOf('drop', 'mean', 'estimate'));
  return {
    missing,
    observedMean: missing === 'mean' ? fields.vector('observedMean', d) : undefined,
    estimatedComponents:
      missing === 'estimate' ? fields.value('estimatedComponents', wholeNumber(k, d - 1)) : undefined,
    totalVariance: variance('totalVariance'),
    residualVariance: variance('residualVariance'),
    columnVariances: optionalVector(fields, 'columnVariance', d, rule.nonNegative),
    nSamples: fields.optional(
      'nSamples',
      rule.number(`a number above ddof (${ddof})`, (n) => n > ddof),
    ),
    maxComponents: fields.value('maxComponents', wholeNumber(k, d)),
    center: fields.value('center', rule.boolean),
    standardize,
    ddof,
    precision: fields.value('precision', rule.oneOf('auto', 'float32', 'float64')),
    info,
    ...projection,
  };
}

export function describeRotatedPca(model: Parameters & Rotation): Description {
  const { rotation, scoreRotation } = model;
  return { ...describePca(model), version: 4, type: 'RotatedPCA', rotation, scoreRotation };
}

/** Saving a matrix in float32 changes it by less than this share. */
const SAVED_ROUNDING = 1e-6;

export function loadRotatedPca(fields: Fields): Parameters & Rotation {
  fields.value('whiten', { expected: 'true', accepts: (value) => value === true });
  const pca = loadPca(fields);
  const { rotation, scoreRotation } = loadRotation(fields, pca);
  const defect = finish(multiply(rotation, scoreRotation, { transposeA: true }));
  for (let i = 0; i < defect.rows; i++) defect.data[i * (defect.rows + 1)] -= 1;
  if (length(defect.data) <= SAVED_ROUNDING * length(rotation.data) * length(scoreRotation.data))
    return { ...pca, rotation, scoreRotation };
  throw fields.error('scoreRotation must be the transposed inverse of rotation, but is not.');
}
