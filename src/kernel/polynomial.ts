// The polynomial kernel. For the rows c + z and c + z′, its base is b + u + v + w: b belongs to the centre c, u to c·z,
// v to c·z′ and w to z·z′. The entry is (b + u + v + w)ᵖ − (b + u)ᵖ − (b + v)ᵖ + bᵖ, built up one degree at a time so
// that nothing cancels, however large b is.
import * as tf from '@tensorflow/tfjs-core';
import { type Matrix, rowOf } from '../dense/matrix.js';
import { dot } from '../dense/runs.js';
import { largestMagnitude, length, vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { matMul, tensorOf } from '../engine/tensor-ops.js';
import { meanOf } from './centers.js';
import { boundsFromSizes, type Kernel, type Points, pointsOf, rowsDiffer } from './kernel.js';
import type { KernelParameters } from './options.js';

/** A higher degree, like a fractional one, is taken as a plain power. */
const MOST_STEPS = 64;

export function* polynomialKernel(
  rows: Matrix,
  { gamma, degree, coef0 }: KernelParameters,
  given?: Float64Array,
): Work<Kernel> {
  const center = given ?? (yield* meanOf(rows));
  // The base is divided by the most that it can be.
  const longest = largestMagnitude(vectorOf(rows.rows, (i) => length(rowOf(rows, i))));
  const largest = (Math.sqrt(gamma) * longest) ** 2 + Math.abs(coef0) || 1;
  const gain = Math.sqrt(gamma) / Math.sqrt(largest);
  const points = yield* pointsOf(rows, { center, gain });
  const anchor = center.map((value) => value * gain);
  const reach = length(anchor);
  const b = reach ** 2 + coef0 / largest;

  const isStepped = Number.isInteger(degree) && degree >= 1 && degree <= MOST_STEPS;
  const entry = isStepped ? steppedEntry : plainEntry;
  const along = ({ coordinates: { rows, columns, data } }: Points) =>
    vectorOf(rows, (i) => dot(data, i * columns, anchor, 0, columns));
  const trainingTerms = along(points);
  const alongOnTensors = (z: tf.Tensor2D) =>
    matMul(z, tensorOf({ rows: anchor.length, columns: 1, data: anchor }));
  // With every term at its largest, the diagonal bounds all that is summed.
  const sizes = points.squares.map((w) => {
    const u = reach * Math.sqrt(w);
    return Math.max(1, degree) * entry(Math.abs(b), u, u, w, degree);
  });
  const bounds = boundsFromSizes(sizes);
  const varies = degree > 0 && gamma > 0 && rowsDiffer(rows);
  const isDefinite = Number.isInteger(degree) && (coef0 >= 0 || degree <= 1);
  return {
    center,
    gain,
    points,
    unit: largest ** degree,
    maxRank: !varies ? 0 : isDefinite ? monomialCount(rows.columns, degree, coef0) : rows.rows,
    isDefinite,
    toEntries({ rows, columns, data }, left, right) {
      const [us, vs] = [along(left), right === points ? trainingTerms : along(right)];
      for (let i = 0, at = 0; i < rows; i++)
        for (let j = 0; j < columns; j++, at++) data[at] = entry(b, us[i], vs[j], data[at], degree);
    },
    onTensors: {
      left: (z) => [z, alongOnTensors(z)],
      right: (z) => [tf.transpose(z), tf.transpose(alongOnTensors(z))],
      entries: ([left, u], [right, v]) =>
        (isStepped ? steppedTensor : plainTensor)(b, u, v, matMul(left, right), degree),
    },
    roundingBounds: () => bounds,
    mayCancel: true,
  };
}

/** `riseU` is (b + u)ᵐ − bᵐ, and `power` is bᵐ. */
function steppedEntry(b: number, u: number, v: number, w: number, degree: number): number {
  const base = b + u + v + w;
  let entry = w;
  for (let m = 1, riseU = u, riseV = v, power = b; m < degree; m++, power *= b) {
    entry = base * entry + riseU * (v + w) + riseV * (u + w) + power * w;
    riseU = (b + u) * riseU + power * u;
    riseV = (b + v) * riseV + power * v;
  }
  return entry;
}

function plainEntry(b: number, u: number, v: number, w: number, degree: number): number {
  return (b + u + v + w) ** degree;
}

/** {@link steppedEntry} for a column u, a row v and a matrix w. */
function steppedTensor(
  b: number,
  u: tf.Tensor2D,
  v: tf.Tensor2D,
  w: tf.Tensor2D,
  degree: number,
): tf.Tensor2D {
  const [withU, withV] = [tf.add(w, u), tf.add(w, v)];
  const base = tf.add(withV, tf.add(u, b));
  let state = [w, u, v];
  for (let m = 1; m < degree; m++) {
    const [entry, riseU, riseV] = state;
    const power = b ** m;
    const rise = (term: tf.Tensor2D, last: tf.Tensor2D) =>
      tf.add<tf.Tensor2D>(tf.mul(tf.add(term, b), last), tf.mul(term, power));
    state = tf.tidy(() => [
      tf.addN<tf.Tensor2D>([
        tf.mul(base, entry),
        tf.mul(withV, riseU),
        tf.mul(withU, riseV),
        tf.mul(w, power),
      ]),
      rise(u, riseU),
      rise(v, riseV),
    ]);
    if (m > 1) entry.dispose();
  }
  return state[0];
}

function plainTensor(b: number, u: tf.Tensor2D, v: tf.Tensor2D, w: tf.Tensor2D, degree: number): tf.Tensor2D {
  return tf.pow(tf.add(tf.add(w, v), tf.add(u, b)), degree);
}

/** The monomials in the kernel's expansion, less the constant one, which centring removes. */
function monomialCount(columns: number, degree: number, coef0: number): number {
  const variables = coef0 === 0 ? columns : columns + 1;
  let count = 1;
  for (let i = 1; i < variables; i++) count = (count * (degree + i)) / i;
  return coef0 === 0 ? count : count - 1;
}
