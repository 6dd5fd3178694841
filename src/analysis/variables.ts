// How each column relates to the components, in FactoMineR's terms.
import { sum } from '../dense/vector.js';
import { requireTransform } from '../models/chain.js';
import type { PCA } from '../models/pca.js';
import type { RotatedPCA } from '../models/rotated-pca.js';
import { columnNames, requirePca } from './checks.js';

/** One column. Each list has a number for each component. */
export interface Variable {
  readonly name: string;
  /** The column's entries in `pca.loadings`. */
  readonly loading: number[];
  /** Its correlation with the scores. A constant column has 0. With `center: false`, it is taken about zero, not the means. */
  readonly correlation: number[];
  /** The share of its variance that the component holds: the squared correlation. */
  readonly cos2: number[];
  /** Its part of the component, as a percentage. */
  readonly contribution: number[];
}

/** One record for each column of the data. */
export function describeVariables(model: PCA | RotatedPCA): Variable[] {
  requireTransform(model, 'The model');
  const isRotated = 'correlation' in model;
  if (!isRotated) requirePca(model);
  const { loadings, columnVariance } = model;
  return columnNames(model).map((name, j) => {
    const loading = loadings.map((row) => row[j]);
    // Where scores correlate, each also shares in the loadings of the others.
    const covariances = isRotated
      ? model.correlation.map((row) => sum(row.map((value, i) => value * loading[i])))
      : loading;
    const correlation = covariances.map((value) => correlationOf(value, columnVariance[j]));
    const shares = isRotated
      ? loading.map((value, i) => value ** 2 / model.explainedVariance[i])
      : model.components.map((row) => row[j] ** 2);
    return {
      name,
      loading,
      correlation,
      cos2: correlation.map((value) => value ** 2),
      contribution: shares.map((share) => 100 * share),
    };
  });
}

/** From a column's covariance with a standardized score. Rounding could carry it just past 1. */
function correlationOf(covariance: number, variance: number): number {
  return variance > 0 ? Math.max(-1, Math.min(1, covariance / Math.sqrt(variance))) : 0;
}
