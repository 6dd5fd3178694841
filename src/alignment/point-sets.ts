// Point sets, centred and brought to a size near 1, on the host or on an engine.
import { readFinite } from '../data/frame.js';
import type { Samples } from '../data/samples.js';
import type { HostTable } from '../data/table.js';
import type { Matrix } from '../dense/matrix.js';
import { largestMagnitude, length, sum } from '../dense/vector.js';
import { samplesFor } from '../engine/choose-engine.js';
import type { Engine, Operand } from '../engine/engine.js';
import { Blocks } from '../solvers/blocks.js';
import { factorsFor, frameOf, measure } from '../solvers/moments.js';

export interface PointSet {
  readonly samples: Samples;
  readonly center: Float64Array;
  /** The power of two by which the centred points are multiplied. */
  readonly factor: number;
  /** Their weighted mean squared length after that. */
  readonly square: number;
}

/** `points` holds them centred, scaled and times the roots of their weights. */
export function centerOnHost(samples: Samples, center: boolean): PointSet & { points: Matrix } {
  const { rows, columns, rootWeights } = samples;
  const points = readFinite(samples.table as HostTable);
  const { data } = points;
  const mean = new Float64Array(columns);
  // The second round removes what rounding left of a large mean.
  for (let round = 0; center && round < 2; round++) {
    for (let j = 0; j < columns; j++) {
      let total = 0;
      for (let i = 0; i < rows; i++) total += data[i * columns + j] * (rootWeights ? rootWeights[i] ** 2 : 1);
      const offset = total / rows;
      for (let i = 0; i < rows; i++) data[i * columns + j] -= offset;
      mean[j] += offset;
    }
  }
  if (rootWeights) for (let at = 0; at < data.length; at++) data[at] *= rootWeights[Math.floor(at / columns)];
  const [factor] = factorsFor(Float64Array.of(largestMagnitude(data)));
  let squares = 0;
  for (let at = 0; at < data.length; at++) squares += (data[at] *= factor) ** 2;
  return { samples, center: mean, factor, square: squares / rows, points };
}

export async function centerOnEngine(engine: Engine, given: Samples, center: boolean): Promise<PointSet> {
  const samples = await samplesFor(engine, given);
  const { mean, spread } = await measure(engine, samples, { center, eachColumn: false, withScatter: false });
  const [factor] = factorsFor(Float64Array.of(length(spread)), 16);
  return { samples, center: mean, factor, square: sum(spread.map((value) => (value * factor) ** 2)) };
}

/** The sum of `term` over matching blocks of two point sets. */
export function sumOverPairs(
  engine: Engine,
  moving: PointSet,
  target: PointSet,
  term: (moving: Operand, target: Operand) => Promise<Operand>,
): Promise<Matrix> {
  const [movingFrame, targetFrame] = [moving, target].map(({ center, factor }) =>
    frameOf(
      center,
      center.map(() => factor),
    ),
  );
  return engine.scope(async () => {
    const [total] = await new Blocks(engine, moving.samples, movingFrame).sum(async (block) => {
      const other = engine.load(target.samples.table!, block.region, targetFrame);
      return [await term(block.values, block.rootWeights ? engine.times(other, block.rootWeights) : other)];
    });
    return engine.download(total);
  });
}
