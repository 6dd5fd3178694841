// The first lines of the file, with a radio button for each line that may be the header and each role of a column.
import { LEADING_LINES } from '../csv/header.js';
import type { Column, Layout } from '../csv/layout.js';
import { type Role, ROLES } from '../csv/roles.js';
import type { Line } from '../csv/sheet.js';
import { create } from '../dom.js';
import { shorten } from '../format.js';

export interface Choices {
  /** With a line's number, or 0 for none. */
  chooseHeader(number: number): void;
  chooseRole(column: number, role: Role): void;
}

const SHOWN_SAMPLES = 3;
const CELL_LENGTH = 24;

export const roleButtonId = (column: number, role: Role) => `role-${column}-${role}`;

export function previewGrid(layout: Layout, columns: Column[], choices: Choices): HTMLTableElement {
  const { sheet, header, body } = layout;
  const lastShown = body.slice(0, SHOWN_SAMPLES).at(-1)?.number ?? Infinity;
  const lines = sheet.lines
    .slice(0, LEADING_LINES + SHOWN_SAMPLES)
    .filter(({ number }) => number <= lastShown);

  const headerButton = (number: number, text: string) => {
    const checked = number === (header?.number ?? 0);
    const onchange = () => choices.chooseHeader(number);
    return radio({ id: `header-${number}`, name: 'header', checked, onchange }, text);
  };
  const lineRow = (line: Line) => {
    const kind = line === header ? 'header' : body.includes(line) ? 'sample' : 'skipped';
    const button = headerButton(
      line.number,
      line === header ? `${line.number}: header` : String(line.number),
    );
    const cell = ({ index }: Column) => shorten(line.cells[index] ?? '', CELL_LENGTH);
    return row(button, columns, cell, kind);
  };
  const roleRow = (role: Role) => {
    const title = role[0].toUpperCase() + role.slice(1);
    return row(title, columns, ({ index, name, role: present }) =>
      radio({
        id: roleButtonId(index, role),
        name: `role-${index}`,
        ariaLabel: `${name}: ${title}`,
        checked: role === present,
        onchange: () => choices.chooseRole(index, role),
      }),
    );
  };

  const noHeader = row(headerButton(0, 'No header'), columns, ({ name }) => (header ? '' : name), 'header');
  return create(
    'table',
    {},
    create('tbody', {}, noHeader, ...lines.map(lineRow)),
    create('tbody', {}, ...ROLES.map(roleRow)),
  );
}

function row(
  heading: Node | string,
  columns: Column[],
  cellOf: (column: Column) => Node | string,
  className = '',
): HTMLElement {
  const cells = columns.map((column) => create('td', { className: column.role }, cellOf(column)));
  return create('tr', { className }, create('th', { scope: 'row' }, heading), ...cells);
}

function radio(properties: Partial<HTMLInputElement>, text = ''): HTMLElement {
  return create('label', {}, create('input', { type: 'radio', autocomplete: 'off', ...properties }), text);
}
