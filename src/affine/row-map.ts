import * as tf from '@tensorflow/tfjs-core';
import { hostTable } from '../data/host-table.js';
import { type Floats, type HostTable, isTensor, isVector, storageName } from '../data/table.js';
import { copyOut, squaresOf } from '../dense/columns.js';
import type { Matrix } from '../dense/matrix.js';
import { largestMagnitude, toArray, vectorOf } from '../dense/vector.js';
import { hasTensorColumns, stackColumns } from '../engine/batch.js';
import { checkTensor } from '../engine/hold.js';
import { PCAError } from '../errors.js';
import { MAX_OUTPUT_SIZE, requireAtMost } from '../limits.js';
import { mapOnHost } from './on-host.js';
import { applyToSample } from './on-sample.js';
import { needsSplitProduct } from './split-product.js';
import type { Stage } from './stage.js';
import { type Squares, TensorMap } from './tensor-map.js';
import { divide, isBackendFaster, mapViaBackend } from './via-backend.js';

export interface RowMapOptions {
  /** The names by which records are read. Without them records are refused. */
  readonly featureNames?: readonly string[];
  /** Whether the parameters are only as good as float32, so that float32 products lose nothing. */
  readonly isFloat32?: boolean;
  readonly squares?: Squares;
}

/** Stages applied to each row of any kind of data. The result is of the kind that went in. */
export class RowMap {
  private readonly inputs: number;
  private readonly outputs: number;
  private readonly onTensors: TensorMap;

  constructor(
    private readonly stages: readonly Stage[],
    private readonly options: RowMapOptions,
  ) {
    this.inputs = stages[0].inputs;
    this.outputs = options.squares ? 1 : stages[stages.length - 1].outputs;
    this.onTensors = new TensorMap(stages, options.squares);
  }

  apply(input: unknown): unknown {
    if (isVector(input) && !this.options.squares) {
      const isWrapped = input.length === 1 && isVector(input[0]);
      const sample = isWrapped ? (input[0] as unknown[]) : input;
      const result = sample.length === this.inputs && applyToSample(sample, this.stages);
      if (result) return isWrapped ? [result] : result;
    }
    if (isTensor(input)) return this.applyToTensor(input);
    const { featureNames } = this.options;
    if (featureNames && hasTensorColumns(input))
      return tf.tidy(() => this.applyToTensor(stackColumns(input, featureNames)));
    return this.applyToTable(this.tableOf(input));
  }

  dispose(): void {
    this.onTensors.dispose();
  }

  private applyToTensor(x: tf.Tensor): tf.Tensor {
    checkTensor(x);
    this.requireWidth(x.shape[x.rank - 1], `a tensor of shape [${x.shape.join(', ')}]`);
    return this.onTensors.apply(x);
  }

  private tableOf(input: unknown): HostTable {
    const { featureNames } = this.options;
    const table = hostTable(input, featureNames);
    if (table.featureNames && !featureNames) {
      throw new PCAError(
        'INVALID_INPUT',
        'Got records, but there are no column names to match. Pass arrays.',
      );
    }
    if (table.rows > 0 || table.kind === 'flat') this.requireWidth(table.columns, String(table.columns));
    requireAtMost(
      table.rows * this.outputs,
      MAX_OUTPUT_SIZE,
      'The size of the result',
      'Pass fewer rows at a time.',
    );
    return table;
  }

  private requireWidth(width: number, found: string): void {
    if (width === this.inputs) return;
    throw new PCAError('INVALID_SHAPE', `Expected ${this.inputs} values in each row, but got ${found}.`);
  }

  private applyToTable(table: HostTable): unknown {
    const { outputs } = this;
    const { squares } = this.options;
    if (table.data) {
      const Storage = storageName(table.data) === 'Float64Array' ? Float64Array : Float32Array;
      const data = new Storage(table.rows * outputs);
      const largest = Storage === Float64Array ? Number.MAX_VALUE : 3.4e38;
      if (!this.mapOnBackend(table, largest, (values, row) => data.set(values, row * outputs)))
        this.mapInFloat64(table, largest, (block, row) => copyOut(data, row * outputs, block));
      return { data, shape: squares ? [table.rows] : [table.rows, outputs] };
    }
    const rows: (number | number[])[] = [];
    const write = (values: Floats, row: number) => {
      for (let at = 0; at < values.length; at += outputs)
        rows[row++] = squares ? values[at] : toArray(values, at, outputs);
    };
    if (!this.mapOnBackend(table, Number.MAX_VALUE, write))
      this.mapInFloat64(table, Number.MAX_VALUE, (block, row) => write(block.data, row));
    return table.kind === 'sample' ? rows[0] : rows;
  }

  /** False if float64 must do it instead. */
  private mapOnBackend(
    table: HostTable,
    largest: number,
    write: (values: Floats, row: number) => void,
  ): boolean {
    const { squares, isFloat32 } = this.options;
    if (!isFloat32 || !isBackendFaster(this.stages, table.rows)) return false;
    if (this.stages.some(needsSplitProduct)) return false;
    const division = divide(this.stages, table);
    // A map of its own, so that plain data leaves no tensor behind.
    const middle = new RowMap(division.middle, { squares });
    try {
      const fits = largestMagnitude(division.offset ?? []) < largest / 2;
      return fits && mapViaBackend(table, division, (rows) => middle.applyToTensor(rows), write);
    } finally {
      middle.dispose();
    }
  }

  private mapInFloat64(table: HostTable, largest: number, write: (block: Matrix, row: number) => void): void {
    const { squares } = this.options;
    mapOnHost(table, this.stages, (image, row) => {
      const result = squares ? sumSquares(image, squares) : image;
      if (!(Math.sqrt(squaresOf(result)) <= largest)) requireWithin(result, largest, row);
      write(result, row);
    });
  }
}

function sumSquares(block: Matrix, { gain, constant }: { gain: number; constant: number }): Matrix {
  const { rows, columns } = block;
  return {
    rows,
    columns: 1,
    data: vectorOf(rows, (i) => gain * squaresOf(block, i * columns, columns) + constant),
  };
}

function requireWithin({ columns, data }: Matrix, largest: number, firstRow: number): void {
  for (let i = 0; i < data.length; i++) {
    if (Math.abs(data[i]) <= largest) continue;
    const row = firstRow + Math.floor(i / columns);
    throw new PCAError(
      'OUT_OF_RANGE',
      `The result for row ${row} overflows its number type. Rescale the data.`,
    );
  }
}
