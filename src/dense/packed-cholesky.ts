// Many small symmetric systems, one after another. A matrix is its lower triangle, row by row, and nothing is allocated.

/** The count of numbers in a triangle, and so also where row `side` of a larger one starts. */
export function packedSize(side: number): number {
  return (side * (side + 1)) >> 1;
}

/** A pivot below this share of its diagonal entry would keep fewer than seven digits. */
const SMALLEST_PIVOT = 1e-9;

/** Writes gain·v·vᵀ, for the `side` entries of v from `from` on. */
export function writeOuter(
  target: Float64Array,
  at: number,
  v: Float64Array,
  from: number,
  side: number,
  gain: number,
): void {
  for (let i = 0; i < side; i++) {
    const factor = gain * v[from + i];
    for (let j = 0; j <= i; j++) target[at++] = factor * v[from + j];
  }
}

/** The factor L of A + ridge·I = L·Lᵀ, for a positive semi-definite A. */
export class PackedCholesky {
  readonly lower: Float64Array;
  /** What was added to the diagonal: more than was asked for, if A is singular to working precision. */
  ridge = 0;
  /** The largest ratio of a diagonal entry to its pivot. Rounding is magnified by about this much. */
  growth = 1;
  private readonly reciprocals: Float64Array;
  private readonly inverse: Float64Array;

  constructor(readonly side: number) {
    this.lower = new Float64Array(packedSize(side));
    this.inverse = new Float64Array(side * side);
    this.reciprocals = new Float64Array(side);
  }

  factor(a: Float64Array, start: number, ridge: number): void {
    const { side, lower, reciprocals } = this;
    let growth = 1;
    for (let i = 0, row = 0; i < side; row += ++i) {
      let squares = 0;
      for (let j = 0, other = 0; j < i; other += ++j) {
        let rest = a[start + row + j];
        for (let c = 0; c < j; c++) rest -= lower[row + c] * lower[other + c];
        rest *= reciprocals[j];
        lower[row + j] = rest;
        squares += rest * rest;
      }
      const diagonal = a[start + row + i];
      const pivot = diagonal + ridge - squares;
      if (pivot < SMALLEST_PIVOT * diagonal)
        return this.factor(a, start, 2 * Math.max(ridge, SMALLEST_PIVOT * diagonal));
      reciprocals[i] = 1 / (lower[row + i] = Math.sqrt(pivot));
      if (diagonal > growth * pivot) growth = diagonal / pivot;
    }
    this.ridge = ridge;
    this.growth = growth;
  }

  /** Overwrites the right-hand side that starts at `at` with the solution. */
  solve(x: Float64Array, at: number): void {
    const { side, lower, reciprocals } = this;
    let row = 0;
    for (let i = 0; i < side; row += ++i) {
      let rest = x[at + i];
      for (let j = 0; j < i; j++) rest -= lower[row + j] * x[at + j];
      x[at + i] = rest * reciprocals[i];
    }
    for (let i = side - 1; i >= 0; i--) {
      row -= i + 1;
      const value = (x[at + i] *= reciprocals[i]);
      for (let j = 0; j < i; j++) x[at + j] -= lower[row + j] * value;
    }
  }

  /** Writes ridge·(L·Lᵀ)⁻¹, whose eigenvalues lie between 0 and 1, and gives the logarithm of its determinant. */
  writeShrinkage(target: Float64Array): number {
    const { side, lower, reciprocals, inverse } = this;
    const root = Math.sqrt(this.ridge);
    let logarithm = 0;
    let product = 1;
    // Row j of `inverse` is column j of root·L⁻¹.
    for (let i = 0, row = 0; i < side; row += ++i) {
      for (let j = 0; j < i; j++) {
        let total = 0;
        for (let c = j; c < i; c++) total -= lower[row + c] * inverse[j * side + c];
        inverse[j * side + i] = total * reciprocals[i];
      }
      product *= inverse[i * side + i] = root * reciprocals[i];
      if (product > 1e-100) continue;
      logarithm += Math.log(product);
      product = 1;
    }
    for (let i = 0, at = 0; i < side; i++) {
      for (let j = 0; j <= i; j++) {
        let total = 0;
        for (let c = i; c < side; c++) total += inverse[i * side + c] * inverse[j * side + c];
        target[at++] = total;
      }
    }
    return 2 * (logarithm + Math.log(product));
  }
}
