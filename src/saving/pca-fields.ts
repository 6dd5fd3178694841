import * as rule from '../data/options.js';
import type { Parameters } from '../fit/parameters.js';
import { requireOrthonormal } from './basis.js';
import type { Fields } from './fields.js';
import { type Description, description } from './format.js';
import { readInfo, wholeNumber } from './shared-fields.js';
import { loadProjection } from './transform-fields.js';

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
  if (isFitted) fields.list('explainedVariance');
  if (standardize) fields.list('scale');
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
