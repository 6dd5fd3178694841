// From trusted eigenpairs to a decomposition: the one rule for k, null directions, the residual and the signs.
import { LARGEST_DEFECT } from '../accuracy/promise.js';
import { gramError, scoreNoise } from '../accuracy/rounding.js';
import { squaresOf } from '../dense/columns.js';
import { type Matrix, rowOf, rowRange, scaled, scaleRow, selectRows, zeros } from '../dense/matrix.js';
import { isOrthonormal } from '../dense/orthogonality.js';
import { randomMatrix, seededRandom } from '../dense/random.js';
import { fixSigns } from '../dense/signs.js';
import { largestMagnitude, length, sum } from '../dense/vector.js';
import { backendFailure } from '../engine/device.js';
import { HostEngine } from '../engine/host-engine.js';
import { requireModelRoom } from '../limits.js';
import type { Brief, Outcome, Solver } from '../solvers/attempt.js';
import { countFor } from '../solvers/goal.js';
import { MOST_ROUGH_ROWS, orthonormalize } from '../solvers/orthonormalize.js';
import { type ColumnSummary, magnitudesAlong, type Source, variancesAlong } from '../sources/source.js';
import type { Settings } from './settings.js';

/** What really ran. */
export interface FitInfo {
  /** The tfjs backend's name. The float64 fallback reports that of the plain JavaScript one, cpu. */
  readonly backend: string;
  readonly precision: 'float32' | 'float64';
  /** `'none'` for a model that was fitted elsewhere. */
  readonly solver: Solver | 'none';
  /** Cycles of the QR iteration; for the other solvers, passes of refinement. */
  readonly iterations: number;
}

export interface Decomposition {
  /** Orthonormal rows. */
  readonly components: Matrix;
  readonly variances: Float64Array;
  /** The components whose spread is only rounding. */
  readonly nullComponents: readonly number[];
  readonly totalVariance: number;
  /** The variance of each scaled column, or 0 where that is only the rounding of its numbers. */
  readonly columnVariances: Float64Array;
  /** The variance outside the components. Subtracting them from the total could lose all its digits. */
  readonly residualVariance: number;
  readonly mean: Float64Array;
  readonly scale?: Float64Array;
  readonly info: FitInfo;
}

/** In float32, what the components leave is found by subtraction for as long as that errs by less than this at worst. */
const FLOAT32_RESIDUAL_ERROR = 5e-3;

/** `inputNoise` allows for a whole spacing. Rounding stays within half of one, and on average adds less than this share. */
const MEAN_INPUT_NOISE = 1 / 8;

/** Float64 rounds a score by a few roundoffs of the whole row. A spread below this share of that cannot be whitened to 1e-3. */
const RESOLUTION = 3e-13;

/** No rounding changes the length of a unit vector by this much. */
const LARGEST_LENGTH_ERROR = 1e-3;

export async function finish(outcome: Outcome, brief: Brief): Promise<Decomposition> {
  const { source, pairs, verdict, solver, iterations } = outcome;
  const { mean, scale, inputNoise } = source.columns;
  const { backend, precision } = source.engine.profile;
  source.engine.task.begin('finish', 0.9);

  const cleaned = verdict!.noise.map((level, i) =>
    i < source.maxRank && pairs.values[i] > level ? pairs.values[i] : 0,
  );
  // A small column's true variance can lie below a larger column's noise.
  const order = [...cleaned.keys()].sort((a, b) => cleaned[b] - cleaned[a]);
  const sorted = Float64Array.from(order, (i) => cleaned[i]);
  const count = countFor(brief, pairs.values) ?? order.length;
  requireModelRoom(count, mean.length);
  const shares = sorted.subarray(0, count);
  const vectors = selectRows(pairs.vectors, order.slice(0, count));

  const components = source.scores
    ? await wideComponents(source, vectors, shares, brief.seed)
    : atUnitLength(vectors);
  const outside = await shareOutside(outcome, vectors, sorted, brief);
  fixSigns(components);

  // A whole spectrum's own sum has the rounding of its parts, so their ratios are right however near they come to 1.
  const { totalVariance: unit } = source.columns;
  const isWhole = precision === 'float32' && pairs.values.length === source.size;
  // Wide data's noise was reckoned for its few directions, each of which gathers that of many columns.
  const noiseInAll = MEAN_INPUT_NOISE * sum(inputNoise) * (source.size / mean.length);
  return {
    components,
    variances: shares.map((share) => share * unit),
    nullComponents: nullsAmong(components, shares, source.columns),
    totalVariance: isWhole ? unit * sum(pairs.values) : unit,
    columnVariances: source.columns.shares.map((share, j) => (share > inputNoise[j] ? share * unit : 0)),
    residualVariance: outside > noiseInAll ? outside * unit : 0,
    mean,
    scale,
    info: { backend, precision, solver, iterations },
  };
}

