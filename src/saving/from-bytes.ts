// Reads the safetensors that to-bytes.ts writes. Every size and the checksum are tested before a tensor is copied.
import { sizeOf } from '../data/features.js';
import { isRecord } from '../data/table.js';
import { describe, PCAError } from '../errors.js';
import { checksum } from './checksum.js';
import { Fields } from './fields.js';
import { FORMAT } from './format.js';

/** The contents of a file: a `Uint8Array`, a Node `Buffer` or an `ArrayBuffer`. */
export type BytesInput = ArrayBufferView | ArrayBufferLike;

interface Entry {
  readonly dtype: string;
  readonly shape: number[];
  readonly data_offsets: [number, number];
}

export function isBytes(value: unknown): value is BytesInput {
  return typeof (value as Partial<BytesInput> | null | undefined)?.byteLength === 'number';
}

export function fieldsOfBytes(input: BytesInput): Fields {
  if (!isBytes(input))
    throw new PCAError('INVALID_MODEL', `Expected a Uint8Array, but got ${describe(input)}.`);
  const bytes = ArrayBuffer.isView(input)
    ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
    : new Uint8Array(input);
  try {
    return Fields.parse(decode(bytes));
  } catch (cause) {
    // A page of HTML, or a model in JSON, shows itself in its first bytes.
    const problem =
      bytes[8] === 0x7b && !bytes[7]
        ? (cause as Error).message
        : `They begin ${describe(textOf(bytes, 0, 24))}.`;
    throw new PCAError('INVALID_MODEL', `The bytes are damaged, cut short or not from toBytes. ${problem}`, {
      cause,
    });
  }
}

function decode(bytes: Uint8Array): unknown {
  const { buffer, byteOffset, length } = bytes;
  const start = bytes.subarray(0, 8).reduce((sum, byte, i) => sum + byte * 256 ** i, 8);
  check(
    start <= length && /}\s*$/.test(textOf(bytes, Math.max(0, start - 32), start)),
    'The header is not whole.',
  );
  // This decodes UTF-8 where there is no TextDecoder, as under Jest's jsdom and React Native.
  const { __metadata__: metadata, ...entries } = JSON.parse(
    decodeURIComponent(escape(textOf(bytes, 8, start))),
  ) as Record<string, Entry> & { __metadata__?: Record<string, string> };
  const text = metadata?.[FORMAT];
  check(text, `The metadata lacks ${FORMAT}.`);

  let end = start;
  const names = Object.keys(entries).sort();
  const ranges = names.map((name) => {
    const {
      dtype,
      shape,
      data_offsets: [from, to],
    } = entries[name];
    const size = sizeOf(shape) * (dtype === 'F32' ? 4 : dtype === 'F64' ? 8 : NaN);
    check(
      from >= 0 && to - from === size && start + to <= length,
      `The tensor ${describe(name)} does not fit.`,
    );
    end += size;
    return new DataView(buffer, byteOffset + start + from, size);
  });
  check(end === length, `There are ${length} bytes, not ${end}.`);
  check(
    metadata.checksum === undefined || metadata.checksum === checksum(text, ranges),
    'The checksum differs.',
  );

  const unused = new Map(names.map((name, i) => [name, ranges[i]]));
  return JSON.parse(text, (_, value: unknown) => {
    if (!isRecord(value) || !value.tensor) return value;
    const name = value.tensor as string;
    const range = unused.get(name);
    check(unused.delete(name), `The tensor ${describe(name)} is missing.`);
    const { dtype, shape } = entries[name];
    // A copy is aligned, wherever the bytes lie.
    const data = new (dtype === 'F32' ? Float32Array : Float64Array)(
      buffer.slice(range!.byteOffset, range!.byteOffset + range!.byteLength) as ArrayBuffer,
    );
    return shape.length === 1 ? data : { data, shape };
  });
}

function check(holds: unknown, problem: string): asserts holds {
  if (!holds) throw new Error(problem);
}

/** One character for each byte. */
function textOf(bytes: Uint8Array, start: number, end: number): string {
  let text = '';
  for (let at = start; at < end; at += 4096)
    text += String.fromCharCode(...bytes.subarray(at, Math.min(end, at + 4096)));
  return text;
}
