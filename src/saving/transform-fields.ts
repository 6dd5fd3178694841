// The transforms' fields. Each `load…` reads only what transforming needs; pca-fields.ts has the rest of a PCA.
import type { Coordinates } from '../affine/coordinates.js';
import type { Motion, Rotation, Whitening } from '../affine/model-stages.js';
import type { Features } from '../data/features.js';
import * as rule from '../data/options.js';
import { toArray } from '../dense/vector.js';
import type { ColumnStatistics } from '../fit/columns.js';
import type { Projection } from '../fit/parameters.js';
import type { Fields } from './fields.js';
import { type Description, description } from './format.js';
import { readScale, readWidth, wholeNumber } from './shared-fields.js';

export function loadProjection(fields: Fields): Projection {
  const d = readWidth(fields);
  const k = fields.value<number>('nComponents', wholeNumber(1, d));
  const whiten = fields.value<boolean>('whiten', rule.boolean);
  const nullCount = fields.value<number>('nNullComponents', wholeNumber(0, k));
  return {
    mean: fields.vector('mean', d),
    components: fields.matrix('components', k, d),
    scale: readScale(fields, d),
    variances:
      whiten || fields.has('explainedVariance')
        ? fields.vector('explainedVariance', k, rule.nonNegative)
        : undefined,
    nullComponents: toArray(fields.vector('nullComponents', nullCount, wholeNumber(0, k - 1))),
    whiten,
    ...fields.features(d),
  };
}

export function loadRotation(fields: Fields, projection = loadProjection(fields)): Rotation {
  const k = projection.components.rows;
  return {
    ...projection,
    rotation: fields.matrix('rotation', k, k),
    scoreRotation: fields.matrix('scoreRotation', k, k),
  };
}

export function describeStandardizer({
  mean,
  scale,
  nSamples,
  featureNames,
  sampleShape,
  missing,
  info,
}: ColumnStatistics): Description {
  return description('Standardizer', {
    nFeatures: mean.length,
    nSamples,
    featureNames,
    sampleShape,
    missing,
    info,
    mean,
    scale,
  });
}

export function loadStandardizer(fields: Fields): Omit<ColumnStatistics, 'nSamples' | 'info'> {
  const d = readWidth(fields);
  return {
    mean: fields.vector('mean', d),
    scale: fields.vector('scale', d, rule.positive),
    ...fields.features(d),
  };
}

export function describeWhitener(model: Whitening): Description {
  const { method, epsilon, components, nSamples, featureNames, sampleShape, info, mean } = model;
  return description('Whitener', {
    method,
    epsilon,
    rank: components.rows,
    nFeatures: components.columns,
    nSamples,
    featureNames,
    sampleShape,
    missing: model.missing,
    info,
    explainedVariance: model.variances,
    mean,
    scale: model.scale ?? false,
    components,
  });
}

export function loadWhitener(fields: Fields): Omit<Whitening, 'nSamples' | 'info'> {
  const method = fields.value<'pca' | 'zca'>('method', rule.oneOf('pca', 'zca'));
  const d = readWidth(fields);
  const rank = fields.value<number>('rank', wholeNumber(method === 'pca' ? 1 : 0, d));
  return {
    method,
    epsilon: fields.value('epsilon', rule.nonNegative),
    mean: fields.vector('mean', d),
    scale: readScale(fields, d),
    components: fields.matrix('components', rank, d),
    variances: fields.vector('explainedVariance', rank, rule.positive),
    ...fields.features(d),
  };
}

export const nonZero = rule.number('a number other than 0', (value) => value !== 0);

export function describeAffineMap({
  shift,
  scale,
  basis,
  featureNames,
  sampleShape,
}: Coordinates & Features): Description {
  return description('AffineMap', {
    nFeatures: shift.length,
    nOutputs: basis?.rows ?? shift.length,
    hasBasis: basis !== undefined,
    featureNames,
    sampleShape,
    shift,
    scale: scale ?? shift.map(() => 1),
    basis,
  });
}

export function loadAffineMap(fields: Fields): Coordinates & Features {
  const d = readWidth(fields);
  const k = fields.value<number>('nOutputs', wholeNumber(1, d));
  return {
    shift: fields.vector('shift', d),
    scale: fields.vector('scale', d, nonZero),
    basis: fields.value('hasBasis', rule.boolean) ? fields.matrix('basis', k, d) : undefined,
    ...fields.features(d),
  };
}

export function describeAlignment({
  featureNames,
  scale,
  rmsd,
  spread,
  movingCenter,
  targetCenter,
  rotation,
}: Motion): Description {
  return description('Alignment', {
    nFeatures: rotation.rows,
    featureNames,
    scale,
    rmsd,
    spread,
    movingCenter,
    targetCenter,
    rotation,
  });
}

export function loadAlignment(fields: Fields): Omit<Motion, 'spread' | 'rmsd'> {
  const d = readWidth(fields);
  return {
    movingCenter: fields.vector('movingCenter', d),
    targetCenter: fields.vector('targetCenter', d),
    rotation: fields.matrix('rotation', d, d),
    scale: fields.value('scale', rule.nonNegative),
    featureNames: fields.features(d).featureNames,
  };
}

export function describeChain(steps: Description[]): Description {
  const version = steps.reduce((highest, step) => Math.max(highest, step.version), 1);
  return description('Chain', { nSteps: steps.length, steps }, version);
}

/** A chain's steps, each of which takes as many values as the one before it gives. */
export function loadSteps<Step extends { nFeatures: number; nOutputs: number }>(
  fields: Fields,
  load: (saved: unknown, index: number) => Step,
): Step[] {
  const count = fields.value<number>('nSteps', rule.positiveInteger);
  const steps = fields.rows('steps', count).map(load);
  if (steps.some((step, i) => i > 0 && step.nFeatures !== steps[i - 1].nOutputs))
    throw fields.error('The steps do not fit together.');
  return steps;
}
