// The card that shows how the table is read, a page of columns at a time.
import type { Column, Layout } from '../csv/layout.js';
import type { Role } from '../csv/roles.js';
import { byId } from '../dom.js';
import { countOf, formatCount } from '../format.js';
import { type Choices, previewGrid, roleButtonId } from './grid.js';
import { notesOn } from './notes.js';

const PAGE_SIZE = 100;

const holder = byId('preview');
const range = byId<HTMLSelectElement>('column-range');

let shown: { layout: Layout; choices: Choices } | undefined;

range.addEventListener('change', () => {
  drawGrid();
  holder.scrollLeft = 0;
});

export function showPreview(layout: Layout, choices: Choices): void {
  shown = { layout, choices };
  const { body, columns } = layout;
  const features = columns.filter(({ role }) => role === 'measurement');
  byId('shape').textContent =
    `${countOf(body.length, 'sample')} × ${countOf(features.length, 'measurement')}`;
  byId('notes').replaceChildren(...notesOn(layout, goTo));
  holder.hidden = columns.length === 0;
  listPages(columns.length);
  drawGrid();
}

export function clearPreview(): void {
  shown = undefined;
  holder.hidden = range.hidden = true;
  for (const id of ['preview', 'column-range', 'shape', 'notes']) byId(id).replaceChildren();
}

/** Scrolls the grid to the column, and gives the button of its role. */
export function revealColumn(index: number): HTMLElement {
  range.selectedIndex = Math.floor(index / PAGE_SIZE);
  drawGrid();
  const button = byId(roleButtonId(index, shown!.layout.columns[index].role));
  button.closest('td')!.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  return button;
}

function goTo({ index }: Column, role?: Role): void {
  if (role) shown?.choices.chooseRole(index, role);
  revealColumn(index).focus();
}

function listPages(count: number): void {
  const pages = Array.from({ length: Math.ceil(count / PAGE_SIZE) }, (_, page) => {
    const [first, last] = [page * PAGE_SIZE + 1, Math.min((page + 1) * PAGE_SIZE, count)].map(formatCount);
    return new Option(`Columns ${first}–${last}`, String(page), false, page === range.selectedIndex);
  });
  range.replaceChildren(...pages);
  range.hidden = pages.length < 2;
}

function drawGrid(): void {
  if (!shown) return;
  const { layout, choices } = shown;
  const start = range.selectedIndex * PAGE_SIZE;
  // The button that was pressed is replaced, so its successor takes the focus.
  const focused = holder.querySelector(':focus')?.id;
  holder.replaceChildren(previewGrid(layout, layout.columns.slice(start, start + PAGE_SIZE), choices));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
