// The accuracy promise as a measurement. The benchmark uses it too, so it imports nothing from Vitest.

export interface Truth<Row = number[]> {
  /** Largest first. Those left out are 0. */
  variances: number[];
  components: Row[];
}

/**
 * The table in docs/accuracy.md. The floor of float64 is what the independent SVD itself can resolve. `leastAngle` is
 * what float32 can hold of a direction.
 */
const PROMISE = {
  auto: { relative: 1e-4, floor: 1e-12, leastAngle: 2e-6 },
  float32: { relative: 1e-4, floor: 1e-9, leastAngle: 2e-6 },
  float64: { relative: 1e-9, floor: 1e-20, leastAngle: 0 },
};

/** An error as a multiple of its bound. No error meets even a bound of 0; a NaN stays a NaN, and so meets none. */
export const over = (error: number, allowed: number) => (error === 0 && allowed >= 0 ? 0 : error / allowed);

/** Frozen rows are slow to read, and a whole spectrum takes billions of steps. */
export const typed = (rows: (number[] | Float64Array)[]) =>
  rows.map((row) => (row instanceof Float64Array ? row : new Float64Array(row)));

/** An inner product for one array type, in four independent sums, since judging spends most of its time here. */
export function typedDot(a: Float64Array, b: Float64Array) {
  let [first, second, third, fourth, i] = [0, 0, 0, 0, 0];
  for (; i + 3 < a.length; i += 4) {
    first += a[i] * b[i];
    second += a[i + 1] * b[i + 1];
    third += a[i + 2] * b[i + 2];
    fourth += a[i + 3] * b[i + 3];
  }
  for (; i < a.length; i++) first += a[i] * b[i];
  return first + second + third + fourth;
}

/** Each error as a multiple of what the accuracy promise allows. A NaN in the model gives a NaN. */
export function promiseRatios(model, truth: Truth<number[] | Float64Array>, precision = 'auto') {
  const { relative, floor, leastAngle } = PROMISE[precision];
  const all = Array.from({ length: model.nFeatures }, (_, i) => truth.variances[i] ?? 0);
  // The variances left out are all 0, so one of them stands for the rest.
  const distinct = all.slice(0, truth.variances.length + 1);
  const ratios = { variance: 0, angle: 0, orthogonality: 0 };
  const [components, axes] = [typed(model.components), typed(truth.components)];
  components.forEach((component, i) => {
    const error = Math.abs(model.explainedVariance[i] - all[i]);
    ratios.variance = Math.max(ratios.variance, over(error, relative * all[i] + floor * all[0]));
    for (let j = 0; j <= i; j++) {
      const overlap = typedDot(component, components[j]) - (i === j ? 1 : 0);
      ratios.orthogonality = Math.max(ratios.orthogonality, Math.abs(overlap) / 1e-5);
    }

    // Stricter than the promise where variances tie: the component must lie in the span of those it ties with.
    const allowed = 1e-3 * all[i] + floor * all[0];
    const isTied = (j: number) => Math.abs(all[j] - all[i]) <= 2 * allowed;
    const gap = distinct.reduce(
      (least, value, j) => (isTied(j) ? least : Math.min(least, Math.abs(value - all[i]))),
      Infinity,
    );
    if (gap === Infinity) return;
    const [tied, others] = [axes.filter((_, j) => isTied(j)), axes.filter((_, j) => !isTied(j))];
    // Axes that the truth leaves out belong to one of the two sets. Where it has them all, the smaller set is quicker.
    const usesOthers = axes.length < all.length ? isTied(all.length - 1) : others.length < tied.length;
    const sine = usesOthers ? lengthWithin(component, others) : lengthOutside(component, tied);
    // A tied or null component is promised only to be orthogonal to the rest. The reference resolves 1e-13.
    const isFree = all[i] <= floor * all[0] || distinct.some((_, j) => j !== i && isTied(j));
    ratios.angle = Math.max(ratios.angle, sine / Math.max(leastAngle + allowed / gap, isFree ? 1e-5 : 1e-13));
  });
  return ratios;
}

const lengthWithin = (vector: Float64Array, axes: Float64Array[]) =>
  Math.sqrt(axes.reduce((squares, axis) => squares + typedDot(vector, axis) ** 2, 0));

function lengthOutside(vector: Float64Array, axes: Float64Array[]) {
  const rest = vector.slice();
  for (const axis of axes) {
    const part = typedDot(rest, axis);
    for (let c = 0; c < rest.length; c++) rest[c] -= part * axis[c];
  }
  return Math.sqrt(typedDot(rest, rest));
}
