import { readFloat64 } from '../data/frame.js';
import { flatTable } from '../data/host-table.js';
import type { Samples } from '../data/samples.js';
import { type Region, requireFinite, type Table, wholeOf } from '../data/table.js';
import { type Matrix, stacked, transpose } from '../dense/matrix.js';
import { waitingValues } from '../engine/device.js';
import type { Engine, Runs } from '../engine/engine.js';

/** A guess at each column's centre and at its typical distance from it. */
export interface Guess {
  readonly center: Float64Array;
  readonly spread: Float64Array;
}

/** Runs of rows are read from this many places, so that sorted data does not mislead the guess. */
const RUNS = 8;
const RUN_LENGTH = 8;

/** A pass over so few numbers costs little, should the guess prove poor. */
const FEW_NUMBERS = 2 ** 10;

/** Very wide data gives fewer rows, to stay within this. */
const MOST_NUMBERS = 2 ** 17;

/** Reads a few runs of rows from across the data. A constant column's centre comes out exact. */
export async function firstLook(engine: Engine, samples: Samples, center: boolean): Promise<Guess> {
  engine.task.throwIfAborted();
  const { columns, rootWeights } = samples;
  const guess = { center: new Float64Array(columns), spread: new Float64Array(columns) };
  const table = atHand((samples.table ?? samples.first)!);
  const runs = chooseRuns(table, rootWeights);
  const regions = Array.from({ length: runs.count }, (_, i) => ({
    ...wholeOf(table),
    row: runs.first + i * runs.step,
    rows: runs.length,
  }));
  const { data } = await (engine.gather && table.kind === 'tensor'
    ? engine.scope(() => engine.download(engine.gather!(table, runs)))
    : readRegions(engine, table, regions));
  const starts: number[] = [];
  const ignored: number[] = [];
  let at = 0;
  for (const region of regions) {
    requireFinite(at === 0 ? data : data.subarray(at), region, table);
    for (let i = 0; i < region.rows; i++, at += columns)
      (rootWeights?.[region.row + i] === 0 ? ignored : starts).push(at);
  }
  const rows = starts.length > 0 ? starts : ignored;
  for (let j = 0; j < columns; j++) {
    const anchor = data[rows[0] + j];
    let offset = 0;
    if (center) for (const start of rows) offset += (data[start + j] - anchor) / rows.length;
    const middle = center ? anchor + offset : 0;
    let distance = 0;
    for (const start of rows) distance += Math.abs(data[start + j] - middle) / rows.length;
    guess.center[j] = middle;
    guess.spread[j] = distance;
  }
  return guess;
}

/** Reading a few rows back from WebGL takes several shaders, so values that are still on the host are read there. */
function atHand(table: Table): Table {
  const values = table.kind === 'tensor' && waitingValues(table.tensor);
  if (!values) return table;
  return {
    ...flatTable(values, [table.rows, table.columns], table.firstRow),
    featureNames: table.featureNames,
  };
}

function chooseRuns({ rows, columns }: Table, rootWeights?: Float64Array): Runs {
  const affordable = Math.max(2, Math.min(RUNS * RUN_LENGTH, Math.floor(MOST_NUMBERS / columns)));
  if (rows <= affordable) return { first: 0, step: 0, count: 1, length: rows };
  if (rows * columns <= FEW_NUMBERS && !rootWeights)
    return { first: 0, step: 0, count: 1, length: 2 * RUN_LENGTH };
  const count = Math.min(RUNS, affordable);
  const length = Math.floor(affordable / count);
  const last = rows - length;
  const first = Math.min(last, rootWeights?.findIndex((weight) => weight > 0) ?? 0);
  return { first, step: Math.floor((last - first) / (count - 1)), count, length };
}

/** The regions' exact values, one under another. */
async function readRegions(engine: Engine, table: Table, regions: Region[]): Promise<Matrix> {
  if (table.kind !== 'tensor') {
    const parts = regions.map((run) => readFloat64(table, run));
    return parts.length === 1 ? parts[0] : stacked(...parts);
  }
  return engine.scope(() => {
    const parts = regions.map((run) => engine.load(table, run, {}));
    return engine.download(engine.join(parts, 'rows'));
  });
}

/** Some whole columns of a table, as a table on the host. */
export async function readColumns(engine: Engine, table: Table, indices: number[]): Promise<Table> {
  const { rows } = table;
  const regions = indices.map((column) => ({ row: 0, column, rows, columns: 1 }));
  const { data } = await readRegions(engine, table, regions);
  return flatTable(transpose({ rows: indices.length, columns: rows, data }).data, [rows, indices.length]);
}

/** Reads one column and throws at its first NaN or Infinity, if it has one. */
export async function requireFiniteColumn(engine: Engine, samples: Samples, column: number): Promise<void> {
  for await (const table of samples.batches()) {
    for (let row = 0; row < table.rows; row += engine.profile.blockLength) {
      const region = {
        row,
        column,
        rows: Math.min(engine.profile.blockLength, table.rows - row),
        columns: 1,
      };
      const { data } = await readRegions(engine, table, [region]);
      requireFinite(data, region, table);
    }
  }
}
