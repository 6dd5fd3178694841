import type * as tf from '@tensorflow/tfjs-core';
import { describe, PCAError } from '../errors.js';
import type { Container } from './common-forms.js';
import type { NumericArray } from './types.js';

export const FLOAT32_EPSILON = /* @__PURE__ */ Math.pow(2, -23);

export type Floats = Float32Array | Float64Array;

/** A rectangle within a table. */
export interface Region {
  readonly row: number;
  readonly column: number;
  readonly rows: number;
  readonly columns: number;
}

/** What messages call the rows and columns. */
export interface Labels {
  readonly featureNames?: readonly string[];
  /** The number of the first row, for a batch within a stream. */
  readonly firstRow?: number;
}

interface TableShape extends Labels {
  readonly rows: number;
  readonly columns: number;
  /** The spacing of the numbers as the user stored them, relative to their size. */
  readonly epsilon: number;
  /** Only for the table that the user passed. */
  readonly container?: Container;
}

/** The user's plain data, seen as a matrix without copying it. */
export interface HostTable extends TableShape {
  readonly kind: 'host';
  /** All the rows, if they lie end to end. */
  readonly data?: NumericArray;
  /**
   * Copies a region to the start of `out`, less `shift`, which has one entry for each of its columns. The difference is
   * taken in float64. Throws at anything but a number; lets NaN and Infinity by.
   */
  read(region: Region, out: Floats, shift?: Float64Array): void;
  /** Throws if the user's arrays no longer have the lengths that they came with. */
  requireUnchanged?(): void;
}

export interface TensorTable extends TableShape {
  readonly kind: 'tensor';
  readonly tensor: tf.Tensor2D;
}

export type Table = HostTable | TensorTable;

export function wholeOf({ rows, columns }: { rows: number; columns: number }): Region {
  return { row: 0, column: 0, rows, columns };
}

/** So many numbers are still in the cache when they are checked. */
export const BAND_SIZE = 32_768;

/** Whole rows, `step` at a time. */
export function* rowBands(
  { rows, columns }: { rows: number; columns: number },
  step = Math.ceil(BAND_SIZE / columns),
): Generator<Region> {
  for (let row = 0; row < rows; row += step)
    yield { row, column: 0, rows: Math.min(step, rows - row), columns };
}

/** By a method, as tfjs's own `instanceof` does. That one also reads `data`, which throws for some other tensors. */
export function isTensor(value: unknown): value is tf.Tensor {
  return typeof (value as Partial<tf.Tensor> | null | undefined)?.throwIfDisposed === 'function';
}

export function isNumericArray(value: unknown): value is NumericArray {
  return ArrayBuffer.isView(value) && 'length' in value && !storageName(value)!.startsWith('Big');
}

export function isVector(value: unknown): value is readonly unknown[] | NumericArray {
  return Array.isArray(value) || isNumericArray(value);
}

/**
 * `list[0]`, for a list that may be one row or many. Where hot code indexes both kinds, V8 turns every number of the
 * user's rows into an object of its own, which makes them slow to read. It does not do so for `Reflect.get`.
 */
export function firstOf(list: object): unknown {
  return Reflect.get(list, 0);
}

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !isVector(value) && !isTensor(value);
}

/** An object literal of any realm, and not an instance of a class. */
export function isPlainObject(value: object): boolean {
  return !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value);
}

/** Unlike `instanceof`, this also knows arrays from another realm, such as a frame or a test sandbox. A plain array has none. */
export function storageName(array: ArrayBufferView | readonly unknown[]): string | undefined {
  return (array as NumericArray)[Symbol.toStringTag];
}

/** A flat table's own storage, if a backend can take that as it is. */
export function float32Storage({ data }: HostTable): Float32Array | undefined {
  return data && storageName(data) === 'Float32Array' ? (data as Float32Array) : undefined;
}

export function epsilonOf(vector: unknown): number {
  const name = ArrayBuffer.isView(vector) && storageName(vector);
  return name === 'Float32Array' ? FLOAT32_EPSILON : name === 'Float16Array' ? 2 ** -10 : Number.EPSILON;
}

export function badValue(value: unknown, row: number, column: number, labels: Labels, advice = ''): PCAError {
  const { featureNames: names, firstRow = 0 } = labels;
  const name = names ? ` (${describe(names[column])})` : '';
  return new PCAError(
    typeof value === 'number' ? 'NON_FINITE' : 'INVALID_INPUT',
    `Found ${describe(value)} at row ${firstRow + row}, column ${column}${name}. Every value must be a finite number. ${advice}`.trim(),
  );
}

export const MISSING_ADVICE = "If it is missing, PCA.fit takes missing: 'drop', 'mean' or 'estimate'.";

/** What to do about a value that is not a finite number. */
export function mending(value: unknown): string {
  const isMissing = value == null || Number.isNaN(value);
  return `Convert it, fill it in or drop the row. ${isMissing ? MISSING_ADVICE : ''}`;
}

/** Throws at the first NaN or Infinity among the values read from `region`. */
export function requireFinite(values: ArrayLike<number>, region: Region, labels: Labels): void {
  const count = region.rows * region.columns;
  for (let i = 0; i < count; i++) {
    if (Number.isFinite(values[i])) continue;
    const row = region.row + Math.floor(i / region.columns);
    throw badValue(values[i], row, region.column + (i % region.columns), labels, mending(values[i]));
  }
}
