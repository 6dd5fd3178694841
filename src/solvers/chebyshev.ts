import { type Engine, type Operand, timesNumber, uploadColumn } from '../engine/engine.js';
import type { Operator } from '../sources/source.js';
import { projectOut } from './orthonormalize.js';
import type { Ritz } from './ritz.js';

/** Vectors that the filter magnifies by more than this are kept out of the others. Those less converged would hold them back. */
const LARGEST_GROWTH = 1e6;

/** The logarithm of how much one degree of the filter magnifies `value` over everything below `cutoff`. */
export function growthRate(value: number, cutoff: number): number {
  return Math.acosh(Math.max(1, (2 * value) / cutoff - 1));
}

/**
 * Applies the Chebyshev polynomial that is small on [0, cutoff] to each Ritz vector x (Zhou and Saad).
 *
 * The recurrence carries only the correction t in p(G)·x = p(θ)·(x + t), and keeps t clear of the leading vectors.
 * So nothing grows with p(θ), and a steep spectrum neither collapses the block in float32 nor limits the degree.
 * It applies G `degree − 1` times.
 */
export function filter(engine: Engine, apply: Operator, block: Ritz, cutoff: number, degree: number) {
  const { values, vectors, residuals } = block;
  const points = values.map((value) => Math.max(1, (2 * value) / cutoff - 1));
  const isLeading = values.map((value) => +(degree * growthRate(value, cutoff) > Math.log(LARGEST_GROWTH)));
  // One projection leaves a roundoff of the leading vectors, which must not grow from one product to the next.
  const projections = engine.profile.sumError * values[0] < cutoff ? 1 : 2;
  const byRow = (a: Operand, factors: Float64Array) => engine.times(a, uploadColumn(engine, factors));

  return engine.scope(async () => {
    const leading = degree > 1 && isLeading[0] ? byRow(vectors, isLeading) : undefined;
    // ρ is the ratio of the last two polynomials at each Ritz value.
    let rho = points.map((point) => 1 / point);
    let current = byRow(
      residuals,
      rho.map((ratio) => (2 * ratio) / cutoff),
    );
    let previous: Operand | undefined;
    for (let step = 1; step < degree; step++) {
      const nextRho = rho.map((ratio, i) => 1 / (2 * points[i] - ratio));
      const next = await engine.scope(async () => {
        let image = await apply(current);
        for (let round = 0; leading && round < projections; round++)
          image = await projectOut(engine, image, leading);
        let sum = engine.subtract(engine.add(image, residuals), timesNumber(engine, current, cutoff / 2));
        if (previous)
          sum = engine.subtract(
            sum,
            byRow(
              previous,
              rho.map((ratio) => (ratio * cutoff) / 4),
            ),
          );
        return byRow(
          sum,
          nextRho.map((ratio) => (4 * ratio) / cutoff),
        );
      });
      if (previous) engine.release(previous);
      [previous, current, rho] = [current, next, nextRho];
    }
    return engine.add(vectors, current);
  });
}
