import Papa from 'papaparse';
import type { Table } from './read-table.js';

// The parser's own pattern misses a formula that has a line break in it.
const FORMULA_START = /^[=+\-@\t\r]/;

/** One line per sample. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function writeScores(scores: number[][], label: Table['label']): string {
  const names = scores[0].map((_, index) => `PC${index + 1}`);
  const lines = label
    ? [[...names, label.name], ...scores.map((row, index) => [...row, label.values[index]])]
    : [names, ...scores];
  // Quotes keep a label in one cell where a spreadsheet splits at semicolons too.
  const quotes = (value: unknown) => typeof value === 'string' && /[;\t]/.test(value);
  return Papa.unparse(lines, { escapeFormulae: FORMULA_START, quotes });
}
