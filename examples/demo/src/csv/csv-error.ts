/** A file that cannot be read as it is. The message names the cause and what to do. */
export class CsvError extends Error {
  override readonly name = 'CsvError';
}

/** A cell's text for a message, cut short if it is long. */
export function quote(text: string): string {
  return `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`;
}
