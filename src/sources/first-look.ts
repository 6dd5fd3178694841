import { readFloat64 } from '../data/frame.js';
import type { Samples } from '../data/samples.js';
import { type Region, requireFinite, type Table, wholeOf } from '../data/table.js';
import { type Matrix, stacked } from '../dense/matrix.js';
import type { Engine } from '../engine/engine.js';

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
  const { columns, rootWeights } = samples;
  const guess = { center: new Float64Array(columns), spread: new Float64Array(columns) };
  const table = (samples.table ?? samples.first)!;
  const regions = chooseRuns(table, rootWeights);
  const values = await readRegions(engine, table, regions);
  const { data } = values;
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

function chooseRuns(table: Table, rootWeights?: Float64Array): Region[] {
  const affordable = Math.max(2, Math.min(RUNS * RUN_LENGTH, Math.floor(MOST_NUMBERS / table.columns)));
  if (table.rows <= affordable) return [wholeOf(table)];
  if (table.rows * table.columns <= FEW_NUMBERS && !rootWeights)
    return [{ ...wholeOf(table), rows: 2 * RUN_LENGTH }];
  const runs = Math.min(RUNS, affordable);
  const rows = Math.floor(affordable / runs);
  const last = table.rows - rows;
  const starts = Array.from({ length: runs }, (_, i) => Math.floor((i * last) / (runs - 1)));
  if (rootWeights)
    starts[0] = Math.min(
      last,
      rootWeights.findIndex((weight) => weight > 0),
    );
  return starts.map((row) => ({ ...wholeOf(table), row, rows }));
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
