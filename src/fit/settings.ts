// A fit's options, checked against the data's shape and with their defaults filled in.
import { positive, readVector } from '../data/options.js';
import { PCAError } from '../errors.js';
import { MAX_DENSE_SIDE, MAX_HOUSEHOLDER_SIDE, requireAtMost, requireModelRoom } from '../limits.js';
import type { Solver, SolverSettings } from '../solvers/attempt.js';
import type { DataShape, Preprocessing, Problem } from '../sources/source.js';
import type { PCAOptions } from './options.js';

export interface Settings extends SolverSettings, Preprocessing {
  readonly solver: Solver | 'auto';
}

export function settingsFor(options: PCAOptions, { rows, columns }: DataShape): Settings {
  const { nComponents, scale = false } = options;
  const most = Math.min(rows, columns);
  if (typeof nComponents === 'number' && nComponents > most) {
    throw new PCAError(
      'INVALID_OPTION',
      `nComponents is ${nComponents}, but data of shape [${rows}, ${columns}] has at most ${most} components.`,
    );
  }
  if (nComponents === 'mle' && rows < columns) {
    throw new PCAError(
      'INVALID_OPTION',
      `nComponents: 'mle' needs at least as many rows as columns, but the shape is [${rows}, ${columns}]. ` +
        'Give a count or a share.',
    );
  }
  const wanted = typeof nComponents === 'number' ? nComponents : most;
  return {
    count: wanted >= 1 ? wanted : undefined,
    share: wanted < 1 ? wanted : undefined,
    most,
    center: options.center ?? true,
    scale: typeof scale === 'boolean' ? scale : readVector('scale', scale, columns, positive),
    whiten: (options.whiten ?? false) || nComponents === 'mle',
    ddof: options.ddof ?? 1,
    precision: options.precision ?? 'auto',
    solver: options.solver ?? 'auto',
    orthogonalizer: options.orthogonalizer ?? 'cholesky',
    tolerance: options.tolerance,
    maxIterations: options.maxIterations ?? 100,
    seed: options.seed ?? 0,
  };
}

/** Refuses options that do not suit rows of this width, however many of them are to come. */
export function requireFitForWidth(options: PCAOptions, columns: number): void {
  const { nComponents } = options;
  if (typeof nComponents === 'number' && nComponents > columns) {
    throw new PCAError(
      'INVALID_OPTION',
      `nComponents is ${nComponents}, but the rows have only ${columns} columns.`,
    );
  }
  settingsFor(options, { rows: Infinity, columns });
}

export function refuseFloat32Svd({ solver, precision }: PCAOptions): void {
  if (solver !== 'svd' || precision !== 'float32') return;
  throw new PCAError(
    'INVALID_OPTION',
    "In float32, solver: 'svd' reads the rows several times. Use another solver or precision, or pass PCA.fit " +
      'a matrix or a tf.data.Dataset.',
  );
}

/** Refuses a fit before its memory is taken. */
export function requireRoom({ shape, shortSide }: Problem, settings: Settings): void {
  const { count = 1, solver, orthogonalizer, precision } = settings;
  requireModelRoom(count, shape.columns);
  const sideFor = (option: string) => `The data's shorter side, for ${option},`;
  if (solver === 'eig' || solver === 'svd')
    requireAtMost(shortSide, MAX_DENSE_SIDE, sideFor(`solver: '${solver}'`), "Use 'auto' or 'qr'.");
  if (orthogonalizer === 'householder' && precision !== 'float64') {
    const advice = "tf.linalg.qr would exhaust memory; use 'cholesky'.";
    requireAtMost(shortSide, MAX_HOUSEHOLDER_SIDE, sideFor("orthogonalizer: 'householder'"), advice);
  }
}
