/**
 * A 32-bit multiplicative hash of a text's code units, and then of the little-endian words of some byte ranges. Each step can
 * be undone, so damage to any one word changes it. CRC-32 in JavaScript would take longer than the rest of loading.
 */
export function checksum(text: string, ranges: Iterable<DataView>): string {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  for (const range of ranges)
    for (let at = 0, end = range.byteLength; at < end; at += 4) hash = mix(hash, range.getInt32(at, true));
  return `${hash >>> 0}`;
}

function mix(hash: number, word: number): number {
  return Math.imul(((hash << 5) | (hash >>> 27)) ^ word, 0x9e3779b1 | 0);
}
