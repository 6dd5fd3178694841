// Point sets, centred and brought to a size near 1, on the host or on an engine.
import { readFinite } from '../data/frame.js';
import type { Samples } from '../data/samples.js';
import { type HostTable, type Region, wholeOf } from '../data/table.js';
import { shiftAndScale, squaresOf, subtractMeans } from '../dense/columns.js';
import type { Workspace } from '../dense/kernels/workspace.js';
import { type Matrix, rowOf, scaleRow } from '../dense/matrix.js';
import { scale } from '../dense/runs.js';
import { largestMagnitude, length, sum } from '../dense/vector.js';
import { samplesFor } from '../engine/choose-engine.js';
import type { Engine, Operand } from '../engine/engine.js';
import { Blocks } from '../sources/blocks.js';
import { factorsFor, frameOf } from '../sources/frames.js';
import { measure } from '../sources/moments.js';

/** Points that are read again come in blocks of about this many numbers, so that the work can pause. */
const BLOCK_SIZE = 2 ** 14;

export interface PointSet {
  readonly samples: Samples;
  readonly center: Float64Array;
  /** The power of two by which the centred points are multiplied. */
  readonly factor: number;
  /** Their weighted mean squared length after that. */
  readonly square: number;
}

/** `points` holds them centred, scaled and times the roots of their weights. */
export function centerOnHost(
  samples: Samples,
  center: boolean,
  workspace?: Workspace,
): PointSet & { points: Matrix } {
  const { rows, columns, rootWeights } = samples;
  const points = readFinite(samples.table as HostTable, wholeOf(samples), workspace?.hold(rows, columns));
  const mean = new Float64Array(columns);
  const weights = rootWeights?.map((root) => root * root);
  // The second round removes what rounding left of a large mean.
  for (let round = 0; center && round < 2; round++)
    subtractMeans(points, weights).forEach((value, j) => (mean[j] += value));
  rootWeights?.forEach((root, i) => scaleRow(points, i, root));
  const squares = squaresOf(points);
  // Ordinary points are spared the search for their largest entry.
  const isInRange = squares > 1e-12 && squares < 1e14;
  const [factor] = isInRange ? [1] : factorsFor(Float64Array.of(largestMagnitude(points.data)));
  if (factor !== 1) scale(points.data, 0, rows * columns, factor);
  return { samples, center: mean, factor, square: (isInRange ? squares : squaresOf(points)) / rows, points };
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

/** Runs of rows that cover the points. Only the last has fewer rows than columns. */
export function* regionsOf(samples: Samples): Generator<Region> {
  const step = Math.max(samples.columns, Math.ceil(BLOCK_SIZE / samples.columns));
  for (let row = 0; row < samples.rows; row += step)
    yield { ...wholeOf(samples), row, rows: Math.min(step, samples.rows - row) };
}

/** Some points of a set on the host, less `origin`. Those of weight 0 become 0. */
export function readPoints({ samples }: PointSet, region: Region, origin?: Float64Array): Matrix {
  const points = readFinite(samples.table as HostTable, region);
  shiftAndScale(points, origin);
  for (let i = 0; i < region.rows; i++)
    if (samples.rootWeights?.[region.row + i] === 0) rowOf(points, i).fill(0);
  return points;
}
