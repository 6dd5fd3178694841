// Records that may lack some of their fields.
import { PCAError } from '../errors.js';
import { isShaped, type Keyed, missingColumn, type PlainRows } from './common-forms.js';
import { isArrayLike } from './conversions.js';
import type { FormReading } from './forms.js';
import { firstOf, isPlainObject, isRecord, MISSING_ADVICE } from './table.js';

/** The fields of an array of plain records: those of the fullest one in its order, and then any others. */
export function fieldsOfAll(input: unknown): string[] | undefined {
  const first = Array.isArray(input) && firstOf(input);
  if (!isRecord(first) || !isPlainObject(first) || isShaped(first, {}) || isArrayLike(first))
    return undefined;
  const names = new Set<string>();
  let fullest: string[] = [];
  for (const record of input as unknown[]) {
    const keys = isRecord(record) ? Object.keys(record) : [];
    if (keys.length > fullest.length) fullest = keys;
    for (const key of keys) names.add(key);
  }
  return names.size > 0 ? [...new Set([...fullest, ...names])] : undefined;
}

/** Takes a field that a record lacks for a missing cell, or else refuses it and tells how it could be. */
export function recordReader(
  { records, featureNames }: PlainRows,
  { allowsHoles, firstRow = 0 }: FormReading,
): PlainRows['row'] {
  const values: unknown[] = [];
  return (index, start, end) => {
    const record = records![index] as Keyed | undefined;
    for (let j = start; j < end; j++) {
      const name = featureNames![j];
      if ((values[j] = record?.[name]) !== undefined) continue;
      if (isRecord(record) && (allowsHoles || name in record)) continue;
      const { code, message } = missingColumn(firstRow + index, name);
      throw new PCAError(code, isRecord(record) ? `${message} ${MISSING_ADVICE}` : message);
    }
    return values;
  };
}
