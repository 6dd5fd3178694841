import { FLOAT32_EPSILON } from '../data/table.js';
import { stacked, transpose, zeros } from '../dense/matrix.js';
import { triangularize } from '../dense/reflectors.js';
import { thinSvd } from '../dense/thin-svd.js';
import { length } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { type PointSet, readPoints, regionsOf } from './point-sets.js';

/** Room for the float64 arithmetic that made the points, and for the factorization here. */
const ARITHMETIC_ERROR = 16 * Number.EPSILON;

/**
 * How many directions the points span about their centre, beyond the rounding of their coordinates: 1 if they are
 * collinear, 2 if flat. Weights other than 0 play no part, since a light point is stored as exactly as a heavy one.
 */
export function* dimensionsOf(set: PointSet): Work<number> {
  const { samples, center } = set;
  // The triangle of a QR has the points' singular values, and unlike their products it does not square them.
  let triangle = zeros(0, samples.columns);
  for (const region of regionsOf(samples)) {
    triangle = yield* triangularize(transpose(stacked(triangle, readPoints(set, region, center))));
    yield;
  }
  const { values } = yield* thinSvd(triangle);
  const count = samples.rootWeights?.filter((root) => root > 0).length ?? samples.rows;
  const error = (yield* storedEpsilon(set)) + ARITHMETIC_ERROR;
  const noise = error * length(values) + error * length(center) * Math.sqrt(count);
  return values.filter((value) => value > noise).length;
}

/** The spacing of the coordinates. Plain arrays often hold numbers that were rounded to float32 before. */
function* storedEpsilon(set: PointSet): Work<number> {
  const { samples } = set;
  let isRounded = false;
  for (const region of regionsOf(samples)) {
    const { data } = readPoints(set, region);
    if (!data.every(fitsFloat32)) return samples.epsilon;
    // Whole numbers are taken as exact, and so are fractions such as 2⁻³⁰ that leave four of float32's bits unused.
    isRounded ||= data.some((value) => !Number.isInteger(value) && !fitsFloat32((2 ** 4 + 1) * value));
    yield;
  }
  return Math.max(samples.epsilon, isRounded ? FLOAT32_EPSILON : 0);
}

function fitsFloat32(value: number): boolean {
  return Math.fround(value) === value;
}
