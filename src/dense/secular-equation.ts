import { PCAError } from '../errors.js';
import { shouldYield } from './pace.js';
import { scale, sumOfSquares } from './runs.js';
import type { Work } from './work.js';

/**
 * The eigensystem of diag(poles) + rho·zzᵀ. Root j is `origins[j] + offsets[j]`, where the origin is the
 * nearer pole, so its distance to every pole can be had without cancellation.
 */
export interface SecularSolution {
  readonly poles: Float64Array;
  readonly origins: Float64Array;
  readonly offsets: Float64Array;
  /** The z for which the computed roots are exact. */
  readonly z: Float64Array;
}

/** Four steps are usual. A root that all but touches a pole of little weight can take a step for each bit. */
const MAX_STEPS = 200;

/** Needs strictly increasing poles, no zero in z, |z| ≤ 1 and rho > 0. The roots come in increasing order. */
export function* solveSecularEquation(
  poles: Float64Array,
  z: Float64Array,
  rho: number,
): Work<SecularSolution> {
  const size = poles.length;
  const solution = {
    poles,
    origins: new Float64Array(size),
    offsets: new Float64Array(size),
    z: new Float64Array(size),
  };
  for (let j = 0; j < size; j++) {
    findRoot(solution, z, rho, j);
    if (shouldYield(8 * size)) yield;
  }
  for (let i = 0; i < size; i++) {
    solution.z[i] = Math.sign(z[i]) * Math.sqrt(exactWeight(solution, i) / rho);
    if (shouldYield(size)) yield;
  }
  return solution;
}

/** Writes the unit eigenvector of a root into zeros, with its entry i at `positions[i]`. */
export function writeEigenvector(
  { poles, origins, offsets, z }: SecularSolution,
  root: number,
  target: Float64Array,
  positions: number[],
): void {
  const size = poles.length;
  const origin = origins[root];
  const offset = offsets[root];
  for (let i = 0; i < size; i++) target[positions[i]] = z[i] / (poles[i] - origin - offset);
  scale(target, 0, target.length, 1 / Math.sqrt(sumOfSquares(target, 0, target.length)));
}

/**
 * Root j of f(λ) = 1/rho + Σ z²/(d − λ) by Li's "middle way" (1993): lump the terms on either side onto the
 * two nearest poles, matching f and f′, and solve that quadratic. A bracket catches steps that stray.
 */
function findRoot(
  { poles: d, origins, offsets }: SecularSolution,
  z: Float64Array,
  rho: number,
  j: number,
): void {
  const size = d.length;
  if (size === 1) {
    origins[0] = d[0];
    offsets[0] = rho * z[0] * z[0];
    return;
  }
  const outermost = j === size - 1;
  const left = outermost ? j - 1 : j;
  const gap = d[left + 1] - d[left];
  let fromLeft = !outermost;
  let low = 0;
  let high = outermost ? 2 * rho : gap;
  let x = high / 2;

  for (let step = 0; step < MAX_STEPS; step++) {
    const origin = d[fromLeft ? left : left + 1];
    // Each sum starts at its far end, where the terms are small.
    let psi = 0,
      psiSlope = 0,
      phi = 0,
      phiSlope = 0;
    for (let i = 0; i <= left; i++) {
      const ratio = z[i] / (d[i] - origin - x);
      psi += z[i] * ratio;
      psiSlope += ratio * ratio;
    }
    for (let i = size - 1; i > left; i--) {
      const ratio = z[i] / (d[i] - origin - x);
      phi += z[i] * ratio;
      phiSlope += ratio * ratio;
    }
    const f = 1 / rho + psi + phi;
    if (f < 0) low = x;
    else high = x;
    const rounding = 2 * Number.EPSILON * (1 / rho + Math.abs(psi) + Math.abs(phi));
    if (Math.abs(f) <= rounding || high - low <= 2 * Number.EPSILON * Math.abs(x)) {
      origins[j] = origin;
      offsets[j] = x;
      return;
    }

    const toLeft = d[left] - origin - x;
    const toRight = d[left + 1] - origin - x;
    if (step === 0 && fromLeft && f < 0) {
      // The root lies past the midpoint, so measure from the right pole.
      fromLeft = false;
      low = -x;
      high = 0;
    }
    // The model c − near/x + far/(g − x) vanishes where cx² − bx + near·g does.
    const leftWeight = toLeft * toLeft * psiSlope;
    const rightWeight = toRight * toRight * phiSlope;
    const g = fromLeft ? gap : -gap;
    const constant = (fromLeft ? leftWeight : rightWeight) * g;
    const c = f - toLeft * psiSlope - toRight * phiSlope;
    const b = c * g + leftWeight + rightWeight;
    const radical = (outermost ? -1 : 1) * Math.sqrt(Math.abs(b * b - 4 * c * constant));
    x = b * radical > 0 ? (2 * constant) / (b + radical) : (b - radical) / (2 * c);
    if (!(x > low && x < high)) x = (low + high) / 2;
  }
  throw new PCAError('NOT_CONVERGED', `The secular equation of size ${size} did not converge.`);
}

/**
 * rho·z[i]² by Löwner's formula. Vectors built from it are orthogonal however close the roots are (Gu and
 * Eisenstat, 1995).
 */
function exactWeight({ poles, origins, offsets }: SecularSolution, i: number): number {
  const pole = poles[i];
  let product = origins[i] - pole + offsets[i];
  for (let j = 0; j < poles.length; j++) {
    if (j !== i) product *= (origins[j] - pole + offsets[j]) / (poles[j] - pole);
  }
  return product;
}
