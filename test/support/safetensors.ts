// The safetensors container, taken apart and put together with no help from the library.

export function partsOf(bytes: Uint8Array) {
  const buffer = Buffer.from(bytes);
  const start = 8 + Number(buffer.readBigUInt64LE(0));
  return { start, header: JSON.parse(buffer.toString('utf8', 8, start)), body: buffer.subarray(start) };
}

/** The file with a changed header and a checksum to match, as another program might write it. */
export function rewritten(bytes: Uint8Array, change: (header, fields) => unknown) {
  const { header, body } = partsOf(bytes);
  const fields = JSON.parse(header.__metadata__['tfjs-pca']);
  change(header, fields);
  const json = JSON.stringify(fields);
  header.__metadata__ &&= { 'tfjs-pca': json, checksum: checksumOf(json, partsOf(bytes).header, body) };
  const text = Buffer.from(JSON.stringify(header));
  const padded = Buffer.concat([text, Buffer.alloc(-text.length & 7, ' ')]);
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(padded.length));
  return Buffer.concat([length, padded, body]);
}

/** As docs/saved-format.md describes it. */
function checksumOf(json: string, { __metadata__, ...tensors }, body: Buffer) {
  const words = Array.from(json, (letter) => letter.charCodeAt(0));
  for (const name of Object.keys(tensors).sort()) {
    const [from, to] = tensors[name].data_offsets;
    for (let at = from; at < to; at += 4) words.push(body.readUInt32LE(at));
  }
  const step = (hash: bigint, word: number) =>
    BigInt.asUintN(32, (((hash << 5n) | (hash >> 27n)) ^ BigInt(word)) * 0x1e3779b1n);
  return String(words.reduce(step, 0n));
}
