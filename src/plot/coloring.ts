// Turns the `color` option into a colour scale, its legend and, for labels, the rows' groups.
import * as Plot from '@observablehq/plot';
import type { Tensor } from '@tensorflow/tfjs-core';
import { isPlainObject, isRecord, isTensor } from '../data/table.js';
import { describe, PCAError } from '../errors.js';
import { extentOf, type Interval } from './interval.js';
import { type Banner, ramp, type Swatch, swatches } from './legend.js';
import { merged } from './options.js';
import { readNow } from '../analysis/readback.js';
import { formatCount } from './text.js';
import { MUTED } from './theme.js';

/** One label or number for each row, or the name of the field of the data that holds them. */
export type ColorValues = ArrayLike<unknown> | Tensor | string;

type ColorScale = NonNullable<Plot.PlotOptions['color']>;

/** The values alone, or Plot's options for the colour scale with the values as `value`. */
export type ColorOption = ColorValues | (ColorScale & { value?: ColorValues });

export interface Coloring {
  /** One for each row. A missing one is `undefined`. */
  readonly values?: readonly unknown[];
  readonly scale?: ColorScale;
  readonly legend?: Banner;
  /** The labels that have a colour, each with its symbol. A ramp has none. */
  readonly groups?: ReadonlyMap<unknown, Plot.SymbolType>;
}

/** Each symbol tells another round of the colours apart. */
const SYMBOLS = ['circle', 'triangle', 'square', 'cross'] as const;

/** Plot's ten colours in each of the symbols. */
const MAX_GROUPS = 10 * SYMBOLS.length;

const byLabel = new Intl.Collator('en', { numeric: true }).compare;

export function coloringOf(option: ColorOption | undefined, x: unknown, rows: number): Coloring {
  const isScale = isRecord(option) && isPlainObject(option);
  const { value, ...theirs } = (isScale ? option : { value: option }) as ColorScale & { value?: unknown };
  if (value === undefined) return { scale: isScale ? theirs : undefined };

  const given = readValues(typeof value === 'string' ? fieldOf(x, value) : value, rows);
  // Two dates for one moment are different objects, but must be one group.
  const values = isOrdinal(theirs)
    ? given.map((each) => (each instanceof Date ? Plot.formatIsoDate(each) : each))
    : given;
  const counts = new Map<unknown, number>();
  for (const each of values) if (each !== undefined) counts.set(each, (counts.get(each) ?? 0) + 1);
  const base = { label: typeof value === 'string' ? value : undefined, unknown: MUTED };
  const scale = merged({ color: base }, { color: theirs }).color!;
  return areLabels([...counts.keys()], theirs) ? byGroup(values, counts, scale) : byRamp(values, scale);
}

function fieldOf(x: unknown, name: string): unknown {
  if (isRecord(x) && name in x) return x[name];
  if (Array.isArray(x) && x.some((row) => isRecord(row) && name in row))
    return x.map((row: Record<string, unknown>) => row[name]);
  throw new PCAError(
    'INVALID_OPTION',
    `color names the field ${describe(name)}, which the data lacks. Name a field of its records, or pass one value for each row.`,
  );
}

function readValues(given: unknown, rows: number): unknown[] {
  const list = !isTensor(given) ? given : given.dtype === 'string' ? given.dataSync() : readNow(given);
  if (typeof list !== 'object' || list === null || !('length' in list)) {
    throw new PCAError(
      'INVALID_OPTION',
      `color must be an array, a tensor or the name of a field, but is ${describe(given)}.`,
    );
  }
  if (list.length !== rows) {
    throw new PCAError(
      'INVALID_OPTION',
      `color must have a value for each of the ${rows} rows, but has ${describe(list.length)}.`,
    );
  }
  return Array.from(list as ArrayLike<unknown>, (value, row) => {
    if (value instanceof Date) return Number.isNaN(value.getTime()) ? undefined : value;
    if (typeof value === 'number') return Number.isFinite(value) ? value : undefined;
    if (value === null || value === '') return undefined;
    if (!['object', 'function', 'symbol'].includes(typeof value)) return value;
    throw new PCAError(
      'INVALID_OPTION',
      `color[${row}] must be a label or a number, but is ${describe(value)}.`,
    );
  });
}

const isOrdinal = ({ type }: ColorScale) => type === 'categorical' || type === 'ordinal';

/** Whole numbers are taken for classes while each can have a look of its own. */
function areLabels(distinct: unknown[], scale: ColorScale): boolean {
  if (scale.type) return isOrdinal(scale);
  if (distinct.length <= MAX_GROUPS && distinct.every(Number.isInteger)) return true;
  return !distinct.every((value) => typeof value === 'number' || value instanceof Date);
}

function byGroup(values: unknown[], counts: Map<unknown, number>, given: ColorScale): Coloring {
  const domain = given.domain ? [...(given.domain as Iterable<unknown>)] : largestGroups(counts);
  const scale: ColorScale = { type: 'categorical', ...given, domain };
  const { apply } = Plot.scale({ color: scale });
  const format = typeof scale.tickFormat === 'function' ? scale.tickFormat : String;
  const uses = new Map<string, number>();
  const entries: Swatch[] = domain.map((label, index) => {
    const color = apply(label) as string;
    const round = uses.get(color) ?? 0;
    uses.set(color, round + 1);
    return { label: `${format(label, index)}`, color, symbol: SYMBOLS[round % SYMBOLS.length] };
  });
  const groups = new Map(domain.map((label, index) => [label, entries[index].symbol!]));

  const others = [...counts.keys()].filter((label) => !groups.has(label)).length;
  const rest = [others > 0 && `${formatCount(others)} more`, values.includes(undefined) && 'no label'];
  const label = rest.filter(Boolean).join(', or ');
  if (label) entries.push({ label, color: scale.unknown as string, symbol: 'circle' });
  return { values, scale, groups, legend: swatches(entries, scale.label) };
}

function largestGroups(counts: Map<unknown, number>): unknown[] {
  return [...counts.keys()]
    .sort((a, b) => counts.get(b)! - counts.get(a)!)
    .slice(0, MAX_GROUPS)
    .sort((a, b) => (typeof a === 'number' && typeof b === 'number' ? a - b : byLabel(`${a}`, `${b}`)));
}

function byRamp(values: unknown[], given: ColorScale): Coloring {
  const isTemporal = values.some((value) => value instanceof Date);
  const ours: ColorScale = given.range || given.interpolate ? {} : { scheme: 'viridis' };
  const scale = { ...ours, ...given };
  const interval: Interval = extentOf(values.map(Number));
  if (interval[0] > interval[1]) return { scale };
  const format = isTemporal ? (time: number) => Plot.formatIsoDate(new Date(time)) : undefined;
  return { values, scale, legend: ramp(interval, scale.label, format) };
}
