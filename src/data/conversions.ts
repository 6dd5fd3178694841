// What to tell a user whose data is not read: the one line that converts it.
import { describe } from '../errors.js';
import { isNumericArray } from './table.js';

type Value = Readonly<Record<string | symbol, unknown>>;

const has = (method: string | symbol) => (value: Value) => typeof value[method] === 'function';
const isIterable = has(Symbol.iterator);
const isShaped = (value: Value) => !!(value.dims ?? value.shape);

/** The first test that holds gives the line, in which x stands for the value. */
const CONVERSIONS: [(value: Value) => boolean, string][] = [
  [has('then'), 'await x'],
  // onnxruntime.
  [
    (x) => !!x.dims && /gpu|texture|ml-tensor/.test(`${x.location}`),
    '{ data: await x.getData(), dims: x.dims }',
  ],
  [has('dataSync'), 'x.arraySync()'],
  [has('toTensor'), 'x.toTensor()'],
  // Arquero, Polars, Apache Arrow and Danfo.
  [has('objects'), 'x.objects()'],
  [has('toRecords'), 'x.toRecords()'],
  [(x) => has('getChild')(x) && 'numRows' in x, 'x.toArray()'],
  [(x) => Array.isArray(x.values), 'x.values'],
  [
    (x) => has('get')(x) && has('getChild')(x) && x.numChildren === 1,
    'Array.from(x, (row) => Array.from(row))',
  ],
  [(x) => /^Big/.test(tagOf(x)), 'Float64Array.from(x, Number)'],
  [(x) => tagOf(x) === 'Map', 'Object.fromEntries(x)'],
  [(x) => /ArrayBuffer$/.test(tagOf(x)), '{ data: new Float32Array(x), shape: [rows, columns] }'],
  [(x) => isNumericArray(x.data) && 'width' in x, '{ data: x.data, shape: [x.height * x.width, 4] }'],
  // math.js and NumJs. Arrow's toArray would turn a null into 0.
  [(x) => has('toArray')(x) && !has('getChild')(x) && !has('mapAsync')(x), 'x.toArray()'],
  [has('tolist'), 'x.tolist()'],
  [isIterable, 'Array.from(x)'],
];

export function refusalOf(value: unknown, isRow = false): string {
  const conversion = conversionOf(value, isRow);
  if (conversion) return `Cannot read ${isRow ? 'rows like ' : ''}${describe(value)}. ${conversion}`;
  return `Expected a tensor, an array of rows or records, a record of columns, or { data, shape }, but got ${describe(value)}.`;
}

export function conversionOf(given: unknown, isRow = false): string | undefined {
  if (typeof given !== 'object' || given === null) return undefined;
  const value = given as Value;
  if (isRow && has('then')(value)) return 'Convert them with await Promise.all(rows).';
  if (isRow && has('dataSync')(value))
    return 'Join the array of tensors with tf.stack(rows) or tf.concat(rows).';
  if (has('mapAsync')(value) || has(Symbol.asyncIterator)(value))
    return 'Only a fit takes a stream. Pass its elements one by one, as with dataset.map.';
  if (value.location === 'none') return 'It has been disposed of.';

  const line = CONVERSIONS.find(([test]) => test(value))?.[1];
  const isStored =
    isShaped(value) && !line?.includes('getData') && typeof value.data === 'object' && !has('tolist')(value);
  if (isRow) {
    const ofRow = isStored && !has('toArray')(value) ? 'x.data' : line;
    return ofRow
      ? `Convert them with rows.map((x) => ${ofRow}).`
      : 'If they are records, name their fields with the option columns.';
  }
  if (!line && isShaped(value) && 'data' in value) return storageAdvice(value);
  return line && `Convert it with ${line}.`;
}

/** For `{ data, shape }` whose `data` does not hold the numbers themselves. */
function storageAdvice({ data, indptr, type, dtype = type, dims }: Value): string {
  if (indptr) return 'It has indptr, so it is sparse. Pass a dense matrix.';
  const shape = dims ? 'dims: x.dims' : 'shape: x.shape';
  if (/^Big/.test(tagOf(data as Value)))
    return `Its data is a ${tagOf(data as Value)}. Convert it with { ...x, data: Float64Array.from(x.data, Number), ${shape} }.`;
  if (!isNumericArray(data)) return 'Its data must be an array of numbers.';
  const line = `{ data: new Float16Array(x.data.slice().buffer), ${shape} }`;
  return `Its data holds the bits of ${dtype} numbers. ${/^(float16|f16|.?f2)$/i.test(`${dtype}`) ? `Convert it with ${line}` : 'Export it as float32'}.`;
}

function tagOf(value: Value | null): string {
  return `${value?.[Symbol.toStringTag]}`;
}
