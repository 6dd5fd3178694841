// Reads the safetensors that to-bytes.ts writes. Every size and the checksum are tested before a tensor is copied.
import { isShape, sizeOf } from '../data/features.js';
import type { Floats } from '../data/table.js';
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

type Header = Record<string, Entry> & { __metadata__?: Record<string, string> };

const STORAGES: Record<string, Float32ArrayConstructor | Float64ArrayConstructor> = {
  F32: Float32Array,
  F64: Float64Array,
};

export function isBytes(value: unknown): value is BytesInput {
  return typeof (value as Partial<BytesInput> | null | undefined)?.byteLength === 'number';
}

export function fieldsOfBytes(input: BytesInput): Fields {
  if (isBytes(input)) return readBytes(input);
  throw new PCAError('INVALID_MODEL', `Expected a Uint8Array, but got ${describe(input)}.`);
}

/** For the runtime, which has already tested that these are bytes, and is spared the message above. */
export function readBytes(input: BytesInput): Fields {
  const { buffer = input as ArrayBuffer, byteOffset = 0, byteLength } = input as Partial<ArrayBufferView>;
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  try {
    // Typed arrays need their numbers aligned.
    return Fields.parse(decode(byteOffset % 8 ? bytes.slice() : bytes));
  } catch (cause) {
    // A page of HTML, or a model in JSON, shows itself in its first bytes.
    const problem = bytes[7] ? `They begin ${describe(textOf(bytes, 0, 24))}.` : (cause as Error).message;
    throw new PCAError('INVALID_MODEL', `The bytes are damaged, cut short or not from toBytes. ${problem}`);
  }
}

function decode(bytes: Uint8Array): unknown {
  const { buffer, byteOffset, length } = bytes;
  const start = bytes.subarray(0, 8).reduce((sum, byte, i) => sum + byte * 256 ** i, 8);
  check(start <= length && /} *$/.test(textOf(bytes, start - 32, start)), 'header');
  // This decodes UTF-8 where there is no TextDecoder, as under Jest's jsdom and React Native.
  const header = decodeURIComponent(escape(textOf(bytes, 8, start)));
  const { __metadata__: metadata, ...entries } = JSON.parse(header) as Header;
  const text = metadata?.[FORMAT];
  check(text, 'metadata');

  let end = start;
  const tensors = new Map<string, Floats>();
  for (const name of Object.keys(entries).sort()) {
    const {
      dtype,
      shape,
      data_offsets: [from, to],
    } = entries[name];
    check(isShape(shape) && STORAGES[dtype] && from >= 0 && start + to <= length, `tensor ${name}`);
    const values = new STORAGES[dtype](buffer as ArrayBuffer, byteOffset + start + from, sizeOf(shape));
    check(values.byteLength === to - from, `tensor ${name}`);
    end += to - from;
    tensors.set(name, values);
  }
  check(end === length, 'length');
  check(metadata.checksum === checksum(text, tensors.values()), 'checksum');

  return JSON.parse(text, (_, value: { tensor?: string } | null) => {
    const name = value?.tensor;
    if (!name) return value;
    const data = new Float64Array(tensors.get(name)!);
    // Each is copied once at most, so that memory stays in proportion to the file.
    check(tensors.delete(name), `tensor ${name}`);
    const [rows, columns] = entries[name].shape;
    return columns ? { rows, columns, data } : data;
  });
}

function check(holds: unknown, part: string): asserts holds {
  if (!holds) throw new Error(`Found a bad ${part}.`);
}

/** One character for each byte. */
function textOf(bytes: Uint8Array, start: number, end: number): string {
  let text = '';
  for (let at = start; at < end; at += 4096)
    text += String.fromCharCode(...bytes.subarray(at, Math.min(end, at + 4096)));
  return text;
}
