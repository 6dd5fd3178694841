import type { KernelPCA } from 'tfjs-pca';
import { over, typed, typedDot } from '../promise.js';
import type { centeredKernel } from './truth.js';

/** The table in docs/kernel-pca.md. */
const PROMISE = {
  auto: { relative: 1e-4, floor: 1e-12 },
  float32: { relative: 1e-4, floor: 1e-9 },
  float64: { relative: 1e-9, floor: 1e-12 },
};

/** The bounds on scores in docs/kernel-pca.md: by the fit's precision, and what a tensor adds. */
export const SCORE_ERROR = { float64: 1e-12, float32: 5e-5, tensor: 1e-5 };

/** What the independent eigenvalues may err by themselves, beside the largest. A value at the floor needs it. */
const TRUTH_ERROR = 2e-14;

/** Each error as a multiple of what is promised. A residual within its bound gives the promised angle. */
export function kernelRatios(model: KernelPCA, matrix: Float64Array[], truth: number[], precision = 'auto') {
  const { relative, floor } = PROMISE[precision];
  const least = (floor + TRUTH_ERROR) * truth[0];
  const turn = model.info.precision === 'float32' ? 2e-6 * truth[0] : 0;
  const vectors = typed(model.eigenvectors as number[][]);
  const ratios = { eigenvalue: 0, residual: 0, orthogonality: 0 };
  model.eigenvalues.forEach((value, i) => {
    const wanted = Math.max(0, truth[i]);
    ratios.eigenvalue = Math.max(
      ratios.eigenvalue,
      over(Math.abs(value - wanted), relative * wanted + least),
    );
    if (value === 0) return;
    const residual = Math.hypot(...matrix.map((row, j) => typedDot(row, vectors[i]) - value * vectors[i][j]));
    ratios.residual = Math.max(ratios.residual, over(residual, 1e-3 * wanted + least + turn));
    for (let j = 0; j <= i; j++) {
      const overlap = typedDot(vectors[i], vectors[j]) - +(i === j);
      ratios.orthogonality = Math.max(ratios.orthogonality, Math.abs(overlap) / 1e-5);
    }
  });
  return ratios;
}

/**
 * The worst error of some rows' scores, given their true centred kernel values, over its bound: `share` of the largest
 * kernel value, times the √(n / λ) that a component's weights can add up to.
 */
export function scoreRatio(
  model: KernelPCA,
  scores: number[][],
  { others, sizes }: ReturnType<typeof centeredKernel>,
  share: number,
) {
  const vectors = typed(model.eigenvectors as number[][]);
  const errors = others.flatMap((row, r) =>
    model.eigenvalues.map((value, i) =>
      value === 0
        ? over(Math.abs(scores[r][i]), 0)
        : Math.abs(scores[r][i] - typedDot(row, vectors[i]) / Math.sqrt(value)) /
          (share * sizes[r] * Math.sqrt(model.nSamples / value)),
    ),
  );
  return Math.max(...errors);
}
