// Kaiser's varimax: the rotation that most spreads out the squares within each row of loadings.
import { identity, type Matrix, rowOf, zeros } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { rotate as rotateRuns, sumOfSquares } from '../dense/runs.js';
import { thinSvd } from '../dense/thin-svd.js';
import { sum } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { PCAError } from '../errors.js';

/** The criterion can have several maxima. R's steps have settled on one once they gain less than this share. */
const SETTLED_GAIN = 1e-9;

/** As in R. */
const MAX_STEPS = 1000;

const MAX_SWEEPS = 10_000;

/** A plane is done when the criterion's slope is below this share of the terms that were summed for it. */
const LEAST_SLOPE = 1e-13;

/** The orthogonal k × k matrix W for which W·loadings is simplest. The loadings are k × d, and at most about 1. */
export function varimax(loadings: Matrix): Matrix {
  const turn = polarSteps(loadings);
  // Those steps can stall short of a maximum, as they do for any two standardized columns. Turning planes cannot.
  const turned = finish(multiply(turn, loadings));
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) if (!turnPlanes(turned, turn)) return turn;
  throw new PCAError('NOT_CONVERGED', 'Varimax found no clear best rotation. Rotate fewer components.');
}

/** R's iteration, so that both reach the same maximum: each step takes the rotation nearest to the gradient. */
function polarSteps(loadings: Matrix): Matrix {
  const { rows: k, columns: d } = loadings;
  const slopes = zeros(k, d);
  let turn = identity(k);
  for (let step = 0, last = 0; step < MAX_STEPS; step++) {
    const { data } = finish(multiply(turn, loadings));
    for (let i = 0; i < k; i++) {
      const meanSquare = sumOfSquares(data, i * d, d) / d;
      for (let at = i * d; at < (i + 1) * d; at++)
        slopes.data[at] = data[at] * (data[at] * data[at] - meanSquare);
    }
    const gradient = finish(multiply(slopes, loadings, { transposeB: true }));
    const { left, values, right } = finish(thinSvd(gradient));
    turn = finish(multiply(left, right, { transposeA: true }));
    if (sum(values) <= last * (1 + SETTLED_GAIN)) break;
    last = sum(values);
  }
  return turn;
}

/** Turns each pair of rows by its best angle, in both matrices. Tells whether any pair moved. */
function turnPlanes(loadings: Matrix, turn: Matrix): boolean {
  let hasMoved = false;
  for (let p = 0; p < turn.rows; p++) {
    for (let q = p + 1; q < turn.rows; q++) {
      const angle = bestAngle(rowOf(loadings, p), rowOf(loadings, q));
      if (angle === 0) continue;
      for (const { data, columns } of [loadings, turn])
        rotateRuns(data, p * columns, q * columns, columns, Math.cos(angle), Math.sin(angle));
      hasMoved = true;
    }
  }
  return hasMoved;
}

/** Within a plane the criterion is a sine wave in four times the angle, so its peak has a closed form (Kaiser, 1958). */
function bestAngle(x: Float64Array, y: Float64Array): number {
  let [sumU, sumV, sumUU, sumVV, sumUV] = [0, 0, 0, 0, 0];
  for (let j = 0; j < x.length; j++) {
    const u = x[j] * x[j] - y[j] * y[j];
    const v = 2 * x[j] * y[j];
    sumU += u;
    sumV += v;
    sumUU += u * u;
    sumVV += v * v;
    sumUV += u * v;
  }
  const sine = 2 * (sumUV - (sumU * sumV) / x.length);
  const cosine = sumUU - sumVV - (sumU * sumU - sumV * sumV) / x.length;
  const noise = LEAST_SLOPE * (sumUU + sumVV);
  return Math.abs(sine) <= noise && cosine >= -noise ? 0 : Math.atan2(sine, cosine) / 4;
}
