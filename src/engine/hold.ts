// Taking hold of a user's data, so that the caller may dispose of a tensor, or leave `tf.tidy`, while the work goes on.
import * as tf from '@tensorflow/tfjs-core';
import { samplesIn } from '../data/conversions.js';
import { type Reading, requireNoOtherField, tableOf } from '../data/reading.js';
import { isTensor, type Table } from '../data/table.js';
import { describe, PCAError } from '../errors.js';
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
  readonly table: Table;
  /** Where there is one, the table has its values only once this has finished. */
  fetch?(): Promise<void>;
  release(): void;
}

export function holdTable(input: unknown, reading: Reading): HeldTable {
  const columns = tensorColumns(input, reading);
  if (columns) {
    const featureNames = reading.featureNames ?? Object.keys(input as object);
    if (columns[0].rank > 1 && !reading.sampleShape) {
      throw new PCAError(
        'INVALID_SHAPE',
        `A column must have one axis, but ${describe(featureNames[0])} has the shape [${columns[0].shape.join(', ')}]. ${samplesIn(featureNames[0])}`,
      );
    }
    if (!reading.picksColumns) requireNoOtherField([input], { ...reading, featureNames });
    return holdColumns(featureNames, columns, { ...reading, needsNames: false });
  }
  if (isTensor(input)) checkTensor(input);
  const table = tableOf(input, reading);
  if (table.kind !== 'tensor') return { table, release() {} };
  const tensor = handleOn<tf.Rank.R2>(table.tensor, [table.rows, table.columns]);
  return { table: { ...table, tensor }, release: () => disposeTensor(tensor) };
}

function holdColumns(featureNames: readonly string[], columns: tf.Tensor[], reading: Reading): HeldTable {
  if (columns.some(({ dtype }) => dtype === 'int32')) return holdForHost(featureNames, columns, reading);
  const joined = tf.tidy(() =>
    tf.stack(
      columns.map((column) => tf.cast(column, 'float32')),
      columns[0].rank,
    ),
  );
  try {
    return holdTable(joined, { ...reading, featureNames });
  } finally {
    joined.dispose();
  }
}

/** No tensor holds both large integers and fractions exactly, and GPUs round the integers that they stack. */
function holdForHost(featureNames: readonly string[], columns: tf.Tensor[], reading: Reading): HeldTable {
  const width = columns.length;
  const data = new Float64Array(columns[0].size * width);
  const flat = tableOf(
    { data, shape: [...columns[0].shape, width] },
    { ...reading, featureNames: undefined },
  );
  const table = { ...flat, featureNames, container: { leading: flat.container!.leading } };
  const held = columns.map((column) => handleOn(column, [column.size]));
  return {
    table,
    async fetch() {
      const values = await Promise.all(held.map((column) => readTensor(column)));
      values.forEach((column, j) => column.forEach((value, i) => (data[i * width + j] = value)));
    },
    release: () => held.forEach(disposeTensor),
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
    return await lend(held, use);
  } finally {
    held.release();
  }
}

/** Lends a held table, with its values, to `use`. The caller releases it. */
export async function lend<T>({ table, fetch }: HeldTable, use: (table: Table) => Promise<T>): Promise<T> {
  if (fetch) await fetch();
  const result = await use(table);
  if (table.kind === 'host') table.requireUnchanged?.();
  return result;
}
