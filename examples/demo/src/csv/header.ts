// Which line holds the names of the columns.
import { isNumber, isText, parseNumber } from './cells.js';
import type { Line } from './sheet.js';

/** The header is sought among this many lines. */
export const LEADING_LINES = 50;
// Two numbers are always evenly spaced.
const FEWEST_IN_SERIES = 3;

const numbersIn = ({ cells }: Line) => cells.filter(isNumber);
const filledIn = ({ cells }: Line) => cells.filter(Boolean);
const namesIn = (line: Line) => new Set(filledIn(line)).size;

/** Undefined if the file seems to have none. */
export function findHeader(lines: Line[]): Line | undefined {
  const leading = lines.slice(0, LEADING_LINES);
  const start = firstLineOfNumbers(leading);
  if (start < 0) return leading[0];
  const [first, ...below] = leading.slice(start);
  // A title fills few cells, and a line of units repeats itself or comes second.
  const [fullest] = leading.slice(0, start).sort((a, b) => namesIn(b) - namesIn(a));
  if (fullest && 2 * filledIn(fullest).length > filledIn(first).length) return fullest;
  return holdsNames(first, below) ? first : undefined;
}

/** The index of the first line that is about as full of numbers as any, which a title with a year is not. */
export function firstLineOfNumbers(lines: Line[]): number {
  const counts = lines.map((line) => numbersIn(line).length);
  const most = Math.max(...counts);
  return counts.findIndex((count) => 2 * count > most);
}

/** Numbers can be names too: beside a word that heads a column of numbers, or as years or wavelengths. */
function holdsNames(line: Line, below: Line[]): boolean {
  if (below.length === 0) return false;
  const headsNumbers = (cell: string, column: number) =>
    isText(cell) && below.every(({ cells }) => isNumber(cells[column] ?? ''));
  return line.cells.some(headsNumbers) || (isSeries(line) && !isSeries(below[0]));
}

/** Whether the line's numbers go up or down in steps that are equal to a tenth. */
function isSeries(line: Line): boolean {
  const values = numbersIn(line).map((cell) => parseNumber(cell.replace(',', '.'), '.'));
  const steps = values.slice(1).map((value, index) => value - values[index]);
  return values.length >= FEWEST_IN_SERIES && steps.every((step) => Math.abs(step / steps[0] - 1) <= 0.1);
}