/** The components whose spread could be only rounding: that of the input, of the mean, or of float64's products. */
function nullsAmong(components: Matrix, shares: Float64Array, columns: ColumnSummary): number[] {
  const { mean, scale, totalVariance, inputNoise } = columns;
  // The mean's rounding is the same in every row, so it adds up over the columns instead of averaging out.
  const gain = Number.EPSILON / 2 / Math.sqrt(totalVariance);
  const meanErrors = mean.map((value, j) =>
    inputNoise[j] > 0 ? (gain * Math.abs(value)) / (scale?.[j] ?? 1) : 0,
  );
  const most = largestMagnitude(inputNoise) + length(meanErrors) ** 2;
  const noiseAlong = (row: Matrix) =>
    variancesAlong(row, inputNoise)[0] + magnitudesAlong(row, meanErrors)[0] ** 2;
  return [...shares.keys()].filter(
    (i) =>
      shares[i] <= RESOLUTION ** 2 ||
      (shares[i] <= most && shares[i] <= noiseAlong(rowRange(components, i, i + 1))),
  );
}

/** Data with no variance has every direction for a component. */
export function withoutVariance(
  { engine: { profile }, columns: { mean, scale } }: Source,
  settings: Settings,
): Decomposition {
  const { count = 1, solver } = settings;
  const components = zeros(count, mean.length);
  for (let i = 0; i < count; i++) rowOf(components, i)[i] = 1;
  const variances = new Float64Array(count);
  const info = {
    backend: profile.backend,
    precision: profile.precision,
    solver: solver === 'auto' ? 'eig' : solver,
    iterations: 0,
  };
  return {
    components,
    variances,
    nullComponents: [...variances.keys()],
    totalVariance: 0,
    columnVariances: new Float64Array(mean.length),
    residualVariance: 0,
    mean,
    scale,
    info,
  };
}

/** The components of wide data: its scores along the vectors of G, made orthonormal. */
async function wideComponents(
  source: Source,
  vectors: Matrix,
  shares: Float64Array,
  seed: number,
): Promise<Matrix> {
  const { engine } = source;
  const random = seededRandom(seed);
  // Scores of unit length stay in float32's range. A null vector has none, and any direction will do for it.
  const real = shares.filter((share) => share > 0);
  const units = scaled(
    rowRange(vectors, 0, real.length),
    real.map((share) => 1 / Math.sqrt(share)),
  );
  const parts = [await source.scores!(units)];
  if (real.length < shares.length)
    parts.push(engine.upload(randomMatrix(shares.length - real.length, parts[0].columns, random)));
  const scores = engine.join(parts, 'rows');

  // For a few rows, what a GPU cannot do without a readback is done sooner on the host.
  const isRough = engine.profile.isGpu && scores.rows <= MOST_ROUGH_ROWS;
  const rows = isRough
    ? (engine.roughlyOrthonormal?.(scores) ?? scores)
    : await orthonormalize(engine, scores, random);
  const components = atUnitLength(await engine.download(rows), isRough ? 1 : rows.rows);
  // Float32 judged its own work, with sums that can hide a lean.
  if (engine.profile.precision === 'float64' || isOrthonormal(components, LARGEST_DEFECT)) return components;
  return orthonormalize(new HostEngine(engine.task), components, random) as Promise<Matrix>;
}

/** Overwrites the rows. The first `sure` of them are near unit length already, unless the device has failed. */
function atUnitLength(rows: Matrix, sure = rows.rows): Matrix {
  for (let i = 0; i < rows.rows; i++) {
    const size = Math.sqrt(squaresOf(rows, i * rows.columns, rows.columns));
    if (i < sure && !(Math.abs(size - 1) < LARGEST_LENGTH_ERROR))
      throw backendFailure(`a unit vector came back with length ${size}`);
    if (size > 0) scaleRow(rows, i, 1 / size);
  }
  return rows;
}

/** The share of the variance that the kept `vectors` leave. `shares` also has those of the vectors that were dropped. */
async function shareOutside(
  { source, pairs }: Outcome,
  vectors: Matrix,
  shares: Float64Array,
  brief: Brief,
): Promise<number> {
  const count = vectors.rows;
  const { profile } = source.engine;
  if (count >= Math.min(source.maxRank, source.size) || shares[count - 1] === 0) return 0;
  const difference = 1 - sum(shares.subarray(0, count));
  const isWhole = shares.length === source.size;
  const dropped = sum(shares.subarray(count));
  if (!source.centered) return isWhole ? dropped : difference;
  const { relative } = brief.aim(shares[0]);
  const error = gramError(source, 1) + sum(pairs.truncation ?? []);
  if (error < (profile.precision === 'float32' ? FLOAT32_RESIDUAL_ERROR : relative) * difference)
    return difference;
  if (isWhole && sum(pairs.rounding.subarray(count)) < relative * dropped) return dropped;
  // Vectors that are orthonormal only to rounding leave a trace of the leading variance after one round.
  const rounds = difference > 2 * profile.sumError ? 1 : 2;
  const measured = await (await source.centered(false)).shareOutside(vectors, rounds);
  return measured > scoreNoise(profile, 1) + count * profile.roundoff ** 2 ? measured : 0;
}
