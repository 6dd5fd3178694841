// What a cell holds: a number as spreadsheets write them, a mark for a missing value, or text.
export type DecimalMark = '.' | ',';

export const DECIMAL_MARKS: DecimalMark[] = ['.', ','];

function numberPattern(mark: string, groupMark: string): RegExp {
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:[${groupMark}\\s'’]\\d{3})+)`;
  const unsigned = `(?:${whole}(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[-+]?\\d+)?`;
  // Accountants write −5 as (5) or 5-.
  return new RegExp(`^(?:[-+−]?${unsigned}|\\(${unsigned}\\)|${unsigned}-)$`, 'i');
}

const PATTERNS = { '.': numberPattern('.', ','), ',': numberPattern(',', '.') };
const GROUP_MARKS = { '.': /[,\s'’]/g, ',': /[.\s'’]/g };
const PLAIN = /^-?\d+(\.\d+)?$/;
const NEGATIVE = /^[-−(]|-$/;
const MISSING = /^([-–—]*|[.?]|n[/.]?a\.?|<na>|nan|null|none|\\n|#.+[!?]|#n\/?[av])$/i;

export const isMissing = (cell: string) => MISSING.test(cell);

export const isNumber = (cell: string) => PATTERNS['.'].test(cell) || PATTERNS[','].test(cell);

export const isText = (cell: string) => !isNumber(cell) && !isMissing(cell);

/** NaN for anything that is not a number with this decimal mark. */
export function parseNumber(cell: string, mark: DecimalMark): number {
  // Most cells need no cleaning, and a file can have millions.
  if (mark === '.' && PLAIN.test(cell)) return Number(cell);
  if (!PATTERNS[mark].test(cell)) return NaN;
  const plain = cell.replace(GROUP_MARKS[mark], '').replace(',', '.');
  return NEGATIVE.test(plain) ? -parseFloat(plain.replace(/^[-−(]/, '')) : Number(plain);
}
