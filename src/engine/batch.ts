// One element of a stream, seen as a table.
import * as tf from '@tensorflow/tfjs-core';
import { hostTable, isRecord, missingColumn } from '../data/host-table.js';
import { tableOf } from '../data/samples.js';
import { isTensor, type Labels, type Table } from '../data/table.js';
import { describe, PCAError } from '../errors.js';
import { checkTensor, withHeld } from './hold.js';

/** What earlier batches have settled. */
export interface Layout extends Labels {
  readonly columns?: number;
  /** Whether the names were given beforehand, so that records may have other columns too. */
  readonly picksColumns?: boolean;
}

/** The `xs` of `{ xs, ys }`. Anything else is passed as it is. */
export function featuresOf(element: unknown): unknown {
  return isRecord(element) && typeof element.xs === 'object' ? element.xs : element;
}

/** Lends a row or a batch to `use` as a table. */
export async function withBatch<T>(
  batch: unknown,
  layout: Layout,
  use: (table: Table) => Promise<T>,
): Promise<T> {
  const { firstRow } = layout;
  const records: unknown[] = Array.isArray(batch) ? batch : [batch];
  const [first] = records;
  const keys =
    isRecord(first) && !(typeof first.data === 'object' && 'shape' in first) ? Object.keys(first) : undefined;
  const featureNames = layout.columns === undefined ? keys : layout.featureNames;
  if (keys && !layout.picksColumns) requireNoNewColumn(records, { featureNames, firstRow });
  const useTensor = (x: tf.Tensor) =>
    withHeld(x, async (held) => {
      const table = { ...tableOf(held), featureNames, firstRow };
      return use(requireWidth(table, layout));
    });
  const made = hasTensorColumns(batch)
    ? stackColumns(batch, featureNames!, firstRow)
    : isTensor(batch)
      ? batch
      : undefined;
  if (!made) return use(requireWidth(hostTable(batch, featureNames, firstRow), layout));
  checkTensor(made);
  const matrix = made.rank === 1 ? tf.reshape(made, [1, made.size]) : made;
  // The handle that withHeld takes is the only one that must outlive this call.
  const pending = useTensor(matrix);
  for (const tensor of [matrix, made]) if (tensor !== batch) tensor.dispose();
  return pending;
}

/** Batching a dataset of records gives one record of tensors. */
export function hasTensorColumns(value: unknown): value is Readonly<Record<string, unknown>> {
  return isRecord(value) && Object.values(value).some(isTensor);
}

export function stackColumns(
  record: Readonly<Record<string, unknown>>,
  names: readonly string[],
  firstRow = 0,
): tf.Tensor {
  const columns = names.map((name) => {
    const column = record[name];
    if (column === undefined) throw missingColumn(firstRow, name);
    if (
      !isTensor(column) ||
      column.dtype === 'string' ||
      column.shape.join() !== (record[names[0]] as tf.Tensor).shape.join()
    ) {
      throw new PCAError(
        'INVALID_INPUT',
        `The column ${describe(name)} must be a tensor of numbers, shaped like the others.`,
      );
    }
    if (column.isDisposed) checkTensor(column);
    return column;
  });
  // Large integers would lose digits in float32.
  const dtype = columns.every((column) => column.dtype === 'int32') ? 'int32' : 'float32';
  return tf.tidy(() =>
    tf.stack(
      columns.map((column) => tf.cast(column, dtype)),
      columns[0].rank,
    ),
  );
}

function requireNoNewColumn(records: unknown[], { featureNames, firstRow = 0 }: Labels): void {
  if (!featureNames) {
    throw new PCAError(
      'INVALID_INPUT',
      `Row ${firstRow} is a record, but the rows before it had no column names.`,
    );
  }
  records.forEach((record, i) => {
    const keys = isRecord(record) ? Object.keys(record) : [];
    if (keys.length <= featureNames.length) return;
    const name = keys.find((key) => !featureNames.includes(key));
    throw new PCAError(
      'INVALID_SHAPE',
      `The record at row ${firstRow + i} has the column ${describe(name)}, which earlier rows lack.`,
    );
  });
}

function requireWidth(table: Table, { columns, firstRow = 0 }: Layout): Table {
  if (table.rows === 0 || (table.columns > 0 && table.columns === (columns ?? table.columns))) return table;
  throw new PCAError(
    'INVALID_SHAPE',
    `Expected ${columns ?? 'some'} values in each row, but row ${firstRow} has ${table.columns}.`,
  );
}
