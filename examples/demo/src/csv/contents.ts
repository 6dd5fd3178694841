// What a column holds, judged by its cells and, where those leave a doubt, by its name.
import { isMissing, isNumber } from './cells.js';

export type Content =
  | 'nothing'
  | 'numbers'
  | 'numbers with symbols'
  | 'a counter'
  | 'codes'
  | 'unique whole numbers'
  | 'a few whole numbers'
  | 'numbered groups'
  | 'named groups'
  | 'dates'
  | 'text';

// Enough to tell a column's kind, and quick for thousands of columns.
const SAMPLE_SIZE = 500;
// Among fewer cells, measurements can rise by one, or all differ, by chance.
const FEWEST_COUNTED = 5;
const FEWEST_UNIQUE = 10;
const MOST_GROUPS = 12;
const SHORTEST_CODE = 5;

// Tables that passed through floating point write whole numbers as “3.0”.
const WHOLE = /^[-+]?\d+([.,]0{1,2})?$/;
// Such as “$5”, “<0.01”, “5%” and “5 kg”.
const WITH_SYMBOL = /^[-+−(]?([$€£¥<>≤≥~] ?[-\d.,' ]+|[\d.,']+(\s?[%‰$€£¥°].?|\s\p{L}[\p{L}/²³]{0,4}))\)?$/u;
const DATE = /^(\d{1,4}[-./]\w{1,3}[-./]\d{1,4}|\d{1,2}:\d\d)(?!\.?\d)/;
const COMPACT_DATE = /^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$/;

const DATE_NAME = /\b(date|datum|datetime|timestamp)$/;
const ID_NAME = /^id\b|\bid$/;
// These also name measurements, such as a body mass index, so they count only above cells that all differ.
const SERIAL_NAME = /^$|\b(nr|no|index|code|key|sample|subject|patient)$/;
const GROUP_NAME = /\b(label|class|target|species|group|category|cluster)$/;

export function contentOf(heading: string | undefined, cells: string[]): Content {
  const filled = cells.filter((cell) => !isMissing(cell));
  if (filled.length === 0) return 'nothing';
  const sample = spreadSample(filled);
  const name = heading === undefined ? 'column' : wordsOf(heading);
  const numbers = sample.filter(isNumber);
  // A few bad cells do not turn a column into text: they are reported when it is read.
  if (2 * numbers.length < sample.length) return textContent(name, sample);
  // Spreadsheets can save a date as a count of days.
  if (DATE_NAME.test(name) || sample.every((cell) => COMPACT_DATE.test(cell))) return 'dates';
  return numbers.every((cell) => WHOLE.test(cell)) ? wholeContent(name, sample, filled) : 'numbers';
}

export const namesGroups = (heading: string) => GROUP_NAME.test(wordsOf(heading));

function textContent(name: string, sample: string[]): Content {
  const mostly = (pattern: RegExp) => 2 * sample.filter((cell) => pattern.test(cell)).length > sample.length;
  const distinct = new Set(sample).size;
  const repeats = distinct < sample.length && distinct <= Math.max(MOST_GROUPS, sample.length / 3);
  if (GROUP_NAME.test(name)) return 'named groups';
  if (mostly(DATE)) return 'dates';
  if (mostly(WITH_SYMBOL)) return 'numbers with symbols';
  return repeats && distinct > 1 && !ID_NAME.test(name) ? 'named groups' : 'text';
}

function wholeContent(name: string, sample: string[], filled: string[]): Content {
  const distinct = new Set(sample).size;
  const isUnique = distinct === sample.length;
  if (GROUP_NAME.test(name)) return 'numbered groups';
  if ((isUnique || distinct > MOST_GROUPS) && isCounter(filled.slice(0, SAMPLE_SIZE))) return 'a counter';
  if (ID_NAME.test(name) || (isUnique && SERIAL_NAME.test(name))) return 'codes';
  const [first] = sample;
  const isAligned = sample.every(({ length }) => length === first.length);
  if (isAligned && sample.some((cell) => /^0\d/.test(cell))) return 'codes';
  if (isUnique && sample.length >= FEWEST_UNIQUE) {
    // Serial numbers and Unix times are long, and begin alike.
    const beginAlike = sample.every((cell) => cell.startsWith(first.slice(0, 2)));
    return isAligned && first.length >= SHORTEST_CODE && beginAlike ? 'codes' : 'unique whole numbers';
  }
  const isFew = distinct > 1 && distinct <= Math.min(MOST_GROUPS, sample.length / 3);
  return isFew && sample.every((cell) => Math.abs(parseInt(cell)) < 100) ? 'a few whole numbers' : 'numbers';
}

/** Whether the cells rise by one, but for some gaps where rows were removed. */
function isCounter(cells: string[]): boolean {
  const steps = cells.slice(1).map((cell, row) => parseInt(cell) - parseInt(cells[row]));
  return cells.length >= FEWEST_COUNTED && steps.filter((step) => step === 1).length >= 0.8 * steps.length;
}

/** Cells from the whole column, since a file is often sorted by its groups. */
function spreadSample(cells: string[]): string[] {
  const size = Math.min(cells.length, SAMPLE_SIZE);
  return Array.from({ length: size }, (_, index) => cells[Math.floor((index * cells.length) / size)]);
}

/** “SampleID” and “sample_id.” both give “sample id”. */
function wordsOf(heading: string): string {
  const words = heading.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\d]+/gu) ?? [];
  return words.join(' ').toLowerCase();
}
