import { type Engine, type Operand, type Term, uploadColumn } from '../engine/engine.js';
import { projectOut } from './orthonormalize.js';
import { type Engines, moved } from './placement.js';
import type { EigenProblem, Ritz } from './ritz.js';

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
export function filter(
  engines: Engines,
  problem: EigenProblem,
  ritz: Ritz,
  cutoff: number,
  degree: number,
): Promise<Operand> {
  const { products: engine, block } = engines;
  const { values } = ritz;
  const points = values.map((value) => Math.max(1, (2 * value) / cutoff - 1));
  const send = (a: Operand) => moved(a, block, engine);

  return engine.scope(async () => {
    const imageOf = await deflated(engines, problem, ritz, cutoff, degree);
    const residuals = await send(ritz.residuals);
    // ρ is the ratio of the last two polynomials at each Ritz value.
    let rho = points.map((point) => 1 / point);
    let current = await send(
      byRow(
        block,
        ritz.residuals,
        rho.map((ratio) => (2 * ratio) / cutoff),
      ),
    );
    let previous: Operand | undefined;
    for (let step = 1; step < degree; step++) {
      const nextRho = rho.map((ratio, i) => 1 / (2 * points[i] - ratio));
      const gains = nextRho.map((ratio) => (4 * ratio) / cutoff);
      const next = await engine.scope(async () =>
        engine.combine([
          { ...(await imageOf(current)), weights: gains },
          { operand: residuals, weights: gains },
          { operand: current, weights: nextRho.map((ratio) => -2 * ratio) },
          ...(previous ? [{ operand: previous, weights: nextRho.map((ratio, i) => -ratio * rho[i]) }] : []),
        ]),
      );
      if (previous) engine.release(previous);
      [previous, current, rho] = [current, next, nextRho];
    }
    return engine.add(await send(ritz.vectors), current);
  });
}

/** A function that gives the images of vectors under G, less their parts along the leading Ritz vectors. */
async function deflated(
  { products: engine, block }: Engines,
  { apply, gram }: EigenProblem,
  { values, vectors, images }: Ritz,
  cutoff: number,
  degree: number,
): Promise<(vectors: Operand) => Promise<Omit<Term, 'weights'>>> {
  const isLeading = values.map((value) => +(degree * growthRate(value, cutoff) > Math.log(LARGEST_GROWTH)));
  const send = (a: Operand) => moved(a, block, engine);
  const leading = degree > 1 && isLeading[0] ? await send(byRow(block, vectors, isLeading)) : undefined;
  // One projection leaves a roundoff of the leading vectors, which must not grow from one product to the next.
  const projections = engine.profile.sumError * values[0] < cutoff ? 1 : 2;

  if (gram && engine.profile.isFused && projections === 1) {
    // Projecting G itself, once, leaves each step a single launch.
    const ones = new Float64Array(gram.rows).fill(1);
    const times = leading
      ? await engine.combine([
          { operand: engine.transpose(await send(images)), times: leading, weights: ones.map(() => -1) },
          { operand: gram, weights: ones },
        ])
      : gram;
    return (operand) => Promise.resolve({ operand, times });
  }
  return async (current) => {
    let image = await apply(current);
    for (let round = 0; leading && round < projections; round++)
      image = await projectOut(engine, image, leading);
    return { operand: image };
  };
}

function byRow(engine: Engine, a: Operand, factors: Float64Array): Operand {
  return engine.times(a, uploadColumn(engine, factors));
}
