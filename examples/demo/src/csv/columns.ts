// From lines to named columns, and what each column holds.
import { CsvError, quote } from './csv-error.js';
import type { Line } from './lines.js';
import { isNumber } from './numbers.js';

export type FirstLine = 'names' | 'data';

export interface Column {
  name: string;
  kind: 'numbers' | 'text' | 'identifiers';
  cells: string[];
}

// Spreadsheets can save a date as a count of days, which would pass for a measurement.
const IDENTIFIER_NAME = /^(id|index|date|timestamp)$/i;
const MISSING = /^(|-|\?|n\/?a|nan|null|none|#.+[!?]|#n\/a)$/i;

export function splitColumns(lines: Line[], firstLine?: FirstLine): { columns: Column[]; body: Line[] } {
  const hasNames = (firstLine ?? roleOf(lines[0])) === 'names';
  const body = hasNames ? lines.slice(1) : lines;
  if (body.length < 2)
    throw new CsvError(`PCA needs at least 2 rows of data, but the file has ${body.length}.`);

  if (hasNames) checkSingleHeader(body);

  const taken = new Set<string>();
  const columns = lines[0].cells.flatMap((heading, index): Column[] => {
    const cells = body.map((line) => line.cells[index]);
    // A separator at the end of each line leaves a column with nothing in it.
    if (!heading && !cells.some(Boolean)) return [];
    const name = claimName((hasNames && heading) || `column ${index + 1}`, taken);
    // pandas and R write row numbers first, without a heading.
    const identifies = hasNames && (IDENTIFIER_NAME.test(heading) || (index === 0 && !heading));
    return [{ name, cells, kind: identifies ? 'identifiers' : kindOf(cells) }];
  });
  return { columns, body };
}

/** Numbers can be names too, such as years or wavelengths, so only the user can tell. */
function roleOf({ number, cells }: Line): FirstLine {
  const numeric = cells.find(isNumber);
  if (numeric === undefined) return 'names';
  throw new CsvError(
    `Line ${number} holds numbers such as ${quote(numeric)}, so the file may have no header. ` +
      'Choose whether the first line is column names or data.',
  );
}

function checkSingleHeader(body: Line[]): void {
  const start = body.findIndex(({ cells }) => cells.some(isNumber));
  if (start > 0) {
    throw new CsvError(
      `The numbers start on line ${body[start].number}, below more than one line of text. ` +
        'Keep one line of column names, and remove titles, units and rows without values.',
    );
  }
}

function claimName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let copy = 2; taken.has(name); copy++) name = `${wanted} (${copy})`;
  taken.add(name);
  return name;
}

/** A few bad cells do not turn a column into text: they are reported when it is read. */
function kindOf(cells: string[]): Column['kind'] {
  const filled = cells.filter((cell) => !MISSING.test(cell));
  const numbers = filled.filter(isNumber).length;
  return numbers > 0 && 2 * numbers >= filled.length ? 'numbers' : 'text';
}
