// Batching a dataset of records gives one record of tensors.
import type * as tf from '@tensorflow/tfjs-core';
import { missingColumn } from '../data/common-forms.js';
import { samplesIn } from '../data/conversions.js';
import { isRecord, isTensor, type Labels } from '../data/table.js';
import { describe, PCAError } from '../errors.js';
import { requireLiveDevice } from './device.js';

/** The named fields, or all of them, if any of those is a tensor. A record that starts with a number is one sample. */
export function tensorColumns(
  record: unknown,
  { featureNames, firstRow = 0 }: Labels,
): tf.Tensor[] | undefined {
  if (!isRecord(record) || ArrayBuffer.isView(record)) return undefined;
  const names = featureNames ?? Object.keys(record);
  if (typeof record[names[0]] === 'number') return undefined;
  const first = names.map((name) => record[name]).find(isTensor);
  return (
    first &&
    names.map((name) => {
      const column = record[name];
      if (column === undefined) throw missingColumn(firstRow, name);
      if (
        !isTensor(column) ||
        /string|complex/.test(column.dtype) ||
        column.shape.join() !== first.shape.join()
      ) {
        throw new PCAError(
          'INVALID_INPUT',
          `The column ${describe(name)} must be a tensor of numbers, shaped like the others. ` +
            `To leave it out, name the others with the option columns. ${samplesIn(names.find((name) => record[name] === first)!)}`,
        );
      }
      if (column.isDisposed)
        throw new PCAError('DISPOSED', `The tensor of the column ${describe(name)} has been disposed.`);
      requireLiveDevice(column);
      return column;
    })
  );
}
