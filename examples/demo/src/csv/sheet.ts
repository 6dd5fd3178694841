// From a file's text to lines of cells.
import Papa from 'papaparse';
import { CsvError } from './csv-error.js';

export interface Line {
  /** Counted from 1 with the blank ones, as a spreadsheet numbers its rows. */
  number: number;
  cells: string[];
}

export interface Sheet {
  /** Without the blank ones. */
  lines: Line[];
  separator: string;
  /** Why the lines cannot be trusted. It is not thrown here, so that the preview can still show them. */
  fault?: CsvError;
}

/** Excel's way to state the separator, on the first line. */
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*$/i;
const SAVE_AS_UTF8 = 'Save it as “CSV UTF-8”.';

export function readSheet(fileText: string, chosenSeparator?: string): Sheet {
  if (fileText.includes('\0')) {
    const fault = new CsvError(`The file is not UTF-8 text: it may be a workbook or UTF-16. ${SAVE_AS_UTF8}`);
    return { lines: [], separator: ',', fault };
  }
  // The parser expects one kind of line end, and files that were joined or edited mix them.
  const textLines = fileText.split(/\r\n?|\n/);
  const stated = SEPARATOR_LINE.exec(textLines[0])?.[1];
  if (stated) textLines[0] = '';
  const separator = chosenSeparator ?? stated ?? guessSeparator(textLines);
  const { data, errors } = Papa.parse<string[]>(textLines.join('\n'), { delimiter: separator });
  const lines = data
    .map((cells, index) => ({ number: index + 1, cells: cells.map((cell) => cell.trim()) }))
    .filter(({ cells }) => cells.some(Boolean));
  return { lines, separator, fault: findFault(fileText, lines, errors) };
}

/**
 * The parser judges by lines of numbers from the middle, clear of titles and notes. Commas may be decimal marks, so
 * they are only its default.
 */
function guessSeparator(textLines: string[]): string {
  const numeric = textLines.filter((line) => /\d\D+\d/.test(line));
  const sample = numeric.slice(numeric.length / 2).slice(0, 10);
  return Papa.parse(sample.join('\n'), { delimitersToGuess: ['\t', ';', '|'] }).meta.delimiter;
}

function findFault(text: string, lines: Line[], [error]: Papa.ParseError[]): CsvError | undefined {
  // The decoder leaves this character for each byte that is not UTF-8.
  if (text.includes('\uFFFD')) {
    return new CsvError(`The file is not UTF-8 text, so some of its letters are lost. ${SAVE_AS_UTF8}`);
  }
  if (error) {
    return new CsvError(
      `Line ${(error.row ?? 0) + 1} has a misplaced quotation mark. Correct it, or choose the separator.`,
    );
  }
  return lines.length === 0 ? new CsvError('The file is empty. Pick another.') : undefined;
}
