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

/** Applies a frame in place to `count` values laid out in rows. */
export function applyFrame(values: Float64Array, count: number, { shift, factor }: Frame): void {
  if (shift) {
    for (let at = 0; at < count; at += shift.length) {
      for (let j = 0; j < shift.length; j++) values[at + j] -= shift[j];
    }
  }
  if (factor) {
    for (let at = 0; at < count; at += factor.length) {
      for (let j = 0; j < factor.length; j++) values[at + j] *= factor[j];
    }
  }
}

export function readFloat64(table: HostTable, region: Region, frame: Frame = {}): Float64Array {
  const values = new Float64Array(region.rows * region.columns);
  table.read(region, values);
  applyFrame(values, values.length, frameWithin(frame, region));
  return values;
}

/** A checked copy of a region, by default the whole table. */
export function readFinite(table: HostTable, region = wholeOf(table)): Matrix {
  const data = readFloat64(table, region);
  requireFinite(data, region, table);
  return { rows: region.rows, columns: region.columns, data };
}

const BAND_SIZE = 2 ** 13;

/** Narrows only after the shift, so that an offset costs no digits. Works in bands that stay in cache. */
export function readFloat32(table: HostTable, region: Region, frame: Frame): Float32Array {
  const { row, column, rows, columns } = region;
  const values = new Float32Array(rows * columns);
  const bandRows = Math.min(rows, Math.ceil(BAND_SIZE / columns));
  const band = new Float64Array(bandRows * columns);
  const localFrame = frameWithin(frame, region);
  for (let done = 0; done < rows; done += bandRows) {
    const count = Math.min(bandRows, rows - done);
    table.read({ row: row + done, column, rows: count, columns }, band);
    applyFrame(band, count * columns, localFrame);
    values.set(band.subarray(0, count * columns), done * columns);
  }
  return values;
}
