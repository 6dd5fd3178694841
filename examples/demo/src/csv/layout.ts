// How a sheet is to be read: its header, its samples and the role of each column. The preview shows this.
import { isNumber } from './cells.js';
import { findBody } from './body.js';
import { type Content, contentOf } from './contents.js';
import { findHeader } from './header.js';
import { uniqueNames } from './names.js';
import { type Role, type Suggestion, suggestRoles } from './roles.js';
import type { Line, Sheet } from './sheet.js';

export interface Column extends Suggestion {
  /** The place among a line's cells. */
  index: number;
  name: string;
  content: Content;
}

export interface Layout {
  sheet: Sheet;
  header?: Line;
  body: Line[];
  columns: Column[];
}

/** Never throws, so that the visitor can correct any guess. `headerNumber` is a line's number, or 0 for none. */
export function layOut(sheet: Sheet, headerNumber?: number): Layout {
  const { lines } = sheet;
  const header =
    headerNumber === undefined ? findHeader(lines) : lines.find(({ number }) => number === headerNumber);
  const body = findBody(header ? lines.slice(lines.indexOf(header) + 1) : withoutTitles(lines));

  const width = body.reduce(
    (most, line) => Math.max(most, filledWidth(line)),
    header ? filledWidth(header) : 0,
  );
  const headings = Array.from({ length: width }, (_, index) => header?.cells[index]);
  const names = uniqueNames(headings.map((heading, index) => heading || `column ${index + 1}`));
  const described = names.map((name, index) => ({
    index,
    name,
    content: contentOf(headings[index], cellsOf(body, index)),
  }));
  const suggestions = suggestRoles(described);
  return { sheet, header, body, columns: described.map((column, i) => ({ ...column, ...suggestions[i] })) };
}

/** Points have one colour each, so a new label replaces the old one. */
export function withRole(layout: Layout, index: number, role: Role): Layout {
  const columns = layout.columns.map((column): Column => {
    if (column.index === index) return { ...column, role, alternative: undefined };
    return role === 'label' && column.role === 'label' ? { ...column, role: 'ignored' } : column;
  });
  return { ...layout, columns };
}

export const cellsOf = (lines: Line[], index: number) => lines.map(({ cells }) => cells[index] ?? '');

/** The count of cells, without the empty ones that separators at the end of a line leave. */
export function filledWidth({ cells }: Line): number {
  let width = cells.length;
  while (!cells[width - 1]) width--;
  return width;
}

function withoutTitles(lines: Line[]): Line[] {
  return lines.slice(
    Math.max(
      0,
      lines.findIndex(({ cells }) => cells.some(isNumber)),
    ),
  );
}
