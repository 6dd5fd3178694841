// One element of a stream: its features, and whether their first axis can be taken for samples.
import { isShaped, type Keyed } from '../data/common-forms.js';
import { samplesIn } from '../data/conversions.js';
import { sizeOf } from '../data/features.js';
import type { Reading } from '../data/reading.js';
import { firstOf, isPlainObject, isRecord, isTensor, isVector, type Table } from '../data/table.js';
import { PCAError } from '../errors.js';
import type { Origin } from './iterators.js';

export interface Element {
  readonly features: unknown;
  readonly labels?: unknown;
}

/** Splits `{ xs, ys }`, unless those are fields of a record. Without `ys`, any other fields are the labels. */
export function splitElement(element: unknown, reading: Reading, origin: Origin = {}): Element {
  if (
    !isRecord(element) ||
    typeof element.xs !== 'object' ||
    !element.xs ||
    isRecordOfXs(element, reading, origin)
  ) {
    requireNoPair(element, reading, origin);
    if (!reading.featureNames) requireNoLoneArray(element);
    return { features: element };
  }
  if ('ys' in element) return { features: element.xs, labels: element.ys };
  const { xs, ...others } = element;
  return { features: xs, labels: Object.keys(others).length > 0 ? others : undefined };
}

/** Whether `xs` is one feature among others. A list of numbers there may be a column, or else one sample. */
function isRecordOfXs(element: Keyed, { featureNames, sampleShape }: Reading, { batch }: Origin): boolean {
  const { xs } = element;
  if (isVector(xs) ? isRecord(firstOf(xs)) : !isTensor(xs)) return false;
  const shape = shapeOf(xs);
  if (shape.length !== 1) return shape.length === 0;
  if (featureNames) return featureNames.every((name) => name in element);
  if (sampleShape && sizeOf(sampleShape) === shape[0]) return false;
  if (batch === 'last') return true;

  const names = Object.keys(element);
  const shapes = names.map((name) => shapeOf(element[name]));
  if (shapes.some((other) => other.length !== 1 || other[0] !== shape[0])) return false;
  // With `zs`, they are coordinates. If they are empty, there are no rows either way.
  if ('zs' in element || shape[0] === 0) return true;
  const isPair = names.every((name) => name === 'xs' || name === 'ys');
  if (isPair && !batch) return false;
  if (!isPair && batch) return true;
  throw new PCAError(
    'INVALID_SHAPE',
    `The fields ${names.join(', ')} each hold ${shape[0]} values. ` +
      `Pass sampleShape: [${shape}] if xs is one sample, or columns: ${JSON.stringify(names)} if they are columns.`,
  );
}

/** An element such as `{ embedding }` is more likely one sample than a batch of one column. */
function requireNoLoneArray(element: unknown): void {
  if (!isRecord(element) || !isPlainObject(element)) return;
  const names = Object.keys(element);
  const field = element[names[0]];
  if (names.length !== 1 || !isVector(field) || field.length === 0) return;
  throw new PCAError(
    'INVALID_INPUT',
    `The element's only field is an array. ${samplesIn(names[0])} If it is a column, pass columns: ${JSON.stringify(names)}.`,
  );
}

/** Zipped rows look like a batch, or like columns. Zipped numbers are one row. */
function requireNoPair(element: unknown, reading: Reading, { zip, batch }: Origin): void {
  if (!zip || (zip.isMapped && (reading.sampleShape || !(Array.isArray(element) || isRecord(element)))))
    return;
  const pair = (zip.isMapped ? element : zip.element) as object;
  const count = Array.isArray(pair) ? pair.length : Object.keys(pair).length;
  if (count !== Object.keys(zip.element).length) return;
  const isNamed = !Array.isArray(pair);
  if (isNamed && (reading.picksColumns || (zip.isMapped && isShaped(pair as Keyed, reading)))) return;
  // Named numbers that were batched on the way are columns.
  const rank = isNamed && batch && (zip.isMapped || batch === 'earlier') ? 1 : 0;
  if (Object.values(pair).every((part) => !isRecord(part) && shapeOf(part).length <= rank)) return;
  throw new PCAError(
    'INVALID_INPUT',
    'The dataset is a zip, and its parts could be features and labels. Use tf.data.zip({ xs, ys }), which leaves ys out. ' +
      'If each part is a batch of one column, zip a record and name them with the option columns.' +
      (zip.isMapped ? ' If map has made one batch or sample of them, pass sampleShape.' : ''),
  );
}

/** The sizes of the axes, by the first entry of each. */
function shapeOf(value: unknown): readonly number[] {
  if (typeof value !== 'object' || value === null) return [];
  const { shape, dims, length, rows } = value as Keyed;
  const given = shape ?? dims;
  if (Array.isArray(given)) return given;
  const size = length ?? rows;
  return typeof size === 'number' ? [size, ...shapeOf(firstOf(value))] : [];
}

/** Whether only its shape says that the table is several samples. Names or `sampleShape` would settle that. */
function mayBeOneSample({ rows, featureNames }: Table, { sampleShape }: Reading): boolean {
  return rows > 1 && !featureNames && !sampleShape;
}

/** Labels for several outputs come in an array or a record, where one such part is enough. */
function hasOneForEach(labels: unknown, rows: number): boolean {
  const [size] = shapeOf(labels);
  if (size === rows) return true;
  const parts = Array.isArray(labels)
    ? labels
    : isRecord(labels) && size === undefined
      ? Object.values(labels)
      : [];
  return parts.some((part) => shapeOf(part)[0] === rows);
}

/** Refuses rows that do not have a label each, since they are then more likely the rows of one image. */
export function requireLabelForEachRow(table: Table, { labels }: Element, reading: Reading): void {
  if (labels == null || !mayBeOneSample(table, reading) || hasOneForEach(labels, table.rows)) return;
  throw unclearSamples(
    `The labels, of shape [${shapeOf(labels).join(', ')}], are not one for each of the ${table.rows} rows of xs.`,
    table,
  );
}

/** Whether the table is as likely an image as a batch: it is square, and has no labels but perhaps another such image. */
export function isBareSquare(
  table: Table,
  { labels }: Element,
  reading: Reading,
  { batch }: Origin,
): boolean {
  const { rows, columns } = table;
  return (
    rows === columns &&
    mayBeOneSample(table, reading) &&
    (labels == null || (batch !== 'last' && `${shapeOf(labels)}` === `${rows},${rows}`))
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
