// Writes safetensors: the header's length in 8 bytes, the header as JSON, and then each tensor's numbers.
import * as rule from '../data/options.js';
import { MAX_SAVED_BYTES, requireAtMost } from '../limits.js';
import { checksum } from './checksum.js';
import { countOf, type Description, encoded, FORMAT, type Numbers, partsOf } from './format.js';

/** Options of `toBytes`. */
export interface BytesOptions {
  /**
   * `'float64'`, the default, is exact. `'float32'` halves the matrices, unless that would break the accuracy promise.
   * Shifts, scales and variances stay in float64.
   */
  dtype?: 'float32' | 'float64';
}

/** A `Uint8Array` on an ordinary buffer, as `Blob` and `Response` ask for, in any version of TypeScript. */
export type Bytes = ReturnType<Uint8Array['slice']>;

export function bytesOf(model: Description, options: BytesOptions, survivesFloat32: () => boolean): Bytes {
  rule.checkOptions(options, { dtype: rule.oneOf('float32', 'float64') });
  const narrows = options.dtype === 'float32' && survivesFloat32();
  const tensors: { name: string; numbers: Numbers; Storage: typeof Float32Array | typeof Float64Array }[] =
    [];
  const fields = encoded(model, (numbers, name) => {
    tensors.push({ name, numbers, Storage: narrows && 'data' in numbers ? Float32Array : Float64Array });
    return { tensor: name };
  });
  // The wider type goes first, so that every tensor is aligned with no gap.
  tensors.sort((a, b) => b.Storage.BYTES_PER_ELEMENT - a.Storage.BYTES_PER_ELEMENT);

  let size = 0;
  const entries = tensors.map(({ name, numbers, Storage: { BYTES_PER_ELEMENT: width } }) => {
    const shape = 'data' in numbers ? [numbers.rows, numbers.columns] : [countOf(numbers)];
    return [
      name,
      { dtype: `F${8 * width}`, shape, data_offsets: [size, (size += width * countOf(numbers))] },
    ] as const;
  });
  const text = asAscii(JSON.stringify(fields));
  const headerWith = (sum: string) =>
    JSON.stringify({ __metadata__: { [FORMAT]: text, checksum: sum }, ...Object.fromEntries(entries) });
  const start = 8 + 8 * Math.ceil(headerWith(`${2 ** 32}`).length / 8);
  requireAtMost(start + size, MAX_SAVED_BYTES, 'The count of bytes to save', 'Save the steps one by one.');

  const bytes = new Uint8Array(start + size);
  const ranges = new Map<string, ArrayBufferView>();
  tensors.forEach(({ name, numbers, Storage }, i) => {
    const values = new Storage(bytes.buffer, start + entries[i][1].data_offsets[0], countOf(numbers));
    partsOf(numbers).reduce((at, part) => (values.set(part, at), at + part.length), 0);
    ranges.set(name, values);
  });
  const header = headerWith(
    checksum(
      text,
      [...ranges.keys()].sort().map((name) => ranges.get(name)!),
    ),
  ).padEnd(start - 8);
  new DataView(bytes.buffer).setUint32(0, header.length, true);
  for (let i = 0; i < header.length; i++) bytes[8 + i] = header.charCodeAt(i);
  return bytes;
}

/** Jest's jsdom has no TextEncoder, and with JSON's escapes none is needed. */
function asAscii(json: string): string {
  return json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
