// What the examples share: their data, and a place for the files that they write.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';

// Quiets the start-up notes of tfjs-node.
process.env.TF_CPP_MIN_LOG_LEVEL ??= '1';

/** The lines of a bundled file, without its header. */
export function readCsv<Cell>(name: string): Cell[][] {
  const csv = readFileSync(new URL(`../test/data/${name}.csv`, import.meta.url), 'utf8');
  return Papa.parse<Cell[]>(csv, { dynamicTyping: true, skipEmptyLines: true }).data.slice(1);
}

/** One of the bundled data sets. The digits are 8 × 8 images with values from 0 to 16. */
export function loadData(name: 'iris' | 'wine' | 'digits') {
  const lines = readCsv<number>(name);
  return { rows: lines.map((line) => line.slice(0, -1)), labels: lines.map((line) => line.at(-1)!) };
}

export function outputPath(name: string): string {
  const folder = join(import.meta.dirname, '../.cache/examples');
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

export const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
