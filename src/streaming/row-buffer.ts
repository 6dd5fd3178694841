import { readFinite } from '../data/frame.js';
import { flatTable } from '../data/host-table.js';
import { type Samples, samplesOf } from '../data/samples.js';
import { float32Storage, type Floats, type HostTable, requireFinite, wholeOf } from '../data/table.js';
import { largestMagnitude } from '../dense/vector.js';
import { PCAError } from '../errors.js';

const BAND_SIZE = 2 ** 13;

/** Beyond this many numbers, the whole capacity is reserved. Pages take no memory until they are written. */
const LARGEST_REGROWN = 2 ** 18;

/** Sums of squares of larger values could overflow. */
const LARGEST_VALUE = 1e140;

/** Gathers small batches into one table, since work on a backend pays only for many rows at once. */
export class RowBuffer {
  rows = 0;
  /** The sum of the rows' weights. */
  count = 0;
  private epsilon = 0;
  private values: Floats = new Float32Array(0);
  /** One for each row, or none while no row has been given a weight. */
  private weights: number[] = [];

  constructor(
    readonly columns: number,
    public capacity: number,
  ) {}

  /** Copies all the rows, or throws and keeps none. */
  append(table: HostTable, weights?: Float64Array): void {
    const { columns } = this;
    const step = Math.ceil(BAND_SIZE / columns);
    const rows = this.rows + table.rows;
    if (rows * columns > this.values.length) {
      const wanted = rows * columns > LARGEST_REGROWN ? Infinity : 4 * rows;
      const Storage = this.values instanceof Float64Array ? Float64Array : Float32Array;
      this.moveTo(new Storage(Math.max(rows, Math.min(wanted, this.capacity)) * columns), this.rows);
    }
    const storage = float32Storage(table);
    if (storage) {
      // Float32 storage needs no conversion, and cannot be out of range.
      if (!isAllFinite(storage)) requireFinite(storage, wholeOf(table), table);
      this.values.set(storage, this.rows * columns);
    } else {
      for (let row = 0; row < table.rows; row += step) {
        const { data } = readFinite(table, {
          ...wholeOf(table),
          row,
          rows: Math.min(step, table.rows - row),
        });
        this.admit(data, this.rows + row);
        this.values.set(data, (this.rows + row) * columns);
      }
    }
    if (weights || this.weights.length > 0) {
      while (this.weights.length < this.rows) this.weights.push(1);
      for (let i = 0; i < table.rows; i++) {
        const weight = weights ? weights[i] : 1;
        this.weights.push(weight);
        this.count += weight;
      }
    } else this.count = rows;
    this.rows = rows;
    this.epsilon = Math.max(this.epsilon, table.epsilon);
  }

  /** A view that lasts until the next `clear`. */
  samples(featureNames?: readonly string[]): Samples {
    const { rows, columns, epsilon } = this;
    const table = flatTable(this.values.subarray(0, rows * columns), [rows, columns]);
    return samplesOf({ ...table, epsilon, featureNames }, this.weights.length > 0 ? this.weights : undefined);
  }

  clear(): void {
    this.rows = 0;
    this.count = 0;
    this.weights = [];
  }

  /** Float32 storage halves the memory and goes to a backend as it is, so it stays while it is exact. */
  private admit(data: Float64Array, row: number): void {
    const largest = largestMagnitude(data);
    if (largest > LARGEST_VALUE) {
      throw new PCAError(
        'OUT_OF_RANGE',
        `A stream's values must stay within ${LARGEST_VALUE}, but one reaches ${largest}. Rescale them.`,
      );
    }
    if (this.values instanceof Float64Array) return;
    for (let i = 0; i < data.length; i++) {
      if (Math.fround(data[i]) === data[i]) continue;
      this.moveTo(new Float64Array(this.values.length), row);
      return;
    }
  }

  private moveTo(storage: Floats, rows: number): void {
    storage.set(this.values.subarray(0, rows * this.columns));
    this.values = storage;
  }
}

/** Float32 numbers cannot overflow a float64 sum, and adding them is several times faster than testing each. */
function isAllFinite(values: Float32Array): boolean {
  const { length } = values;
  let total = 0;
  let i = 0;
  for (; i + 4 <= length; i += 4)
    total += values[i] + values[(i + 1) | 0] + (values[(i + 2) | 0] + values[(i + 3) | 0]);
  for (; i < length; i++) total += values[i];
  return Number.isFinite(total);
}
