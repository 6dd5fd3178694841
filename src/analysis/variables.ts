// How each column relates to the components, in FactoMineR's terms.
import type { PCA } from '../models/pca.js';
import { columnNames, requirePca } from './checks.js';

/** One column. Each list has a number for each component. */
export interface Variable {
  readonly name: string;
  /** The column's entries in `pca.loadings`. */
  readonly loading: number[];
  /** Its correlation with the scores. A constant column has 0. */
  readonly correlation: number[];
  /** The share of its variance that the component holds: the squared correlation. */
  readonly cos2: number[];
  /** Its part of the component, as a percentage. */
  readonly contribution: number[];
}

/** One record for each column of the data. */
export function describeVariables(pca: PCA): Variable[] {
  requirePca(pca);
  const { components, loadings, columnVariance } = pca;
  return columnNames(pca).map((name, j) => {
    const loading = loadings.map((row) => row[j]);
    const deviation = Math.sqrt(columnVariance[j]);
    // Rounding can carry a perfect correlation just past 1.
    const correlation = loading.map((value) => deviation && Math.max(-1, Math.min(1, value / deviation)));
    return {
      name,
      loading,
      correlation,
      cos2: correlation.map((value) => value ** 2),
      contribution: components.map((row) => 100 * row[j] ** 2),
    };
  });
}
