import * as rule from '../data/options.js';
import { toRows } from '../dense/matrix.js';
import { toArray } from '../dense/vector.js';
import type { Parameters } from '../fit/parameters.js';
import { type Fields, requireSaveable, type SavedModel, savedModel } from './format.js';
import { readBasis, readInfo, readScale, wholeNumber } from './shared-fields.js';

export function savePca(model: Parameters): SavedModel {
  const { components, mean, scale, variances } = model;
  requireSaveable((components.rows + 2) * (components.columns + 1));
  return savedModel('PCA', {
    nComponents: components.rows,
    nFeatures: components.columns,
    nSamples: model.nSamples,
    maxComponents: model.maxComponents,
    featureNames: model.featureNames?.slice(),
    center: model.center,
    standardize: model.standardize,
    whiten: model.whiten,
    ddof: model.ddof,
    precision: model.precision,
    info: { ...model.info },
    totalVariance: model.totalVariance,
    residualVariance: model.residualVariance,
    nNullComponents: model.nullComponents.length,
    nullComponents: [...model.nullComponents],
    explainedVariance: variances && toArray(variances),
    mean: toArray(mean),
    scale: scale ? toArray(scale) : false,
    components: toRows(components),
  });
}

export function loadPca(fields: Fields): Parameters {
  const d = fields.value<number>('nFeatures', rule.positiveInteger);
  const k = fields.value<number>('nComponents', wholeNumber(1, d));
  const whiten = fields.value<boolean>('whiten', rule.boolean);
  const standardize = fields.value<boolean>('standardize', rule.boolean);
  const ddof = fields.value<number>('ddof', rule.nonNegative);
  const info = readInfo(fields);
  // Only a model that was given by hand may lack its variances.
  const isFitted = info.solver !== 'none';
  const variance = (name: string) =>
    isFitted || fields.has(name) ? fields.value<number>(name, rule.nonNegative) : undefined;
  const nullCount = fields.value<number>('nNullComponents', wholeNumber(0, k));
  return {
    mean: fields.vector('mean', d),
    components: readBasis(fields, 'components', k, d),
    scale: standardize ? fields.vector('scale', d, rule.positive) : readScale(fields, d),
    variances:
      isFitted || whiten || fields.has('explainedVariance')
        ? fields.vector('explainedVariance', k, rule.nonNegative)
        : undefined,
    nullComponents: toArray(fields.vector('nullComponents', nullCount, wholeNumber(0, k - 1))),
    totalVariance: variance('totalVariance'),
    residualVariance: variance('residualVariance'),
    nSamples: fields.optional(
      'nSamples',
      rule.number(`a number above ddof (${ddof})`, (n) => n > ddof),
    ),
    maxComponents: fields.value('maxComponents', wholeNumber(k, d)),
    featureNames: fields.featureNames(d),
    whiten,
    center: fields.value('center', rule.boolean),
    standardize,
    ddof,
    precision: fields.value('precision', rule.oneOf('auto', 'float32', 'float64')),
    info,
  };
}
