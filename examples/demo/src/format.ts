export const formatCount = (count: number) => count.toLocaleString('en');

export const formatShare = (share: number) => `${(100 * share).toFixed(1)}%`;

export const formatDuration = (milliseconds: number) =>
  milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

export const shorten = (text: string) => (text.length > 18 ? `${text.slice(0, 17)}…` : text);
