// Which lines below the header are samples.
import { DECIMAL_MARKS, isNumber, isText, parseNumber } from './cells.js';
import { firstLineOfNumbers, LEADING_LINES } from './header.js';
import type { Line } from './sheet.js';

const SUMMARY_WORD = /^((grand |sub)?totals?|sum|summe|gesamt|mean|average|median|sd|stdev):?$/i;
// Among fewer rows, the last can be the sum of the others by chance.
const FEWEST_SUMMED_ROWS = 4;

/** The lines without units at their start, or totals and notes at their end. */
export function findBody(lines: Line[]): Line[] {
  const typical = lines[firstLineOfNumbers(lines.slice(0, LEADING_LINES))];
  if (!typical) return lines;
  const isRemark = (line: Line) => holdsRemark(line, typical);
  const body = lines.slice(lines.findIndex((line) => !isRemark(line)));
  while (isRemark(body[body.length - 1]) || endsWithTotals(body)) body.pop();
  return body;
}

/** A lone text, a rule of dashes, or words where a sample has numbers. A sample whose cells are missing is none. */
function holdsRemark({ cells }: Line, sample: Line): boolean {
  if (cells.some(isNumber)) return false;
  return (
    !cells.slice(1).some(Boolean) ||
    cells.every((cell) => /^-*$/.test(cell)) ||
    cells.some((cell, column) => isText(cell) && isNumber(sample.cells[column] ?? ''))
  );
}

/** A row of totals would be read as a huge outlier, and take over the first component. */
function endsWithTotals(lines: Line[]): boolean {
  const above = lines.slice(0, -1);
  const { cells } = lines[above.length];
  const first = cells.findIndex(Boolean);
  // “Average” may also be the name of a group.
  const isOnlyHere = above.length > 0 && above.every((line) => line.cells[first] !== cells[first]);
  return (SUMMARY_WORD.test(cells[first]) && isOnlyHere) || holdsSums(cells, above);
}

function holdsSums(cells: string[], above: Line[]): boolean {
  if (above.length < FEWEST_SUMMED_ROWS) return false;
  return DECIMAL_MARKS.some((mark) => {
    const valueOf = (cell = '') => parseNumber(cell, mark) || 0;
    const isSum = (cell: string, column: number) => {
      const sum = above.reduce((total, line) => total + valueOf(line.cells[column]), 0);
      return Math.abs(sum - valueOf(cell)) <= 1e-6 * Math.abs(sum);
    };
    return (
      cells.filter((cell) => valueOf(cell) !== 0).length >= 2 &&
      cells.every((cell, column) => !isNumber(cell) || isSum(cell, column))
    );
  });
}
