import { type Column, type FirstLine, splitColumns } from './columns.js';
import { CsvError, quote } from './csv-error.js';
import { type Line, readLines } from './lines.js';
import { type DecimalMark, decimalMarkOf, isNumber, parseNumber } from './numbers.js';
import { checkNoTotals } from './totals.js';

/** What is left out is worked out from the file, or asked for if the file is ambiguous. */
export interface ReadOptions {
  separator?: string;
  firstLine?: FirstLine;
  decimalMark?: DecimalMark;
  /** A column's name, or null for no labels. */
  labelColumn?: string | null;
}

export interface Table {
  columnNames: string[];
  featureNames: string[];
  rows: number[][];
  label?: { name: string; values: string[] };
  /** The columns that are neither features nor the label, each with the reason. */
  leftOut: string[];
}

const LABEL_NAME = /^(label|class|target|species|group|category)$/i;

/** Reads a CSV file whose rows are samples. Throws a {@link CsvError} rather than guess at a value. */
export function readTable(bytes: Uint8Array, options: ReadOptions = {}): Table {
  const { lines, separator } = readLines(bytes, options.separator);
  const { columns, body } = splitColumns(lines, options.firstLine);
  if (options.separator === undefined) checkSeparator(columns);
  const label = findLabel(columns, options.labelColumn);
  const others = columns.filter((column) => column !== label);
  const features = others.filter(({ kind }) => kind === 'numbers');
  const leftOut = others.filter(({ kind }) => kind !== 'numbers').map(describeLeftOut);
  if (features.length < 2) {
    throw new CsvError(
      `PCA needs at least 2 columns of plain numbers, but the file has ${features.length}. ` +
        `Line ${body[0].number} reads ${quote(body[0].cells.join(' | '))}. Remove units, or choose the separator.`,
    );
  }

  const mark =
    options.decimalMark ??
    decimalMarkOf(
      features.map(({ cells }) => cells),
      separator,
    );
  const rows = body.map((line, row) =>
    features.map(({ name, cells }) => readCell(cells[row], mark, line, name)),
  );
  checkNoTotals(rows, body[body.length - 1]);
  return {
    columnNames: columns.map(({ name }) => name),
    featureNames: features.map(({ name }) => name),
    rows,
    label: label && { name: label.name, values: label.cells },
    leftOut,
  };
}

/** Split at its commas, “5,1;3,5” would pass for two numbers around a text. */
function checkSeparator(columns: Column[]): void {
  const joined = columns.find(({ cells }) => cells.every((cell) => /^[-\d]*[;\t|][-\d;\t|]*$/.test(cell)));
  if (joined) {
    throw new CsvError(`The cell ${quote(joined.cells[0])} looks like two cells. Choose the separator.`);
  }
}

function findLabel(columns: Column[], wanted: ReadOptions['labelColumn']): Column | undefined {
  if (wanted === null) return undefined;
  // Words that repeat name groups. Cells that start like numbers are more likely dates or amounts.
  const namesGroups = ({ kind, cells }: Column) =>
    kind === 'text' && /^\p{L}/u.test(cells[0]) && new Set(cells).size < cells.length;
  return (
    columns.find(({ name }) => name === wanted) ??
    columns.find(({ name }) => LABEL_NAME.test(name)) ??
    columns.find(namesGroups)
  );
}

function describeLeftOut({ name, kind, cells }: Column): string {
  if (kind === 'identifiers') return `${quote(name)} (row identifiers)`;
  const example = cells.find((cell) => cell && !isNumber(cell));
  return `${quote(name)} (${example ? `text such as ${quote(example)}` : 'empty'})`;
}

function readCell(text: string, mark: DecimalMark, line: Line, columnName: string): number {
  const value = parseNumber(text, mark);
  if (Number.isFinite(value)) return value;
  const place = `Line ${line.number}, column ${quote(columnName)}`;
  if (!text) throw new CsvError(`${place} is empty. Fill in the cell or remove the line.`);
  const expected =
    isNumber(text) && Number.isNaN(value)
      ? `a number with a decimal ${mark === '.' ? 'point' : 'comma'}`
      : 'a finite number';
  throw new CsvError(
    `${place} holds ${quote(text)}, which is not ${expected}. Correct the cell, or remove its line or column.`,
  );
}
