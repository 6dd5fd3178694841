export const formatCount = (count: number) => count.toLocaleString('en');

/** Such as “1 cell” or “1,200 cells”. */
export const countOf = (count: number, noun: string) =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export const formatShare = (share: number) => `${(100 * share).toFixed(1)}%`;

export const formatDuration = (milliseconds: number) =>
  milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

export const shorten = (text: string, length = 18) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** A name or a cell, as it stands in a message. */
export const quote = (text: string) => `“${shorten(text, 40)}”`;
