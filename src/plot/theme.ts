// Text and lines take the page's own colour, so they need no entry here.

export const ACCENT = '#4269d0';
export const ALARM = '#d6301d';
/** For rows without a colour of their own. It is lighter than the grey among Plot's ten colours. */
export const MUTED = '#cfcfcf';

export const FONT_SIZE = 11;
export const LINE_HEIGHT = 16;

/** Keeps text legible above dots and lines. */
export const HALO = { fill: 'currentColor', stroke: 'var(--plot-background)', strokeWidth: 3 } as const;
