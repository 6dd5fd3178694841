// Batching a dataset of records gives one record of tensors.
import type * as tf from '@tensorflow/tfjs-core';
import { missingColumn } from '../data/common-forms.js';
import { isPlainObject, isRecord, isTensor, type Labels } from '../data/table.js';
import { describe, PCAError } from '../errors.js';
import { requireLiveDevice } from './device.js';

/** The named fields, or all of them, if any of those is a tensor. */
export function tensorColumns(
  record: unknown,
  { featureNames, firstRow = 0 }: Labels,
): tf.Tensor[] | undefined {
  if (!isRecord(record) || !(featureNames || isPlainObject(record))) return undefined;
  const names = featureNames ?? Object.keys(record);
  const first = names.map((name) => record[name]).find(isTensor);
  return (
    first &&
    names.map((name) => {
      const column = record[name];
      if (column === undefined) throw missingColumn(firstRow, name);
      if (!isTensor(column) || column.dtype === 'string' || column.shape.join() !== first.shape.join()) {
        throw new PCAError(
          'INVALID_INPUT',
          `The column ${describe(name)} must be a tensor of numbers, shaped like the others. ` +
            'To leave it out, name the others with the option columns.',
        );
      }
      if (column.isDisposed)
        throw new PCAError('DISPOSED', `The tensor of the column ${describe(name)} has been disposed.`);
      requireLiveDevice(column);
      return column;
    })
  );
}
