// The measured check of a float32 result: its residuals, from one more pass that rounds differently. As in Freivalds's
// test of a product, one sum of several vectors with random signs stands for them all.
import { rowOf, rowRange, stacked, zeros } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { seededRandom } from '../dense/random.js';
import { addMultiple } from '../dense/runs.js';
import { largestMagnitude, length, sum, vectorOf } from '../dense/vector.js';
import type { Source } from '../sources/source.js';
import { FLOAT32_ANGLE, PROMISE, TIED_ANGLE, WHITENING_ERROR } from './promise.js';
import type { Eigenpairs } from './rounding.js';

/** Up to this many of the least accurate vectors share a probe. Their errors add up in it, so more would raise false alarms. */
const BUNDLE_SIZE = 8;

/** Products are fastest, and need the fewest shaders, with vectors in multiples of this. */
const PROBE_MULTIPLE = 8;

/** A bundle ends where the variances have fallen by this factor, since larger ones' rounding would drown the rest. */
const BUNDLE_RANGE = 100;

/** The other signs in a probe, or its own rounding, may hide part of an error, so what it measures is raised by this. */
const MARGIN = 2;

/** Not a power of two, so that a probe rounds differently from the vectors that it is made of. */
const GAIN = Math.SQRT1_2;

/** The errors of the vectors from `start` up to `end`. */
export interface BundleErrors {
  readonly start: number;
  readonly end: number;
  /** The error of their variances, relative to their units squared. */
  readonly error: number;
  /** The first vector that they lean towards by more than the promise allows, or `end`. */
  readonly firstCoupled: number;
  /** The length of their residual outside all the vectors, relative to their variance. */
  readonly outside: number;
}

/** Seven Gaussian probes make a vector seem less than a quarter of its length once in 2,500 times. */
const SKETCH_MARGIN = 4;

/** A bound on the length of each of the `count` leading residuals, from their inner products with the sketch's probes. */
export async function sketchedResiduals(
  { engine, sketch }: Source,
  { values, vectors }: Eigenpairs,
  count: number,
) {
  const { probes, images } = sketch!;
  const along = await engine.task.run(
    multiply(rowRange(vectors, 0, count), stacked(images, probes), { transposeB: true }),
  );
  return vectorOf(count, (i) => {
    const row = rowOf(along, i);
    const products = vectorOf(probes.rows, (p) => row[p] - values[i] * row[probes.rows + p]);
    return (SKETCH_MARGIN * length(products)) / Math.sqrt(probes.rows);
  });
}

/** `units` holds, for each vector to be checked, the spread that its errors are to be measured in. */
export async function measureErrors(
  source: Source,
  { values, vectors }: Eigenpairs,
  units: Float64Array,
  magnitudes: Float64Array,
): Promise<BundleErrors[]> {
  const { task } = source.engine;
  const { size } = source;
  const ends = bundleEnds(
    values,
    units.map((unit, i) => (magnitudes[i] / unit) ** 2),
  );
  const probes = zeros(PROBE_MULTIPLE * Math.ceil(ends.length / PROBE_MULTIPLE), size);
  const expected = zeros(probes.rows, size);
  const random = seededRandom(0);
  ends.forEach((end, b) => {
    for (let i = ends[b - 1] ?? 0; i < end; i++) {
      // In the bundle's own unit, so that the probe stays within float32's range.
      const weight = ((random() < 0 ? -GAIN : GAIN) * units[end - 1]) / units[i];
      addMultiple(probes.data, b * size, vectors.data, i * size, size, weight);
      addMultiple(expected.data, b * size, vectors.data, i * size, size, weight * values[i]);
    }
  });

  task.begin('solve', 0.3);
  const residuals = await source.remeasure(probes);
  addMultiple(residuals.data, 0, expected.data, 0, expected.data.length, -1);
  const inside = await task.run(
    multiply(residuals, rowRange(vectors, 0, units.length), { transposeB: true }),
  );
  return ends.map((end, b) => {
    const start = ends[b - 1] ?? 0;
    const unit = GAIN * units[end - 1];
    const outside = length(rowOf(residuals, b)) ** 2 - length(rowOf(inside, b)) ** 2;
    // Of two mirrored entries, the one from the smaller vector's image has less rounding of its own.
    const couplings = vectorOf(
      end,
      (j) => (MARGIN * Math.abs(inside.data[b * inside.columns + j])) / (unit * units[j]),
    );
    const effects = effectsOf(couplings, units, start, leastAngle(values, units, start, end, size));
    return { start, end, ...effects, outside: Math.sqrt(Math.max(0, outside)) / (unit * units[end - 1]) };
  });
}

/**
 * A coupling is the correlation of the bundle's scores with an earlier vector's, which should be 0; within the bundle it
 * is the error of a variance. Between variances that lie apart, only its square over their distance moves them.
 */
function effectsOf(couplings: Float64Array, units: Float64Array, start: number, leastAngle: number) {
  const { angle } = PROMISE.float32;
  let [largest, squares, firstCoupled] = [0, 0, couplings.length];
  couplings.forEach((coupling, j) => {
    const distance = Math.max(0, 1 - (units[start] / units[j]) ** 2);
    largest = Math.max(largest, coupling < distance ? coupling ** 2 / distance : coupling);
    squares += coupling ** 2;
    const ratio = units[couplings.length - 1] / units[j];
    const limit = Math.min(WHITENING_ERROR, leastAngle / ratio + angle * ratio);
    if (!(coupling <= limit)) firstCoupled = Math.min(firstCoupled, j);
  });
  return { error: largest + squares, firstCoupled };
}

/**
 * The angle that the promise allows a bundle however large its gap. A variance with others below it has a gap of at most its
 * own size. The last has none below it, and those beneath the floor all tie, so their gap is to a much larger one.
 */
function leastAngle(
  values: Float64Array,
  units: Float64Array,
  start: number,
  end: number,
  size: number,
): number {
  const isNull = values[end - 1] < PROMISE.float32.relative * 2 * (units[end - 1] ** 2 - values[end - 1]);
  return isNull && start < size - 1 ? TIED_ANGLE : end === size ? FLOAT32_ANGLE : 1;
}

/** `risks` is each vector's likely rounding beside its unit. Bundles share it evenly, so those of the leading vectors are long. */
function bundleEnds(values: Float64Array, risks: Float64Array): number[] {
  const most = Math.min(BUNDLE_SIZE * largestMagnitude(risks), sum(risks) / (PROBE_MULTIPLE / 2));
  const ends = [];
  for (let start = 0, end = 1, risk = 0; end <= risks.length; end++) {
    risk += risks[end - 1];
    const hasFallen = values[start] > 0 && values[end] < values[start] / BUNDLE_RANGE;
    if (end < risks.length && risk + risks[end] <= most && !hasFallen) continue;
    ends.push(end);
    [start, risk] = [end, 0];
  }
  return ends;
}
