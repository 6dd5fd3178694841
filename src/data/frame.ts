import type { Matrix } from '../dense/matrix.js';
import { type HostTable, type Region, requireFinite, wholeOf } from './table.js';

/** How each column is brought near zero and into range: (x − shift)·factor. */
export interface Frame {
  readonly shift?: Float64Array;
  readonly factor?: Float64Array;
}

/** The part of a frame that belongs to a region's columns. */
export function frameWithin({ shift, factor }: Frame, { column, columns }: Region): Frame {
  const part = (vector?: Float64Array) =>
    vector && vector.length !== columns ? vector.subarray(column, column + columns) : vector;
  return { shift: part(shift), factor: part(factor) };
}

/** Applies a frame in place to values laid out in rows. */
export function applyFrame(values: Float64Array, { shift, factor }: Frame): void {
  if (shift) {
    for (let at = 0; at < values.length; at += shift.length) {
      for (let j = 0; j < shift.length; j++) values[at + j] -= shift[j];
    }
  }
  if (factor) {
    for (let at = 0; at < values.length; at += factor.length) {
      for (let j = 0; j < factor.length; j++) values[at + j] *= factor[j];
    }
  }
}

export function readFloat64(
  table: HostTable,
  region: Region,
  frame: Frame = {},
  values: Float64Array = new Float64Array(region.rows * region.columns),
): Float64Array {
  const { shift, factor } = frameWithin(frame, region);
  table.read(region, values, shift);
  applyFrame(values, { factor });
  return values;
}

/** A checked copy of a region, by default the whole table. */
export function readFinite(table: HostTable, region = wholeOf(table)): Matrix {
  const data = readFloat64(table, region);
  requireFinite(data, region, table);
  return { rows: region.rows, columns: region.columns, data };
}

/** Narrows only after the frame, so that an offset costs no digits and no size overflows. */
export function readFloat32(table: HostTable, region: Region, frame: Frame): Float32Array {
  if (frame.factor) return new Float32Array(readFloat64(table, region, frame));
  const values = new Float32Array(region.rows * region.columns);
  table.read(region, values, frameWithin(frame, region).shift);
  return values;
}
