// The measured check of a float32 result: its residuals, from one more pass that rounds differently. As in Freivalds's
// test of a product, one sum of several vectors with random signs stands for them all.
import { rowOf, rowRange, stacked, zeros } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { seededRandom } from '../dense/random.js';
import { addMultiple } from '../dense/runs.js';
import { largestMagnitude, length, sum, vectorOf } from '../dense/vector.js';
import { SKETCH_MARGIN } from '../sources/sketch.js';
import type { Source } from '../sources/source.js';
import { FLOAT32_ANGLE, PROMISE, TIED_ANGLE, type Tolerance, WHITENING_ERROR } from './promise.js';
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
  /** The error of their variances, as a multiple of what the tolerance allows. */
  readonly excess: number;
  /** The first vector that they lean towards by more than the promise allows, or `end`. */
  readonly firstCoupled: number;
  /** Whether they lean outside the checked vectors, or towards null components, by more than the promise allows. */
  readonly leansOutside: boolean;
}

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

/** Measures the leading vectors, one for each of the `magnitudes` of their scores. The next `nullCount` are kept as null components. */
export async function measureErrors(
  source: Source,
  { values, vectors }: Eigenpairs,
  magnitudes: Float64Array,
  { relative, floor }: Tolerance,
  nullCount: number,
): Promise<BundleErrors[]> {
  const { engine, size } = source;
  // In these units of spread the tolerance is the same for every vector, however small its variance.
  const units = magnitudes.map((_, i) => Math.sqrt(Math.max(values[i], 0) + floor / relative));
  const risks = units.map((unit, i) => (magnitudes[i] / unit) ** 2);
  const ends = bundleEnds(values, risks);
  const nullProbes = Math.sign(nullCount);
  const probes = zeros(PROBE_MULTIPLE * Math.ceil((ends.length + nullProbes) / PROBE_MULTIPLE), size);
  // The rounding up leaves probes to spare, and fewer errors can cancel in a smaller bundle.
  while (ends.length < Math.min(probes.rows - nullProbes, units.length)) splitRiskiest(ends, risks);
  const expected = zeros(probes.rows, size);
  const random = seededRandom(0);
  const signedGain = () => (random() < 0 ? -GAIN : GAIN);
  ends.forEach((end, b) => {
    for (let i = ends[b - 1] ?? 0; i < end; i++) {
      const weight = (signedGain() * units[end - 1]) / units[i];
      addMultiple(probes.data, b * size, vectors.data, i * size, size, weight);
      addMultiple(expected.data, b * size, vectors.data, i * size, size, weight * values[i]);
    }
  });
  // Null components get a probe of their own. In a bundle's, the leans towards a single direction can cancel.
  for (let i = units.length; i < units.length + nullCount; i++)
    addMultiple(probes.data, ends.length * size, vectors.data, i * size, size, signedGain());

  engine.task.begin('solve', 0.3);
  const residuals = await source.remeasure(probes);
  addMultiple(residuals.data, 0, expected.data, 0, expected.data.length, -1);
  const checked = rowRange(vectors, 0, units.length);
  const inside = await engine.task.run(multiply(residuals, checked, { transposeB: true }));

  const leansToNull = nullCount > 0 ? bundlesLeaning(rowOf(inside, ends.length), values, ends, floor) : [];
  return ends.map((end, b) => {
    const [start, last] = [ends[b - 1] ?? 0, end - 1];
    const allowedResidual = PROMISE.float32.angle * Math.max(values[last], 0) + floor;
    // A variance with others below it has a gap of at most its own size, and so is allowed a wide angle. The last has
    // none below it, and those under the floor all tie, so their gap is to a much larger one.
    const leastAngle =
      values[last] < 2 * floor && start < size - 1 ? TIED_ANGLE : end === size ? FLOAT32_ANGLE : 1;
    let [largest, squares, firstCoupled] = [0, 0, end];
    // Later vectors are left to their own probes, whose smaller images have less rounding of their own.
    for (let j = 0; j < end; j++) {
      const residual = (MARGIN / GAIN) * Math.abs(inside.data[b * inside.columns + j]);
      // This is the correlation of the two sets of scores, which should be 0; within the bundle, the error of a variance.
      const coupling = residual / (units[last] * units[j]);
      // Between variances that lie apart, only its square over their distance moves them.
      const distance = 1 - (units[start] / units[j]) ** 2;
      largest = Math.max(largest, coupling < distance ? coupling ** 2 / distance : coupling);
      squares += coupling ** 2;
      const isAllowed =
        coupling <= WHITENING_ERROR && residual <= leastAngle * Math.abs(values[j]) + allowedResidual;
      if (!isAllowed) firstCoupled = Math.min(firstCoupled, j);
    }
    // Nothing lies outside a whole basis, and there the difference would be only its own rounding.
    const outside =
      units.length === size ? 0 : length(rowOf(residuals, b)) ** 2 - length(rowOf(inside, b)) ** 2;
    const allowedOutside = GAIN * Math.max(PROMISE.float32.angle * values[last], floor / MARGIN);
    const leansOutside = !!leansToNull[b] || !(outside <= allowedOutside ** 2);
    return { start, end, excess: (largest + squares) / relative, firstCoupled, leansOutside };
  });
}

/**
 * Which bundles are to blame, if the null components lean towards them by more than their promised angle in all. The
 * `image` of their probe along each vector is that lean times its variance.
 */
function bundlesLeaning(image: Float64Array, values: Float64Array, ends: number[], floor: number): boolean[] {
  // A variance below twice the floor ties with the null ones, which may lean towards it freely.
  const apart = values.subarray(0, image.length).filter((value) => value > 2 * floor);
  const allowed = Math.max(TIED_ANGLE, floor / (apart.at(-1) ?? Infinity));
  const squares = apart.map((value, j) => (((MARGIN / GAIN) * image[j]) / value / allowed) ** 2);
  const isTooFar = !(sum(squares) <= 1);
  return ends.map((end, b) => isTooFar && !(sum(squares.subarray(ends[b - 1] ?? 0, end)) <= 1 / ends.length));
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

/** Of the bundles with several vectors, cuts the riskiest in two of about equal risk. */
function splitRiskiest(ends: number[], risks: Float64Array): void {
  const starts = [0, ...ends];
  const held = ends.map((end, b) => (end - starts[b] > 1 ? sum(risks.subarray(starts[b], end)) : -1));
  const b = held.indexOf(Math.max(...held));
  let cut = ends[b] - 1;
  for (let risk = risks[cut]; cut - 1 > starts[b] && risk + risks[cut - 1] <= held[b] / 2;)
    risk += risks[--cut];
  ends.splice(b, 0, cut);
}
