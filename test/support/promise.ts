// The accuracy promise as a measurement. The benchmark uses it too, so it imports nothing from Vitest.
import { dot } from './planted.js';

export interface Truth {
  /** Largest first. Those left out are 0. */
  variances: number[];
  components: number[][];
}

/** The table in docs/accuracy.md. The floor of float64 is what the independent SVD itself can resolve. */
const PROMISE = {
  auto: { relative: 1e-4, floor: 1e-12 },
  float32: { relative: 1e-4, floor: 1e-9 },
  float64: { relative: 1e-9, floor: 1e-20 },
};

// Frozen rows are slow to read, and a whole spectrum takes billions of steps.
const typed = (rows: number[][]) => rows.map((row) => Float64Array.from(row));

/** Each error as a multiple of what the accuracy promise allows. */
export function promiseRatios(model, truth: Truth, precision = 'auto') {
  const { relative, floor } = PROMISE[precision];
  const all = Array.from({ length: model.nFeatures }, (_, i) => truth.variances[i] ?? 0);
  const over = (error: number, allowed: number) => (error === 0 ? 0 : error / allowed);
  const ratios = { variance: 0, angle: 0, orthogonality: 0 };
  const [components, axes] = [typed(model.components), typed(truth.components)];
  components.forEach((component, i) => {
    const error = Math.abs(model.explainedVariance[i] - all[i]);
    ratios.variance = Math.max(ratios.variance, over(error, relative * all[i] + floor * all[0]));
    for (let j = 0; j <= i; j++) {
      const overlap = dot(component, components[j]) - (i === j ? 1 : 0);
      ratios.orthogonality = Math.max(ratios.orthogonality, Math.abs(overlap) / 1e-5);
    }

    // Stricter than the promise where variances tie: the component must lie in the span of those it ties with.
    const allowed = 1e-3 * all[i] + floor * all[0];
    const isTied = (j: number) => Math.abs(all[j] - all[i]) <= 2 * allowed;
    const gap = all.reduce(
      (least, value, j) => (isTied(j) ? least : Math.min(least, Math.abs(value - all[i]))),
      Infinity,
    );
    if (gap === Infinity) return;
    const rest = component.slice();
    let squares = 0;
    axes.forEach((axis, j) => {
      const part = dot(rest, axis);
      for (let c = 0; c < rest.length; c++) rest[c] -= part * axis[c];
      if (!isTied(j)) squares += part ** 2;
    });
    if (truth.components.length < all.length && !isTied(all.length - 1)) squares += dot(rest, rest);
    // A tied or null component is promised only to be orthogonal to the rest. The reference resolves 1e-13.
    const isFree = all[i] <= floor * all[0] || all.some((_, j) => j !== i && isTied(j));
    ratios.angle = Math.max(
      ratios.angle,
      Math.sqrt(squares) / Math.max(allowed / gap, isFree ? 1e-5 : 1e-13),
    );
  });
  return ratios;
}
