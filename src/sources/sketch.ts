// The images of a few random vectors under G, found in the pass that measures the columns. They cost hardly more than the
// column sums that they replace, and later show how well any vector and value fit G, with no further pass.
import type { Frame } from '../data/frame.js';
import { type Matrix, rowOf, zeros } from '../dense/matrix.js';
import { seededRandom } from '../dense/random.js';
import { dot } from '../dense/runs.js';
import { length, vectorOf } from '../dense/vector.js';
import { type Engine, type Operand, uploadRow } from '../engine/engine.js';
import type { Block } from './blocks.js';
import type { Guess } from './first-look.js';

/** One of these sums the columns. Products run best on multiples of 8. */
const PROBES = 8;

/** Seven Gaussian probes make a vector seem less than a quarter of its length once in 2,500 times. */
export const SKETCH_MARGIN = 4;

/** Measured, on variances that fall as 1/i: a sketch can vouch for about this many components. */
export const FEW_COMPONENTS = 40;

/** Random vectors, whose entries each have a variance of 1 or more, and those vectors times G. */
export interface Sketch {
  readonly probes: Matrix;
  readonly images: Matrix;
}

/** A block's scores along a probe are its rows times `directions`, plus a constant. The first probe is the constant 1. */
export interface Probes {
  readonly directions: Matrix;
  readonly constants: Float64Array;
  /** The root mean square of each column of `directions`. */
  readonly weights: Float64Array;
}

/** Probes that weigh the columns as G will, as far as the guess can tell, and give scores near 1. */
export function randomProbes(
  { center, spread }: Guess,
  { shift, factor }: Required<Frame>,
  eachColumn: boolean,
): Probes {
  const whole = length(spread);
  const weights = factor.map((value, j) => {
    const weight = 1 / (value * (eachColumn ? spread[j] : whole));
    return weight < Infinity ? weight : 0;
  });
  const random = seededRandom(PROBES);
  // Sums of a few even draws are nearly Gaussian, so that no direction is at right angles to them all by design.
  const draw = () => random() + random() + random();
  const directions = zeros(PROBES, weights.length);
  for (let at = weights.length; at < directions.data.length; at++)
    directions.data[at] = Math.fround(draw() * weights[at % weights.length]);
  // Constants as large as the scores make an error in the column sums show as much as one in the products.
  const size = length(
    weights.map((weight, j) => weight * factor[j] * (Math.abs(center[j] - shift[j]) + spread[j])),
  );
  return {
    directions,
    weights,
    constants: vectorOf(PROBES, (i) => (i === 0 ? 1 : Math.fround(size * draw()))),
  };
}

/** A function that gives Σ score·row over a block, for each probe. */
export function probeSums(engine: Engine, probes: Probes): (block: Block) => Promise<Operand> {
  const directions = engine.upload(probes.directions);
  const constants = uploadRow(engine, probes.constants);
  return async ({ values, rootWeights }) => {
    const products = await engine.multiply(values, directions, { transposeB: true });
    const scores = engine.add(
      products,
      rootWeights ? await engine.multiply(rootWeights, constants) : constants,
    );
    return engine.innerProducts(scores, values, 'columns');
  };
}

/** The sketch of G, from each probe's mean of score·row, for rows that (row − offset)·toShares centres and scales. */
export function sketchOf(
  { directions, constants, weights }: Probes,
  means: Matrix,
  offset: Float64Array,
  toShares: Float64Array,
): Sketch | undefined {
  const least = weights.reduce(
    (least, weight, j) => (toShares[j] > 0 ? Math.min(least, weight / toShares[j]) : least),
    Infinity,
  );
  if (!(least > 0 && least < Infinity)) return undefined;
  const [probes, images] = [zeros(PROBES - 1, offset.length), zeros(PROBES - 1, offset.length)];
  for (let i = 1; i < PROBES; i++) {
    const [direction, mean] = [rowOf(directions, i), rowOf(means, i)];
    const meanScore = dot(direction, 0, offset, 0, offset.length) + constants[i];
    rowOf(probes, i - 1).set(direction.map((value, j) => toShares[j] && value / toShares[j] / least));
    rowOf(images, i - 1).set(mean.map((value, j) => ((value - meanScore * offset[j]) * toShares[j]) / least));
  }
  return { probes, images };
}
