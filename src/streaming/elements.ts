// One element of a stream: its features, and whether their first axis can be taken for samples.
import type { Reading } from '../data/reading.js';
import { isRecord, isTensor, isVector, type Table } from '../data/table.js';
import { PCAError } from '../errors.js';
import type { Origin } from './iterators.js';

export interface Element {
  readonly features: unknown;
  readonly labels?: unknown;
}

/** Splits `{ xs, ys }`, unless those are columns of a record. */
export function splitElement(element: unknown, reading: Reading, origin: Origin = {}): Element {
  if (!isRecord(element) || typeof element.xs !== 'object' || element.xs === null) {
    if (origin.zipped && !reading.picksColumns) requireNoPair(element, origin.zipped);
    return { features: element };
  }
  const { xs, ys } = element;
  const fields = Object.values(element);
  const isNamed =
    reading.featureNames?.includes('xs') && (isTensor(xs) || isVector(xs)) && shapeOf(xs).length < 2;
  const hasOthers = Object.keys(element).some((key) => key !== 'xs' && key !== 'ys');
  const areColumns =
    (hasOthers || origin.isBatched) &&
    !isRecord(xs) &&
    fields.every((field) => shapeOf(field).length === 1 && shapeOf(field)[0] === shapeOf(xs)[0]);
  return (isNamed && reading.picksColumns) || areColumns
    ? { features: element }
    : { features: xs, labels: ys };
}

/** Zipped rows look like a batch, or like columns. Zipped numbers are one row. */
function requireNoPair(element: unknown, keys: readonly string[]): void {
  if (typeof element !== 'object' || element === null || isTensor(element)) return;
  const { length } = element as { length?: number };
  if ((length ?? keys.length) !== keys.length || Object.keys(element).join() !== keys.join()) return;
  if (Object.values(element).every((part) => !isRecord(part) && shapeOf(part).length === 0)) return;
  throw new PCAError(
    'INVALID_INPUT',
    'The dataset is a zip, and its parts could be features and labels. Use tf.data.zip({ xs, ys }), which leaves ys out. ' +
      'If each part is a batch of one column, zip a record and name them with the option columns.',
  );
}

/** The sizes of the axes, by the first entry of each. Labels in several parts have the shape of their first. */
function shapeOf(value: unknown): readonly number[] {
  if (isTensor(value)) return value.shape;
  if (isVector(value))
    return isTensor(value[0])
      ? value[0].shape
      : [value.length, ...(isVector(value[0]) ? shapeOf(value[0]) : [])];
  if (!isRecord(value)) return [];
  const shape = value.shape ?? value.dims;
  return Array.isArray(shape) ? shape : shapeOf(Object.values(value)[0]);
}

/** Whether only its shape says that the table is several samples. Names or `sampleShape` would settle that. */
function mayBeOneSample({ rows, featureNames }: Table, { sampleShape }: Reading): boolean {
  return rows > 1 && !featureNames && !sampleShape;
}

/** Refuses rows that do not have a label each, since they are then more likely the rows of one image. */
export function requireLabelForEachRow(table: Table, { labels }: Element, reading: Reading): void {
  if (labels == null || !mayBeOneSample(table, reading)) return;
  const shape = shapeOf(labels);
  if (shape[0] !== table.rows)
    throw unclearSamples(
      `ys, of shape [${shape.join(', ')}], does not have a label for each of the ${table.rows} rows of xs.`,
      table,
    );
}

/** Whether the table is as likely an image as a batch: it is square, and has no labels but perhaps another such image. */
export function isBareSquare(table: Table, { labels }: Element, reading: Reading): boolean {
  const { rows, columns } = table;
  return (
    rows === columns &&
    mayBeOneSample(table, reading) &&
    (labels == null || `${shapeOf(labels)}` === `${rows},${rows}`)
  );
}

export function unclearSamples(
  problem: string,
  { rows, columns }: Pick<Table, 'rows' | 'columns'>,
): PCAError {
  return new PCAError(
    'INVALID_SHAPE',
    `${problem} Pass sampleShape: [${rows}, ${columns}] if each element is one sample, or [${columns}] if it is a batch.`,
  );
}

/** Refuses a batch that does not have the columns of those before it. */
export function requireSameColumns(table: Table, earlier?: Pick<Table, 'columns' | 'featureNames'>): void {
  const { columns, firstRow = 0 } = table;
  if (columns === 0 || columns !== (earlier?.columns ?? columns)) {
    throw new PCAError(
      'INVALID_SHAPE',
      `Expected ${earlier?.columns ?? 'some'} values in each row, but row ${firstRow} has ${columns}.`,
    );
  }
  if (earlier && table.featureNames && !earlier.featureNames)
    throw new PCAError(
      'INVALID_INPUT',
      `Row ${firstRow} is a record, but the rows before it had no column names.`,
    );
}
