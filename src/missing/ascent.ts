// EM accelerated by a quasi-Newton method (Jamshidian and Jennrich, 1997), here L-BFGS. EM's step is the gradient times a
// positive definite matrix, so it stands in for the first guess at the inverse Hessian.
import { addMultiple, dot } from '../dense/runs.js';

export interface Evaluation {
  readonly point: Float64Array;
  /** The mean log-likelihood of a row. */
  readonly value: number;
  readonly gradient: Float64Array;
  /** From the point to where EM goes next. */
  readonly step: Float64Array;
  /** The error of the value. No shorter distance to the maximum can be told apart. */
  readonly rounding: number;
  /** False while the curvature changes too fast for earlier steps to tell of it. */
  readonly isNearlyQuadratic: boolean;
}

export interface Limits {
  /** The distance to the maximum, in the metric of one row's Fisher information. */
  readonly tolerance: number;
  readonly maxEvaluations: number;
}

/** A move, and by how much it lowered the gradient and EM's step. */
interface Secant {
  readonly move: Float64Array;
  readonly gradient: Float64Array;
  readonly step: Float64Array;
  readonly curvature: number;
}

const MOST_SECANTS = 20;

/** A line search ends once no more than this share of the slope is left: Wolfe's condition, with its usual constant. */
const SLOPE_LEFT = 0.9;
const MOST_TRIALS = 4;
const STRETCH = 4;

/** The nearest maximum, or nothing if the evaluations run out. `report` gets the share of the digits found so far. */
export async function ascend(
  start: Float64Array,
  evaluate: (point: Float64Array) => Promise<Evaluation>,
  { tolerance, maxEvaluations }: Limits,
  report: (done: number) => void,
): Promise<{ point: Float64Array; evaluations: number } | undefined> {
  let evaluations = 0;
  const visit = (point: Float64Array) => (evaluations++, evaluate(point));
  let secants: Secant[] = [];
  let here = await visit(start);
  for (;;) {
    const { point, gradient, step, rounding } = here;
    const direction = directionFrom(here, secants);
    const slope = inner(gradient, direction);
    const distance = Math.sqrt(Math.max(Math.abs(slope), Math.abs(inner(gradient, step))));
    if (distance <= Math.max(tolerance, rounding)) return { point: along(point, step, 1), evaluations };
    if (evaluations >= maxEvaluations) return undefined;
    report(Math.log(distance) / Math.log(tolerance) || 0);

    const trials = Math.min(MOST_TRIALS, maxEvaluations - evaluations - 1);
    let next = slope > 0 && here.isNearlyQuadratic ? await search(here, direction, visit, trials) : undefined;
    if (!next) {
      secants = [];
      next = await visit(along(point, step, 1));
    }
    const secant = secantBetween(here, next);
    if (secant.curvature > 0 && here.isNearlyQuadratic)
      secants = [secant, ...secants.slice(0, MOST_SECANTS - 1)];
    here = next;
  }
}

/** The two-loop recursion. The secants come newest first. */
function directionFrom({ gradient, step }: Evaluation, secants: readonly Secant[]): Float64Array {
  const [rest, direction] = [gradient.slice(), step.slice()];
  const parts = secants.map((secant) => {
    const part = inner(secant.move, rest) / secant.curvature;
    add(rest, secant.gradient, -part);
    add(direction, secant.step, -part);
    return part;
  });
  for (let i = secants.length - 1; i >= 0; i--) {
    const { move, gradient, curvature } = secants[i];
    add(direction, move, parts[i] - inner(gradient, direction) / curvature);
  }
  return direction;
}

/** A point along the direction that is no worse, if one is found. Slopes steer, since values stop differing sooner. */
async function search(
  from: Evaluation,
  direction: Float64Array,
  visit: (point: Float64Array) => Promise<Evaluation>,
  trials: number,
): Promise<Evaluation | undefined> {
  const slope = inner(from.gradient, direction);
  let best: Evaluation | undefined;
  for (let trial = 0, stride = 1; trial < trials; trial++) {
    const found = await visit(along(from.point, direction, stride));
    const left = inner(found.gradient, direction) / slope;
    if (found.value >= (best ?? from).value - from.rounding && left > -1 / (1 - SLOPE_LEFT)) {
      best = found;
      if (left <= SLOPE_LEFT || stride < 1) break;
      stride *= STRETCH;
    } else if (best) break;
    else stride *= Math.max(0.1, left < -1 ? 1 / (1 - left) : 1 / STRETCH);
  }
  return best;
}

function secantBetween(from: Evaluation, to: Evaluation): Secant {
  const move = along(to.point, from.point, -1);
  const gradient = along(from.gradient, to.gradient, -1);
  return { move, gradient, step: along(from.step, to.step, -1), curvature: inner(move, gradient) };
}

function inner(a: Float64Array, b: Float64Array): number {
  return dot(a, 0, b, 0, a.length);
}

function add(target: Float64Array, term: Float64Array, factor: number): void {
  addMultiple(target, 0, term, 0, target.length, factor);
}

export function along(point: Float64Array, direction: Float64Array, stride: number): Float64Array {
  const result = point.slice();
  add(result, direction, stride);
  return result;
}
