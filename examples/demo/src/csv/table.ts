// From a layout to the numbers that are fitted.
import { countOf, quote } from '../format.js';
import { type DecimalMark, isMissing, isNumber, parseNumber } from './cells.js';
import { CsvError } from './csv-error.js';
import { decimalMarkOf } from './decimal-mark.js';
import { cellsOf, type Column, filledWidth, type Layout } from './layout.js';
import type { Role } from './roles.js';
import type { Line } from './sheet.js';

export interface TextColumn {
  name: string;
  values: string[];
}

export interface Table {
  featureNames: string[];
  /** NaN stands for a missing cell. */
  rows: number[][];
  /** For each row, how many lines of the file lie between the header and it. */
  offsets: number[];
  identifiers: TextColumn[];
  label?: TextColumn;
  missingCells: number;
  incompleteRows: number;
}

/** Throws a {@link CsvError} rather than guess at a value. */
export function readTable(layout: Layout, decimalMark?: DecimalMark): Table {
  const { sheet, header, body, columns } = layout;
  const having = (wanted: Role) => columns.filter(({ role }) => role === wanted);
  const features = having('measurement');
  if (sheet.fault) throw sheet.fault;
  checkRowCount(layout);
  checkRectangular(layout);
  checkFeatures(features);

  const indices = features.map(({ index }) => index);
  const mark = decimalMark ?? decimalMarkOf(body, indices, sheet.separator);
  const rows = body.map((line) => features.map((column) => readCell(line, column, mark)));
  const holes = rows.map((row) => row.filter(Number.isNaN).length).filter(Boolean);
  const asText = ({ name, index }: Column) => ({ name, values: cellsOf(body, index) });
  const firstNumber = header ? header.number + 1 : body[0].number;
  return {
    featureNames: features.map(({ name }) => name),
    rows,
    offsets: body.map(({ number }) => number - firstNumber),
    identifiers: having('identifier').map(asText),
    label: having('label').map(asText)[0],
    missingCells: holes.reduce((sum, count) => sum + count, 0),
    incompleteRows: holes.length,
  };
}

export const isComplete = (row: number[]) => !row.some(Number.isNaN);

function checkRowCount({ body }: Layout): void {
  if (body.length >= 2) return;
  throw new CsvError(
    `PCA needs at least 2 rows of data, but found ${body.length}. Choose another header line, or a longer file.`,
  );
}

/** A cell too many or too few would move its neighbours into the wrong columns. */
function checkRectangular({ header, body }: Layout): void {
  const first = header ?? body[0];
  const [fewest, most] = [filledWidth(first), first.cells.length];
  const uneven = body.find((line) => line.cells.length < fewest || filledWidth(line) > most);
  if (!uneven) return;
  const describe = ({ number, cells }: Line) =>
    `${number} (${quote(cells.join(' '))}) has ${countOf(cells.length, 'cell')}`;
  throw new CsvError(
    `Line ${describe(first)}, but line ${describe(uneven)}. ` +
      'Choose the header line or the separator, or give every line the same cells.',
  );
}

function checkFeatures(features: Column[]): void {
  if (features.length < 2) {
    throw new CsvError(
      `PCA needs at least 2 columns of measurements, but found ${features.length}. ` +
        'Mark more columns as Measurement, or choose the separator if the cells are not split as they should be.',
    );
  }
  const empty = features.find(({ content }) => content === 'nothing');
  if (empty)
    throw new CsvError(`Column ${quote(empty.name)} has no values. Mark it as Ignored.`, empty.index);
}

function readCell({ number, cells }: Line, { index, name }: Column, mark: DecimalMark): number {
  const cell = cells[index] ?? '';
  const value = parseNumber(cell, mark);
  if (Number.isFinite(value) || isMissing(cell)) return value;
  const place = `Line ${number}, column ${quote(name)} holds ${quote(cell)}`;
  if (isNumber(cell) && Number.isNaN(value)) {
    const expected = `a decimal ${mark === '.' ? 'point' : 'comma'}`;
    throw new CsvError(
      `${place}, which is not a number with ${expected}. Correct it, or choose the decimal mark.`,
      index,
    );
  }
  throw new CsvError(
    `${place}, which is not a plain, finite number. Correct or empty the cell, or give the column another role.`,
    index,
  );
}
