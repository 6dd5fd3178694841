import type { Parameters } from '../fit/parameters.js';
import type { Layout } from './transform.js';

/** What a model that gives one score for each component takes and gives. */
export function layoutOf({ components, featureNames, sampleShape, missing, info }: Parameters): Layout {
  return {
    nFeatures: components.columns,
    nOutputs: components.rows,
    featureNames,
    sampleShape,
    missing,
    isFloat32: info.precision === 'float32',
  };
}
