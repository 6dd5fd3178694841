// Fills the missing cells of any kind of data.
import * as tf from '@tensorflow/tfjs-core';
import type { Features } from '../data/features.js';
import { readFinite } from '../data/frame.js';
import { plainRows } from '../data/forms.js';
import { hostTable } from '../data/host-table.js';
import { refilled } from '../data/refill.js';
import { requireFeatures, tensorLeading } from '../data/results.js';
import { type HostTable, isTensor, rowBands } from '../data/table.js';
import { rowRange, zeros } from '../dense/matrix.js';
import { checkTensor } from '../engine/hold.js';
import { tensorColumns } from '../engine/tensor-columns.js';
import { MAX_OUTPUT_SIZE, requireAtMost } from '../limits.js';
import { type Filling, HostFiller } from '../missing/filler.js';
import { TensorFiller } from './fill-tensors.js';
import { onDevice } from './on-tensors.js';

export class Filler {
  private readonly onHost: HostFiller;
  private readonly onTensors: TensorFiller;
  private readonly width: number;

  constructor(filling: Filling) {
    this.onHost = new HostFiller(filling);
    this.onTensors = new TensorFiller(filling);
    this.width = filling.mean.length;
  }

  /** A copy of the input, of the same kind, in which only the missing cells differ. */
  impute(input: unknown, features: Features): unknown {
    if (isTensor(input)) {
      checkTensor(input);
      const leading = tensorLeading(input.shape, this.width, features);
      return onDevice(input, () =>
        tf.reshape(this.tensor(tf.reshape(input, [...leading, this.width])), input.shape),
      );
    }
    const { featureNames } = features;
    const columns = featureNames && tensorColumns(input, features);
    if (columns) {
      const filled = onDevice(columns[0], () => this.columns(columns, joinColumns(columns)));
      return {
        ...(input as object),
        ...Object.fromEntries(featureNames.map((name, j) => [name, filled[j]])),
      };
    }
    const plain = plainRows(input, { ...features, allowsHoles: true });
    requireFeatures(plain, this.width, features);
    const table = this.table(hostTable(plain, 0, true));
    requireAtMost(table.rows * this.width, MAX_OUTPUT_SIZE, 'The size of the result', 'Pass fewer rows.');
    const values = zeros(table.rows, this.width);
    for (const band of rowBands(table))
      readFinite(table, band, rowRange(values, band.row, band.row + band.rows));
    return refilled(input, plain, values);
  }

  /** A view whose reads are filled. `notice` is told of each incomplete row that is read. */
  table(table: HostTable, notice?: (row: number) => void): HostTable {
    return this.onHost.view(table, notice);
  }

  /** For use inside tf.tidy. The last axis is the columns. */
  tensor(x: tf.Tensor): tf.Tensor {
    return x.dtype === 'float32' ? this.onTensors.fill(x) : x;
  }

  /** For use inside tf.tidy. `joined` is what {@link joinColumns} makes of the columns. */
  columns(columns: readonly tf.Tensor[], joined: tf.Tensor): tf.Tensor[] {
    const filled = tf.split(this.tensor(joined), columns.length, 1);
    return columns.map((column, j) =>
      tf.reshape(column.dtype === 'float32' ? filled[j] : column, column.shape),
    );
  }

  dispose(): void {
    this.onTensors.dispose();
  }
}

export function joinColumns(columns: readonly tf.Tensor[]): tf.Tensor {
  return tf.concat(
    columns.map((column) => tf.cast(tf.reshape(column, [column.size, 1]), 'float32')),
    1,
  );
}
