import { CsvError } from './csv-error.js';
import type { Line } from './lines.js';

const SUMMARY_WORD = /^((grand )?totals?|sum):?$/i;
// Among fewer rows, the last can be the sum of the others by chance.
const FEWEST_SUMMED_ROWS = 4;

/** A row of totals would be read as a huge outlier, and take over the first component. */
export function checkNoTotals(rows: number[][], lastLine: Line): void {
  if (SUMMARY_WORD.test(lastLine.cells[0]) || endsWithSums(rows)) {
    throw new CsvError(`Line ${lastLine.number} holds totals, not a sample. Remove it.`);
  }
}

function endsWithSums(rows: number[][]): boolean {
  const above = rows.slice(0, -1);
  const last = rows[above.length];
  const isSum = (value: number, column: number) =>
    Math.abs(above.reduce((sum, row) => sum + row[column], 0) - value) <= 1e-6 * Math.abs(value);
  return above.length >= FEWEST_SUMMED_ROWS && last.some(Boolean) && last.every(isSum);
}
