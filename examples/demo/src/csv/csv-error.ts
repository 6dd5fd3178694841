/** A file that cannot be read as it is. The message names the cause and what to do. */
export class CsvError extends Error {
  override readonly name = 'CsvError';

  constructor(
    message: string,
    /** The index of the column at fault, so that the preview can show it. */
    readonly column?: number,
  ) {
    super(message);
  }
}
