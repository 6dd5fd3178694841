// The singular axes of the cross matrix Σ target·movingᵀ. Its entries are rounded to the size of the heaviest direction,
// so with very uneven weights, or long thin clouds, the light directions have to be read from the points again.
import { addMatrix, columnSquares } from '../dense/columns.js';
import { jacobiSvd } from '../dense/jacobi-svd.js';
import { type Matrix, rowVector, scaled, scaleRow, zeros } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { type Svd, thinSvd } from '../dense/thin-svd.js';
import { weightedSquares } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { dimensionsOf } from './dimensions.js';
import { type PointSet, readPoints, regionsOf } from './point-sets.js';

/** `left` holds the target's axes and `right` the moving points'. */
export interface Axes extends Svd {
  /** For each singular value, the size up to which it is only rounding. */
  readonly noise: Float64Array;
}

/** The rounding of a sum of products, relative to the lengths of its two factors. */
const SUM_NOISE = 1e-14;

/** An angle's error is a few ε times the largest singular value over its own. Above this share, that is about 1e-9. */
const RESOLVED_SHARE = 1e-6;

export function* axesOf(cross: Matrix): Work<Axes> {
  const { values, left, right } = yield* thinSvd(cross);
  return { values, left, right, noise: new Float64Array(values.length).fill(SUM_NOISE * values[0]) };
}

/** The last axis follows from the others, so only a choice of mirroring needs its value. */
export function isResolved({ values, noise }: Axes, allowReflection: boolean): boolean {
  const last = values.length - 1;
  const hasFirmAngles = last === 0 || values[last - 1] > RESOLVED_SHARE * values[0];
  return hasFirmAngles && (!allowReflection || values[last] > noise[last]);
}

/**
 * Sums the cross matrix again along the rough axes. There the heavy directions no longer share entries with the light
 * ones, so each entry is accurate to its own size, and the Jacobi SVD keeps that accuracy.
 */
export function* refined(rough: Axes, from: PointSet, to: PointSet, center: boolean): Work<Axes> {
  const resolved = rough.values.filter((value) => value > RESOLVED_SHARE * rough.values[0]).length;
  let dimensions = Infinity;
  for (const set of [from, to]) {
    dimensions = Math.min(dimensions, yield* dimensionsOf(set));
    if (dimensions <= resolved) return limitedTo(resolved, rough);
  }
  const { cross, movingSquares, targetSquares } = yield* sumAlong(rough, from, to, center);
  const { values, left, right } = yield* jacobiSvd(cross);
  const lengthAlong = (axes: Matrix, k: number, squares: Matrix) =>
    Math.sqrt(weightedSquares(axes.data, k * axes.columns, squares.data));
  // Beyond the dimensions that both sets span, a closer look sees only how the points were rounded.
  const noise = rough.noise.map((most, k) =>
    k < dimensions
      ? Math.min(most, SUM_NOISE * lengthAlong(left, k, targetSquares) * lengthAlong(right, k, movingSquares))
      : most,
  );
  return limitedTo(dimensions, {
    values,
    noise,
    left: yield* multiply(left, rough.left),
    right: yield* multiply(right, rough.right),
  });
}

/** Where some angle is free, so are all beyond the points' dimensions, even if their rounding shows above the noise. */
function limitedTo(dimensions: number, axes: Axes): Axes {
  const { values, noise } = axes;
  const hasFreeAngle = values.length > 1 && values.at(-2)! <= noise.at(-2)!;
  return hasFreeAngle ? { ...axes, noise: noise.slice().fill(Infinity, dimensions) } : axes;
}

/** The cross matrix, and each set's sums of squares, in the coordinates of `axes`. */
function* sumAlong(axes: Svd, from: PointSet, to: PointSet, center: boolean) {
  const { rows, columns, rootWeights } = from.samples;
  const cross = zeros(columns, columns);
  const [moving, target] = [from, to].map((set, side) => ({
    set,
    basis: side === 0 ? axes.right : axes.left,
    sums: zeros(1, columns),
    squares: zeros(1, columns),
  }));
  for (const region of regionsOf(from.samples)) {
    const roots =
      rootWeights?.subarray(region.row, region.row + region.rows) ?? new Float64Array(region.rows).fill(1);
    const blocks = [];
    for (const { set, basis, sums, squares } of [moving, target]) {
      const points = readPoints(set, region, set.center);
      roots.forEach((root, i) => scaleRow(points, i, root * set.factor));
      const block = yield* multiply(points, basis, { transposeB: true });
      addMatrix(sums, yield* multiply(rowVector(roots), block));
      addMatrix(squares, rowVector(columnSquares(block)));
      blocks.push(block);
    }
    addMatrix(cross, yield* multiply(blocks[1], blocks[0], { transposeA: true }));
    yield;
  }
  // The centres are rounded, and under heavy weights even that much could outweigh the light points.
  if (center) {
    const products = yield* multiply(target.sums, moving.sums, { transposeA: true });
    addMatrix(cross, scaled(products, new Float64Array(columns).fill(-1 / rows)));
  }
  return { cross, movingSquares: moving.squares, targetSquares: target.squares };
}
