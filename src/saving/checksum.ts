/**
 * A 32-bit multiplicative hash of an ASCII text, and then of the words of some arrays. Each step can be undone, so damage
 * to any one word changes it. CRC-32 in JavaScript would take longer than all the rest of loading.
 */
export function checksum(text: string, arrays: Iterable<ArrayBufferView>): string {
  let hash = mix(
    0,
    Int32Array.from(text, (letter) => letter.charCodeAt(0)),
  );
  for (const { buffer, byteOffset, byteLength } of arrays)
    hash = mix(hash, new Int32Array(buffer, byteOffset, byteLength / 4));
  return `${hash >>> 0}`;
}

function mix(hash: number, words: Int32Array): number {
  for (let i = 0; i < words.length; i++)
    hash = Math.imul(((hash << 5) | (hash >>> 27)) ^ words[i], 0x1e3779b1);
  return hash;
}
