// From a file's bytes to a rectangle of cells.
import Papa from 'papaparse';
import { CsvError, quote } from './csv-error.js';

export interface Line {
  /** Counted from 1 with the blank ones, as a spreadsheet numbers its rows. */
  number: number;
  cells: string[];
}

export function readLines(bytes: Uint8Array, separator?: string): { lines: Line[]; separator: string } {
  // The parser expects one kind of line end, and files that were joined or edited mix them.
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  // The guess must skip blank lines, but the numbering must not.
  const guess = { skipEmptyLines: 'greedy', preview: 1 } as const;
  const delimiter = separator ?? Papa.parse(text.trimStart(), guess).meta.delimiter;
  const { data, errors } = Papa.parse<string[]>(text, { delimiter });
  if (errors.length > 0) {
    const { row = 0, message } = errors[0];
    throw new CsvError(`Line ${row + 1} has a misplaced quotation mark (${message}). Correct or remove it.`);
  }
  const lines = data
    .map((cells, index) => ({ number: index + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean));
  if (lines.length === 0) throw new CsvError('The file is empty.');
  checkRectangular(lines);
  return { lines, separator: delimiter };
}

function decode(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  // Other encodings and binary files leave replacement characters or zero bytes.
  if (text.includes('\uFFFD') || text.includes('\0')) {
    throw new CsvError(
      'The file is not UTF-8 text: it may be UTF-16, an older encoding or a workbook. Save it as “CSV UTF-8”.',
    );
  }
  return text;
}

function checkRectangular(lines: Line[]): void {
  const [first] = lines;
  const uneven = lines.find(({ cells }) => cells.length !== first.cells.length);
  if (!uneven) return;
  const describe = ({ number, cells }: Line) =>
    `${number} (${quote(cells.join(' '))}) has ${cells.length} ${cells.length === 1 ? 'cell' : 'cells'}`;
  throw new CsvError(
    `Line ${describe(first)}, but line ${describe(uneven)}. ` +
      'Remove titles and notes, give every line the same cells, or choose the separator.',
  );
}
