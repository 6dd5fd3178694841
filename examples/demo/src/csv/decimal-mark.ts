import { quote } from '../format.js';
import { DECIMAL_MARKS, type DecimalMark, parseNumber } from './cells.js';
import { CsvError } from './csv-error.js';
import type { Line } from './sheet.js';

/** The mark of the first number that can be read only one way. “1,234” can be read both ways. */
export function decimalMarkOf(body: Line[], columns: number[], separator: string): DecimalMark {
  let doubt: string | undefined;
  for (const { number, cells } of body) {
    for (const cell of columns.map((column) => cells[column] ?? '')) {
      if (!/[.,]/.test(cell)) continue;
      const marks = DECIMAL_MARKS.filter((mark) => !Number.isNaN(parseNumber(cell, mark)));
      if (marks.length === 1) return marks[0];
      // Spreadsheets that group digits with points do not separate cells with commas.
      if (marks.length === 2 && (separator !== ',' || cell.includes(','))) {
        doubt ??= `On line ${number}, ${quote(cell)} could be ${marks.map((mark) => parseNumber(cell, mark)).join(' or ')}.`;
      }
    }
  }
  if (doubt) throw new CsvError(`${doubt} Choose the decimal mark.`);
  return '.';
}
