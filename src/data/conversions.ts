// What to tell a user whose data is not read: the one line that converts it.
import { describe } from '../errors.js';
import { hasLayout, holdsNumbers, type Keyed } from './common-forms.js';
import { isNumericArray, isPlainObject, isRecord } from './table.js';

const has = (method: string | symbol) => (value: Keyed) => typeof value[method as string] === 'function';
const tagOf = (value: unknown) => Object.prototype.toString.call(value).slice('[object '.length, -1);
const isBig = (value: unknown) => /^Big.*Array$/.test(tagOf(value));

/** An onnxruntime tensor that is not on the CPU, and whose `data` throws. */
export function isElsewhere(value: Keyed): boolean {
  const { dims, location } = value;
  return (
    Array.isArray(dims) && typeof location === 'string' && !/^cpu/.test(location) && !isPlainObject(value)
  );
}

export function isArrayLike(value: Keyed): boolean {
  return typeof value.length === 'number' && 0 in value;
}

/** The shape of `{ data, shape }` or `{ data, dims }`. */
function storedShape(value: Keyed): number[] | undefined {
  const shape = value.shape ?? value.dims;
  return Array.isArray(shape) && !isElsewhere(value) && typeof value.data === 'object' ? shape : undefined;
}

/** The first test that holds gives the line, in which x stands for the value. A part of an input may need another. */
const CONVERSIONS: [test: (value: Keyed) => boolean, line: string, ofPart?: string][] = [
  [has('then'), 'await x'],
  [isElsewhere, '{ data: await x.getData(), dims: x.dims }', 'await x.getData()'],
  [has('dataSync'), 'x.arraySync()'],
  [has('toTensor'), 'x.toTensor()'],
  [has('to2DArray'), 'x.to2DArray()'],
  // Arquero, Polars and Danfo.
  [has('objects'), 'x.objects()'],
  [has('toRecords'), 'x.toRecords()'],
  [(x) => Array.isArray(x.values), 'x.values'],
  // Apache Arrow's tables, rows and vectors. The toArray of a vector would turn a null into 0.
  [(x) => has('getChild')(x) && 'numRows' in x, 'x.toArray()'],
  [(x) => x.constructor?.name === 'StructRow', 'x.toJSON()'],
  [
    (x) => has('getChild')(x) && /List/.test(`${x.type}`.split('<')[0]),
    'Array.from(x, (row) => Array.from(row))',
  ],
  [has('getChild'), 'Array.from(x)'],
  [isBig, 'Float64Array.from(x, Number)'],
  [(x) => tagOf(x) === 'Map', 'Object.fromEntries(x)'],
  [
    (x) => /ArrayBuffer$/.test(tagOf(x)),
    '{ data: new Float32Array(x), shape: [rows, columns] }',
    'new Float32Array(x)',
  ],
  [
    (x) => isNumericArray(x.data) && 'width' in x,
    '{ data: x.data, shape: [x.height * x.width, x.channels ?? 4] }',
    'x.data',
  ],
  // math.js and NumJs.
  [has('toArray'), 'x.toArray()'],
  [has('tolist'), 'x.tolist()'],
  [(x) => has(Symbol.iterator)(x) || isArrayLike(x), 'Array.from(x)'],
];

const LAYOUT = ['shape', 'dims', 'stride', 'strides', 'offset', 'order', 'fortranOrder', 'fortran_order'];

/** The line that converts a whole input, or else a part of one, which must become an array. */
function lineFor(value: Keyed, isPart: boolean): string | undefined {
  const shape = storedShape(value);
  if (!shape) {
    const [, line, ofPart = line] = CONVERSIONS.find(([test]) => test(value)) ?? [];
    return isPart ? ofPart : line;
  }
  const data = isBig(value.data) ? 'Float64Array.from(x.data, Number)' : holdsNumbers(value) && 'x.data';
  if (data && !isPart)
    return `{ data: ${data}, ${LAYOUT.filter((key) => value[key] && !has(key)(value))
      .map((key) => `${key}: x.${key}`)
      .join(', ')} }`;
  // The data of a view holds other entries too, in another order.
  if (data && !hasLayout(value)) return data;
  if (!has('get')(value)) return undefined;
  return shape.reduceRight(
    (entry, _, axis) => `Array.from({ length: x.shape[${axis}] }, (_, i${axis}) => ${entry})`,
    `x.get(${shape.map((_, axis) => `i${axis}`).join(', ')})`,
  );
}

