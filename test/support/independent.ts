import { Matrix, SVD } from 'ml-matrix';
import type { Truth } from './promise.js';

/** PCA by ml-matrix's SVD in float64. */
export function independentPca(rows: number[][], { center = true, ddof = 1 } = {}): Truth {
  const x = new Matrix(rows);
  // Twice, so that the rounding of a large mean does not stay in the data.
  if (center) x.center('column').center('column');
  const size = Math.max(x.max(), -x.min()) || 1;
  x.div(size);
  // ml-matrix never returns on some matrices of low rank. A ridge far below their rounding prevents that.
  const ridge = Matrix.eye(Math.min(x.rows, x.columns)).mul(1e-40);
  const padded =
    x.rows >= x.columns
      ? [...x.to2DArray(), ...ridge.to2DArray()]
      : x.to2DArray().map((row, i) => [...row, ...ridge.getRow(i)]);
  const svd = new SVD(padded, { autoTranspose: true, computeLeftSingularVectors: false });
  return {
    variances: svd.diagonal.map((value) => (value < 1e-30 ? 0 : value * size) ** 2 / (rows.length - ddof)),
    components: svd.rightSingularVectors
      .transpose()
      .to2DArray()
      .map((axis) => axis.slice(0, x.columns)),
  };
}
