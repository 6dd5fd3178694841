// A long matrix is first compressed on an engine, so that only a small core is factored on the host.
import { readFinite } from '../data/frame.js';
import { flatTable } from '../data/host-table.js';
import { samplesOf } from '../data/samples.js';
import { type Table, wholeOf } from '../data/table.js';
import type { MatrixData } from '../data/types.js';
import { householderQr } from '../dense/householder-qr.js';
import { type Matrix, rowRange, scaled, transpose } from '../dense/matrix.js';
import { normalize } from '../dense/normalize.js';
import { seededRandom } from '../dense/random.js';
import { fixSigns } from '../dense/signs.js';
import { thinSvd, transposedSvd } from '../dense/thin-svd.js';
import { onHost, runOnEngine } from '../engine/choose-engine.js';
import type { Engine } from '../engine/engine.js';
import type { Profile } from '../engine/profile.js';
import { costsOf } from '../fit/costs.js';
import { fit } from '../fit/fit.js';
import type { ComputeOptions } from '../fit/options.js';
import { MAX_DENSE_SIDE, MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import { orthonormalize } from '../solvers/orthonormalize.js';
import { passCost } from '../sources/blocks.js';
import { factorsFor } from '../sources/frames.js';
import { rowsProblem } from '../sources/rows.js';
import type { Task } from '../task.js';
import { type Factor, type Factoring, factorize, type LeadingOptions, type Values } from './results.js';

/** The matrix, or its transpose, is basisᵀ·core for some orthonormal basis. `expand` multiplies rows by that. */
interface Compressed {
  readonly core: Matrix;
  readonly isTransposed: boolean;
  expand(rows: Matrix): Promise<Matrix>;
}

/** The thin SVD, a = u·diag(s)·vᵀ, or its `k` leading terms. Vectors are columns, and `s` falls. */
export function svd<Input extends MatrixData>(
  a: Input,
  options: LeadingOptions = {},
): Promise<{ u: Factor<Input>; s: Values<Input>; v: Factor<Input> }> {
  return factorize(a, options, true, (table, settings, task) =>
    withCompressed(
      table,
      settings,
      task,
      table.rows < table.columns,
      async ({ core, isTransposed, expand }) => {
        const { count } = settings;
        const inner = await task.run(thinSvd(core));
        const whole = {
          values: inner.values.subarray(0, count),
          left: await expand(rowRange(inner.left, 0, count)),
          right: rowRange(inner.right, 0, count),
        };
        const { values, left, right } = isTransposed ? transposedSvd(whole) : whole;
        return { u: transpose(scaled(left, fixSigns(right))), s: values, v: transpose(right) };
      },
    ),
  );
}

/** The thin QR factorization. `q` has orthonormal columns whatever the rank, and `r` a non-negative diagonal. */
export function qr<Input extends MatrixData>(
  a: Input,
  options: ComputeOptions = {},
): Promise<{ q: Factor<Input>; r: Factor<Input> }> {
  return factorize(a, options, false, (table, settings, task) =>
    withCompressed(table, settings, task, false, async ({ core, expand }) => {
      const { q, r } = await task.run(householderQr(core));
      return { q: transpose(await expand(transpose(q))), r };
    }),
  );
}

function withCompressed<T>(
  table: Table,
  settings: Factoring,
  task: Task,
  isTransposed: boolean,
  use: (compressed: Compressed) => Promise<T>,
): Promise<T> {
  const { count } = settings;
  const size = Math.min(table.rows, table.columns);
  const length = Math.max(table.rows, table.columns);
  requireAtMost(count, MAX_DENSE_SIDE, 'The number of vectors', 'Use svd with a smaller k.');
  requireAtMost(count * length, MAX_MODEL_SIZE, 'The size of the longer factor', 'Use svd with a smaller k.');
  const sides = { shortSide: size, longSide: length };
  // Reflections run at under half the speed of a product.
  const whole = (profile: Profile) => (10 * size * size * length) / profile.flopsPerMs;
  const compressing = (profile: Profile) =>
    costsOf(profile, { ...sides, count, hasGram: false }, 'auto').least +
    3 * passCost(profile, sides, 3 * count) +
    ((isTransposed || table.rows >= table.columns ? size : length) * count * count) / 1e6;
  const isWhole = (profile: Profile) =>
    profile.precision === 'float64' && (count > size / 4 || whole(profile) < compressing(profile));
  return runOnEngine({
    precision: settings.precision,
    task,
    table,
    cost: (profile) => (isWhole(profile) ? whole(profile) : compressing(profile)),
    async run(engine) {
      const readable = engine.profile.precision === 'float32' ? table : await onHost(table, task);
      task.begin('solve', 0.1);
      if (!isWhole(engine.profile)) return use(await compress(engine, readable, settings, isTransposed));
      return use({
        core: readFinite(await onHost(readable, task)),
        isTransposed: false,
        expand: (rows) => Promise.resolve(rows),
      });
    },
  });
}

/** Scores along the principal axes are nearly orthogonal, so Cholesky QR loses nothing of their span. */
async function compress(
  engine: Engine,
  input: Table,
  settings: Factoring,
  isTransposed: boolean,
): Promise<Compressed> {
  const { table, gain } = await nearOne(input, engine.task);
  const { precision } = engine.profile;
  const options = { nComponents: settings.count, center: false, ddof: 0, precision };
  const { components, totalVariance } = await fit(rowsProblem(samplesOf(table)), options, engine.task);
  const [factor] = factorsFor(Float64Array.of(Math.sqrt(totalVariance)), 16);
  const given = engine.load(
    table,
    wholeOf(table),
    factor === 1 ? {} : { factor: new Float64Array(table.columns).fill(factor) },
  );
  const wide = isTransposed ? given : engine.transpose(given);
  const axes = engine.upload(components);
  const basis = isTransposed
    ? axes
    : await orthonormalize(engine, await engine.multiply(axes, wide), seededRandom(0));
  const core = await engine.download(await engine.innerProducts(basis, wide, 'rows'));
  return {
    core: { ...core, data: core.data.map((value) => value / factor / gain) },
    isTransposed,
    expand: async (rows) => engine.download(await engine.multiply(engine.upload(rows), basis)),
  };
}

/** Plain data may be so large or so small that its variances would not fit in float64. */
async function nearOne(table: Table, task: Task): Promise<{ table: Table; gain: number }> {
  if (table.kind === 'tensor') return { table, gain: 1 };
  const matrix = readFinite(table);
  const gain = await task.run(normalize(matrix));
  return { table: flatTable(matrix.data, [matrix.rows, matrix.columns]), gain };
}
