// The fits that fill missing cells: `missing: 'mean'` and `'estimate'`.
import { flatTable } from '../data/host-table.js';
import { nonNegative, readVector } from '../data/options.js';
import type { Reading } from '../data/reading.js';
import { requireEnough, samplesOf } from '../data/samples.js';
import type { HostTable, Table } from '../data/table.js';
import type { FitData } from '../data/types.js';
import type { Matrix } from '../dense/matrix.js';
import { shouldYield } from '../dense/pace.js';
import { sum, vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import { onHost } from '../engine/choose-engine.js';
import { withTable } from '../engine/hold.js';
import { describe, PCAError } from '../errors.js';
import { estimate } from '../missing/estimate.js';
import { copyOfRows, countHoles, rowsWhere, weightsOf } from '../missing/holes.js';
import { type ObservedColumns, observedColumns } from '../missing/observed-columns.js';
import { rowsProblem } from '../sources/rows.js';
import { standardDeviations } from '../sources/spreads.js';
import { isStream } from '../streaming/source.js';
import type { Task } from '../task.js';
import { fit } from './fit.js';
import type { PCAOptions } from './options.js';
import type { FittedParameters } from './parameters.js';

/** A variance errs by about the distance to the maximum, so these are below what is promised. */
const TOLERANCE = { auto: 2e-5, float64: 1e-10 };

/** EM only starts from the filled rows' components, so they need few digits. */
const START_TOLERANCE = 1e-2;

const MAX_ITERATIONS = 1000;

/** The rows as a copy in which NaN marks a missing cell. */
interface Incomplete {
  readonly x: HostTable & Matrix;
  readonly weights?: Float64Array;
  readonly columns: ObservedColumns;
}

export function fitIncomplete(
  x: FitData,
  options: PCAOptions,
  reading: Reading,
  task: Task,
): Promise<FittedParameters> {
  const { missing, ddof = 1 } = options;
  if (isStream(x)) {
    throw new PCAError(
      'INVALID_OPTION',
      `missing: '${missing}' needs all the rows at once, but got a stream. Pass a matrix, or use missing: 'drop'.`,
    );
  }
  return withTable(x, reading, async (given) => {
    requireEnough(samplesOf(given, options.weights), ddof);
    if (missing === 'estimate') requireEstimable(options, given.columns);
    task.begin('measure', 0.05);
    const table = await onHost(given, task);
    const holes = await task.run(countHoles(table));
    const all = options.weights && readVector('weights', options.weights, table.rows, nonNegative);
    // A row that has no cell has no part in the likelihood.
    const kept = rowsWhere(holes, (count) => missing === 'mean' || count < table.columns);
    const weights = weightsOf(kept, all);
    const copy = await task.run(copyOfRows(table, kept, new Float64Array(kept.length * table.columns)));
    const columns = await task.run(observedColumns(copy, table, weights));
    const rows = { x: copy, weights, columns };

    const isComplete = kept.every((i) => holes[i] === 0 || all?.[i] === 0);
    const fitted =
      missing === 'estimate' && !isComplete
        ? await fitByEm(rows, options, task)
        : await fitRows(
            holes.some(Boolean) ? await task.run(filled(rows, copy.data)) : given,
            weights,
            options,
            task,
          );
    return missing === 'mean'
      ? { ...fitted, observedMean: columns.mean }
      : { ...fitted, estimatedComponents: fitted.components.rows };
  });
}

function requireEstimable({ nComponents, precision }: PCAOptions, columns: number): void {
  if (typeof nComponents !== 'number' || nComponents < 1 || nComponents >= columns) {
    throw new PCAError(
      'INVALID_OPTION',
      `missing: 'estimate' needs nComponents to be a count below the number of columns, ${columns}, but it is ${describe(nComponents)}.`,
    );
  }
  if (precision !== 'float32') return;
  throw new PCAError(
    'INVALID_OPTION',
    "missing: 'estimate' runs in float64 on the CPU. Leave out precision: 'float32', or use missing: 'mean'.",
  );
}

/** The rows with each column's mean in its missing cells, written to `data`. */
function* filled({ x, columns: { mean } }: Incomplete, data: Float64Array): Work<HostTable> {
  for (let i = 0, at = 0; i < x.rows; i++) {
    for (let j = 0; j < x.columns; j++, at++) data[at] = Number.isNaN(x.data[at]) ? mean[j] : x.data[at];
    if (shouldYield(4 * x.columns)) yield;
  }
  return { ...x, ...flatTable(data, [x.rows, x.columns]), epsilon: x.epsilon };
}

function fitRows(table: Table, weights: Float64Array | undefined, options: PCAOptions, task: Task) {
  const samples = samplesOf(table, weights);
  requireEnough(samples, options.ddof ?? 1);
  return fit(rowsProblem(samples), options, task);
}

async function fitByEm(rows: Incomplete, options: PCAOptions, task: Task): Promise<FittedParameters> {
  const { x, weights, columns } = rows;
  const { center = true, ddof = 1, precision = 'auto', maxIterations = MAX_ITERATIONS } = options;
  const scale = options.scale === true ? observedDeviations(rows, center, ddof) : options.scale;
  const start = await fitRows(
    await task.run(filled(rows, new Float64Array(x.data.length))),
    weights,
    {
      ...options,
      scale,
      whiten: false,
      precision: 'float64',
      tolerance: START_TOLERANCE,
      maxIterations: undefined,
    },
    task.quiet(),
  );
  const asked = { whiten: options.whiten ?? false, standardize: options.scale === true, precision };
  if (start.totalVariance === 0) return { ...start, ...asked };

  const count = start.nSamples!;
  const settings = {
    center,
    correction: count / (count - ddof),
    shares: vectorOf(x.rows, (i) => (weights?.[i] ?? 1) / count),
    spread: columns.spread,
    tolerance: options.tolerance ?? TOLERANCE[precision as keyof typeof TOLERANCE],
    maxEvaluations: maxIterations,
  };
  const { iterations, ...found } = await estimate(x, start, settings, task);
  const { variances, residualVariance } = found;
  return {
    ...start,
    ...asked,
    ...found,
    nullComponents: [...variances.keys()].filter((i) => variances[i] === 0),
    totalVariance: sum(variances) + residualVariance,
    info: { ...start.info, iterations },
  };
}

/** Each column's standard deviation over the cells that it has. Where they are too few for ddof, it goes without. */
function observedDeviations({ x, columns }: Incomplete, center: boolean, ddof: number): Float64Array {
  const { mean, spread, counts } = columns;
  const { epsilon } = x;
  return counts.map((count, j) => {
    const spreads = {
      mean: Float64Array.of(center ? mean[j] : 0),
      spread: Float64Array.of(center ? spread[j] : Math.hypot(spread[j], mean[j])),
    };
    return standardDeviations(spreads, { count, epsilon }, count > ddof ? ddof : 0)[0];
  });
}
