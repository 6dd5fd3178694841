import Papa from 'papaparse';
import { uniqueNames } from './names.js';
import type { Table } from './table.js';

// What a spreadsheet would run: a cell that starts like a formula, unless it is only a number or a dash.
const FORMULA = /^(?![-+]?[\d.,]*(\de[-+]?\d+)?$)[=+\-@\t\r]/i;

/**
 * Identifiers, scores and the label, with one line for each line below the file's header, so that the two can be
 * pasted side by side. A formula gets a leading apostrophe.
 */
export function writeScores(scores: number[][], { identifiers, label, offsets }: Table): string {
  const labels = label ? [label] : [];
  const components = scores[0].map((_, component) => ({
    name: `PC${component + 1}`,
    values: scores.map((row) => (Number.isNaN(row[component]) ? '' : row[component])),
  }));
  const columns = [...identifiers, ...components, ...labels];

  const blank = columns.map(() => '');
  const lines = new Array<(string | number)[]>(offsets[offsets.length - 1] + 1).fill(blank);
  offsets.forEach((offset, row) => (lines[offset] = columns.map(({ values }) => values[row])));

  // Quotes keep a cell whole where a spreadsheet splits at semicolons too, and a lone empty cell from being skipped.
  const quotes = (value: unknown) => /[;\t]/.test(String(value)) || (value === '' && columns.length === 1);
  const names = uniqueNames(columns.map(({ name }) => name));
  return Papa.unparse([names, ...lines], { escapeFormulae: FORMULA, quotes });
}
