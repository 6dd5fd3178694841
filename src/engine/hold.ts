// Taking hold of a user's data, so that the caller may dispose of a tensor, or leave `tf.tidy`, while the work goes on.
import * as tf from '@tensorflow/tfjs-core';
import { type Reading, requireNoOtherField, tableOf } from '../data/reading.js';
import { isTensor, type Table, type TensorTable } from '../data/table.js';
import { PCAError } from '../errors.js';
import { disposeTensor, readTensor, requireLiveDevice } from './device.js';
import { tensorColumns } from './tensor-columns.js';

export function checkTensor(tensor: tf.Tensor): void {
  if (tensor.isDisposed) throw new PCAError('DISPOSED', 'The input tensor has been disposed.');
  requireLiveDevice(tensor);
  if (tensor.dtype !== 'float32' && tensor.dtype !== 'int32') {
    throw new PCAError(
      'INVALID_INPUT',
      `The tensor's dtype is ${tensor.dtype}. Cast it to float32 or int32.`,
    );
  }
}

/** A second handle on a tensor's data. A clone would copy the data on wasm; a reshape shares it everywhere. */
function handleOn<R extends tf.Rank>(tensor: tf.Tensor, shape: tf.ShapeMap[R]): tf.Tensor<R> {
  return tf.keep(tf.reshape(tensor, shape));
}

/** Holds a tensor for work that uses it several times. Other input is passed as it is. */
export async function withHeld<Input, T>(input: Input, use: (held: Input) => Promise<T>): Promise<T> {
  if (!isTensor(input)) return use(input);
  checkTensor(input);
  const held = handleOn(input, input.shape);
  try {
    return await use(held as Input);
  } finally {
    disposeTensor(held);
  }
}

export interface HeldTable {
  /** The shape and the names. Where there is `fetch`, the values must come from that. */
  readonly table: Table;
  fetch?(): Promise<Table>;
  release(): void;
}

export function holdTable(input: unknown, reading: Reading): HeldTable {
  const columns = tensorColumns(input, reading);
  if (columns) {
    const featureNames = reading.featureNames ?? Object.keys(input as object);
    if (!reading.picksColumns) requireNoOtherField([input], { ...reading, featureNames });
    return holdColumns(featureNames, columns, { ...reading, needsNames: false });
  }
  if (isTensor(input)) checkTensor(input);
  const table = tableOf(input, reading);
  if (table.kind !== 'tensor') return { table, release() {} };
  const tensor = handleOn<tf.Rank.R2>(table.tensor, [table.rows, table.columns]);
  return { table: { ...table, tensor }, release: () => disposeTensor(tensor) };
}

/** No tensor holds both large integers and fractions exactly, so a mix of the two is joined on the host. */
function holdColumns(featureNames: readonly string[], columns: tf.Tensor[], reading: Reading): HeldTable {
  const holdAs = (dtype: 'int32' | 'float32') => {
    const joined = tf.tidy(() =>
      tf.stack(
        columns.map((column) => tf.cast(column, dtype)),
        columns[0].rank,
      ),
    );
    try {
      return holdTable(joined, { ...reading, featureNames });
    } finally {
      joined.dispose();
    }
  };
  const isInteger = columns.map(({ dtype }) => dtype === 'int32');
  if (!isInteger.includes(false)) return holdAs('int32');
  const floats = holdAs('float32');
  if (!isInteger.includes(true)) return floats;

  // The columns themselves, since WebGL rounds integers that it stacks.
  const integers = columns.map((column, j) => (isInteger[j] ? handleOn(column, [column.size]) : undefined));
  const { tensor, rows, columns: width } = floats.table as TensorTable;
  return {
    table: floats.table,
    async fetch() {
      const data = new Float64Array(await readTensor(tensor));
      for (const [j, column] of integers.entries())
        if (column) (await readTensor(column)).forEach((value, i) => (data[i * width + j] = value));
      return tableOf({ data, shape: [rows, width] }, { ...reading, featureNames });
    },
    release() {
      floats.release();
      for (const column of integers) if (column) disposeTensor(column);
    },
  };
}

/** Lends the input to `use` as a matrix. */
export async function withTable<T>(
  input: unknown,
  reading: Reading,
  use: (table: Table) => Promise<T>,
): Promise<T> {
  const held = holdTable(input, reading);
  try {
    const table = held.fetch ? await held.fetch() : held.table;
    const result = await use(table);
    if (table.kind === 'host') table.requireUnchanged?.();
    return result;
  } finally {
    held.release();
  }
}
