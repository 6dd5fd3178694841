// What a fit makes of the data: which fields it reads, and which axes are samples.
import type * as tf from '@tensorflow/tfjs-core';
import { describe, PCAError } from '../errors.js';
import { leadingShape, sizeOf } from './features.js';
import { type FormReading, plainRows } from './forms.js';
import { hostTable } from './host-table.js';
import * as rule from './options.js';
import { wrongWidth } from './results.js';
import {
  FLOAT32_EPSILON,
  type HostTable,
  isRecord,
  isTensor,
  type Labels,
  type Table,
  type TensorTable,
  wholeOf,
} from './table.js';

/** Options that say how the data is to be read. The model keeps what they settle. */
export interface DataOptions {
  /** The fields of records to use, in this order. Others may hold anything. */
  columns?: readonly string[];
  /** Names for the columns of unnamed data. */
  featureNames?: readonly string[];
  /** The shape of one sample, such as `[28, 28, 1]`. */
  sampleShape?: readonly number[];
}

export const DATA_RULES: rule.Rules<DataOptions> = {
  columns: rule.names,
  featureNames: rule.names,
  sampleShape: rule.shape,
};

export interface Reading extends FormReading {
  /** Whether records may have other fields than `featureNames`. */
  readonly picksColumns?: boolean;
  /** Whether data without names is refused. */
  readonly needsNames?: boolean;
  /** Whether one sample will do, as in a stream. */
  readonly takesSample?: boolean;
}

export function readingOf(options: DataOptions & { missing?: string }): Reading {
  const { columns, featureNames, sampleShape, missing = 'error' } = options;
  if (columns && featureNames) {
    throw new PCAError(
      'INVALID_OPTION',
      'Give columns for records, or featureNames for unnamed data, but not both.',
    );
  }
  const names = columns ?? featureNames;
  if (names && sampleShape && names.length !== sizeOf(sampleShape)) {
    throw new PCAError(
      'INVALID_OPTION',
      `sampleShape [${sampleShape.join(', ')}] has ${sizeOf(sampleShape)} values, but ${names.length} columns are named.`,
    );
  }
  return {
    featureNames: names?.slice(),
    sampleShape: sampleShape?.slice(),
    picksColumns: !!columns,
    needsNames: !!columns,
    allowsHoles: missing !== 'error',
  };
}

/** A tensor in the table must still be reshaped to a matrix. */
export function tableOf(input: unknown, reading: Reading = {}): Table {
  if (isTensor(input)) return named(tensorTable(input, reading), input.shape, reading);
  const plain = plainRows(input, reading);
  const table = hostTable(plain, reading.firstRow, reading.allowsHoles);
  if (plain.records) {
    if (!reading.picksColumns) requireNoOtherField(plain.records, table, reading.allowsHoles);
    // What looks like one record is often a container of something else, which reading it names.
    if (plain.leading.length === 0 && !reading.takesSample)
      table.read(wholeOf(table), new Float64Array(table.columns));
  }
  return named(table, [...plain.leading, table.columns], reading);
}

function tensorTable(tensor: tf.Tensor, { sampleShape, firstRow }: Reading): TensorTable {
  const leading = leadingShape(tensor.shape, sampleShape);
  return {
    kind: 'tensor',
    tensor: tensor as tf.Tensor2D,
    rows: sizeOf(leading),
    columns: tensor.rank > 0 ? sizeOf(tensor.shape.slice(leading.length)) : 0,
    epsilon: tensor.dtype === 'int32' ? Number.EPSILON : FLOAT32_EPSILON,
    container: { leading },
    firstRow,
  };
}

/** Checks the table against the options, and gives it their names. */
function named(table: Table, shape: readonly number[], reading: Reading): Table {
  const { featureNames, sampleShape } = reading;
  const { columns, container } = table;
  const axes = container!.leading.length;
  const found = () => `${table.kind === 'tensor' ? 'a tensor' : 'data'} of shape [${shape.join(', ')}]`;
  if (table.rows === 0) return table;
  if (sampleShape && columns !== sizeOf(sampleShape)) {
    throw wrongWidth(sizeOf(sampleShape), reading, found());
  }
  if (axes === 0 && !reading.takesSample) {
    const what = table.featureNames
      ? 'one record'
      : table.kind === 'tensor'
        ? found()
        : `a flat list of ${columns} values`;
    throw notAMatrix(what, 'For one feature, give rows of one value.');
  }
  if (axes > 1 && !sampleShape) {
    throw notAMatrix(
      found(),
      `Tell a fit what one sample is, as with sampleShape: [${shape.slice(1).join(', ')}] or [${columns}].`,
    );
  }
  if (table.featureNames || !featureNames) return table;
  if (reading.needsNames) {
    throw new PCAError(
      'INVALID_OPTION',
      `columns picks fields of records, but got ${found()}. To name its columns, use featureNames.`,
    );
  }
  if (featureNames.length === columns) return { ...table, featureNames };
  throw new PCAError(
    'INVALID_SHAPE',
    `Expected ${featureNames.length} values in each row, but row ${reading.firstRow ?? 0} has ${columns}. Each needs a name in featureNames.`,
  );
}

function notAMatrix(found: string, advice: string): PCAError {
  return new PCAError(
    'INVALID_SHAPE',
    `Expected a matrix of shape [samples, features], but got ${found}. ${advice}`,
  );
}

/** A field that only later records have would otherwise be dropped unseen. */
export function requireNoOtherField(
  records: readonly unknown[],
  { featureNames, firstRow = 0 }: Pick<HostTable, keyof Labels>,
  allowsHoles = false,
): void {
  const known = allowsHoles ? new Set(featureNames) : undefined;
  for (let i = 0; i < records.length; i++) {
    const keys = isRecord(records[i]) ? Object.keys(records[i] as object) : [];
    // Unless it may lack one, a record with another field has too many.
    if (known ? keys.every((key) => known.has(key)) : keys.length <= featureNames!.length) continue;
    const name = describe(keys.find((key) => !featureNames!.includes(key)));
    throw new PCAError(
      'INVALID_SHAPE',
      `The record at row ${firstRow + i} has the column ${name}, which earlier rows or featureNames lack. ` +
        'To use only some fields, name them with the option columns.',
    );
  }
}
