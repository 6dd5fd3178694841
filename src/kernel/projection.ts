// What a model does to a new row: it places it, takes its entries with the training rows, and weighs those.
import { type Matrix, scaled, transpose } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { normalizingFactor } from '../dense/runs.js';
import { finish } from '../dense/work.js';
import { centerEachRow } from './centers.js';
import { kernelOn } from './choose-kernel.js';
import type { KernelModel } from './fit.js';
import type { Kernel, Placing } from './kernel.js';

export interface Projection {
  readonly placing: Placing;
  /** Without one, the weights apply to the coordinates themselves. */
  readonly kernel?: Kernel;
  /** One column for each component. */
  readonly weights: Matrix;
  /** Subtracted from the weighted sums. */
  readonly offsets: Float64Array;
  /** About how large the entries are that carry the first component. */
  readonly entrySize: number;
}

export function projectionOf(model: KernelModel): Projection {
  const { rows, center, eigenvalues, eigenvectors, offsets } = model;
  const weightsFor = (unit: number) => {
    const weights = scaled(
      eigenvectors,
      eigenvalues.map((value) => value && unit / Math.sqrt(value)),
    );
    // Weights that sum to 0 centre a row's entries. Saving in float32 has rounded that sum.
    return transpose(centerEachRow(weights));
  };
  if (!rows) {
    const gain = normalizingFactor(eigenvalues[0] || 1);
    return { placing: { center, gain }, weights: weightsFor(1 / gain), offsets, entrySize: 1 };
  }
  const kernel = finish(kernelOn(rows, model, center));
  const weights = weightsFor(kernel.unit);
  if (kernel.toEntries)
    return {
      placing: kernel,
      kernel,
      weights,
      offsets,
      entrySize: eigenvalues[0] / kernel.unit / rows.rows || 1,
    };
  // Entries that are inner products can be weighed beforehand.
  const { gain, normalizes, points } = kernel;
  const axes = finish(multiply(points.coordinates, weights, { transposeA: true }));
  return { placing: { center, gain, normalizes }, weights: axes, offsets, entrySize: 1 };
}
