// Says in words what is not fitted, and what perhaps should not be, since the grid shows only part of a table.
import { isNumber } from '../csv/cells.js';
import type { Column, Layout } from '../csv/layout.js';
import type { Role } from '../csv/roles.js';
import { create } from '../dom.js';
import { formatCount, quote } from '../format.js';

const MOST_LISTED = 6;
const LISTED_ROLES = { label: 'Label', identifier: 'Identifiers', ignored: 'Ignored' };

/** `goTo` brings a column into the grid, with a new role if one is given. */
export function notesOn(layout: Layout, goTo: (column: Column, role?: Role) => void): HTMLElement[] {
  const link = (text: string, onclick: () => void) => create('button', { className: 'link', onclick }, text);
  const named = (column: Column) =>
    create(
      'span',
      {},
      link(quote(column.name), () => goTo(column)),
      ` (${column.content})`,
    );

  const roles = Object.entries(LISTED_ROLES).flatMap(([listed, title]) => {
    const columns = layout.columns.filter(({ role }) => role === listed);
    return columns.length > 0 ? [`${title}: `, ...listOf(columns, named), '. '] : [];
  });
  const doubts = layout.columns
    .filter(({ alternative }) => alternative)
    .map((column) =>
      create(
        'li',
        { className: 'doubt' },
        `${quote(column.name)} is fitted, but holds ${column.content}. `,
        link(`Use it as ${column.alternative}`, () => goTo(column, column.alternative)),
      ),
    );
  const others = [roles, onSkippedLines(layout), onHeader(layout)].filter((parts) => parts.length > 0);
  return [...doubts, ...others.map((parts) => create('li', {}, ...parts))];
}

function onSkippedLines({ sheet, header, body }: Layout): (Node | string)[] {
  const used = new Set([header, ...body]);
  const skipped = sheet.lines.filter((line) => !used.has(line));
  if (skipped.length === 0) return [];
  const lines = listOf(
    skipped,
    ({ number, cells }) => `line ${number} ${quote(cells.filter(Boolean).join(' '))}`,
  );
  return ['Skipped as titles, units, totals or notes: ', ...lines, '.'];
}

function onHeader({ header, body }: Layout): string[] {
  if (header?.cells.some(isNumber)) {
    return [
      `Line ${header.number} holds numbers, but is read as names. If it is a sample, choose No header.`,
    ];
  }
  if (header || body.length === 0) return [];
  return [`Line ${body[0].number} is read as a sample. If it holds names, choose it as the header.`];
}

function listOf<Item>(items: Item[], show: (item: Item) => Node | string): (Node | string)[] {
  const parts = items.slice(0, MOST_LISTED).flatMap((item) => [', ', show(item)]);
  if (items.length > MOST_LISTED) parts.push(` and ${formatCount(items.length - MOST_LISTED)} more`);
  return parts.slice(1);
}