export function refusalOf(value: unknown, isRow = false): string {
  const advice = typeof value === 'object' && value !== null && adviceFor(value as Keyed, isRow);
  if (advice) return `Cannot read ${isRow ? 'rows like ' : ''}${describe(value)}. ${advice}`;
  const naming =
    isRecord(value) && !isPlainObject(value)
      ? ' If its fields are columns, name them with the option columns.'
      : '';
  return `Expected a tensor, an array of rows or records, a record of columns, or { data, shape }, but got ${describe(value)}.${naming}`;
}

function adviceFor(value: Keyed, isRow: boolean): string | undefined {
  if (has('mapAsync')(value) || has(Symbol.asyncIterator)(value))
    return 'Only a fit takes a stream. Pass its elements one by one, as with dataset.map.';
  if (isElsewhere(value) && value.location === 'none') return 'It has been disposed of.';
  if (isRow && has('dataSync')(value))
    return 'Join the array of tensors with tf.stack(rows) or tf.concat(rows).';

  const line = lineFor(value, isRow);
  if (!line && storedShape(value)) return storageAdvice(value);
  if (!isRow) {
    const ofRows =
      tagOf(value) === 'Map' ? ' That takes its values for columns; for rows, pass [...x.values()].' : '';
    return line && `Convert it with ${line}.${ofRows}`;
  }
  if (!line) return 'If they are records, name their fields with the option columns.';
  if (has('then')(value)) return 'Convert them with await Promise.all(rows).';
  if (isElsewhere(value)) return 'Convert them with await Promise.all(rows.map((x) => x.getData())).';
  const ofBatches = (storedShape(value)?.slice(0, -1) ?? []).some((size) => size > 1)
    ? ' That makes one sample of each; if they are batches, pass them to partialFit.'
    : '';
  return `Convert them with rows.map((x) => ${line}).${ofBatches}`;
}

/** For `{ data, shape }` that no line converts. */
function storageAdvice(value: Keyed): string {
  if (value.indptr) return 'It has indptr, so it is sparse, and this call takes only dense data.';
  if (holdsNumbers(value)) return 'Join them into one { data, shape }, or pass them to partialFit.';
  return isNumericArray(value.data)
    ? `Its data holds the bits of ${value.dtype ?? value.type} numbers. Export it as float32.`
    : 'Its data must be an array of numbers.';
}

/** Advice for a field that holds more than a feature: that of one record, or that of each in an array. */
export function samplesIn(name: string, isOfRows = false): string {
  const field = `x[${JSON.stringify(name)}]`;
  return `If ${describe(name)} holds the samples, pass ${isOfRows ? `rows.map((x) => ${field})` : field}.`;
}

/** Advice for a value that is a record's whole column, an entry of such a column, or a field of one among rows. */
export function fieldConversion(
  value: unknown,
  name: string,
  place: 'column' | 'entry' | 'rows',
): string | undefined {
  const key = JSON.stringify(name);
  const field = `x[${key}]`;
  if (typeof value === 'bigint') {
    // Not Number, which would turn a null into 0.
    const record = `{ ...x, ${key}: ${place === 'entry' ? `${field}.map(parseFloat)` : `parseFloat(${field})`} }`;
    return `Convert it with ${place === 'rows' ? `rows.map((x) => (${record}))` : record}.`;
  }
  if (!isRecord(value) || place === 'entry') return undefined;
  if (place === 'column' && (storedShape(value)?.length ?? 0) > 1) return samplesIn(name);
  const line = lineFor(value, true)?.replace(/\bx\b/g, () => field);
  if (!line) return undefined;
  return place === 'rows'
    ? `If ${describe(name)} holds the samples, pass rows.map((x) => ${line}).`
    : `Convert it with { ...x, ${key}: ${line} }.`;
}
