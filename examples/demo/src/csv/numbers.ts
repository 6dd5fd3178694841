// Numbers as spreadsheets write them, with either decimal mark.
import { CsvError, quote } from './csv-error.js';

export type DecimalMark = '.' | ',';

function numberPattern(mark: string, groupMark: string): RegExp {
  const whole = `(?:\\d+|[1-9]\\d{0,2}(?:[${groupMark}\\s'’]\\d{3})+)`;
  return new RegExp(`^[-+−]?(?:${whole}(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[-+]?\\d+)?$`, 'i');
}

const PATTERNS = { '.': numberPattern('.', ','), ',': numberPattern(',', '.') };
const GROUP_MARKS = { '.': /[,\s'’]/g, ',': /[.\s'’]/g };

export function isNumber(text: string): boolean {
  return PATTERNS['.'].test(text) || PATTERNS[','].test(text);
}

/** NaN for anything that is not a number with this decimal mark. */
export function parseNumber(text: string, mark: DecimalMark): number {
  if (!PATTERNS[mark].test(text)) return NaN;
  return Number(text.replace(GROUP_MARKS[mark], '').replace(',', '.').replace('−', '-'));
}

/** The mark of the first number that can be read only one way. “1,234” can be read both ways. */
export function decimalMarkOf(columns: string[][], separator: string): DecimalMark {
  let ambiguous: string | undefined;
  for (const cells of columns) {
    for (const text of cells) {
      const withPoint = PATTERNS['.'].test(text);
      if (withPoint !== PATTERNS[','].test(text)) return withPoint ? '.' : ',';
      // Spreadsheets that group digits with points do not separate cells with commas.
      if (withPoint && (separator === ',' ? /,/ : /[.,]/).test(text)) ambiguous ??= text;
    }
  }
  if (ambiguous === undefined) return '.';
  throw new CsvError(
    `${quote(ambiguous)} could be ${parseNumber(ambiguous, '.')} or ${parseNumber(ambiguous, ',')}. ` +
      'Choose the decimal mark.',
  );
}
