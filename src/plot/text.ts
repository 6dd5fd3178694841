// Formats and measures text. A document outside a browser cannot measure it, so widths are estimates.
import { FONT_SIZE } from './theme.js';

export const formatShare = (share: number) => `${(100 * share).toFixed(1)}%`;

export const formatCount = (count: number) => count.toLocaleString('en-US');

/** Three significant digits, with a true minus sign, as on Plot's axes. */
export function formatNumber(value: number): string {
  const size = Math.abs(value);
  const rounded = Number(size.toPrecision(3));
  const isExtreme = size > 0 && (size < 1e-3 || size >= 1e6);
  const digits = isExtreme ? rounded.toExponential() : size < 1000 ? rounded : formatCount(Math.round(size));
  return `${value < 0 ? '−' : ''}${digits}`;
}

/** In ems, for the wider of the usual system fonts. */
function widthOfCharacter(character: string): number {
  if (character >= '\u2e80' || /[mwMW%@\u2026\u2212]/.test(character)) return 1;
  if (/[ijltfrI.,:;'()/ -]/.test(character)) return 0.37;
  return /[A-Z]/.test(character) ? 0.72 : 0.62;
}

/** In pixels. */
export function textWidth(text: string): number {
  let ems = 0;
  for (const character of text) ems += widthOfCharacter(character);
  return FONT_SIZE * ems;
}

export const widestOf = (texts: readonly string[]) =>
  texts.reduce((widest, text) => Math.max(widest, textWidth(text)), 0);

/** The text on one line, cut to a width. The middle goes, since similar names tend to differ at their ends. */
export function shorten(text: string, width: number): string {
  const line = text.replace(/\s+/g, ' ');
  if (textWidth(line) <= width) return line;
  const characters = [...line];
  for (let kept = Math.min(characters.length, Math.ceil(width)); kept > 1; kept--) {
    const tail = Math.ceil(kept / 3);
    const short = `${characters.slice(0, kept - tail).join('')}…${characters.slice(-tail).join('')}`;
    if (textWidth(short) <= width) return short;
  }
  return '…';
}
