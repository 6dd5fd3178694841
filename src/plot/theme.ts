// Text and lines take the page's own colour, so they need no entry here.

export const ACCENT = '#4269d0';
export const ALARM = '#d6301d';
/** For rows without a colour of their own. It is lighter than the grey among Plot's ten colours. */
export const MUTED = '#cfcfcf';

export const FONT_SIZE = 11;
export const LINE_HEIGHT = 16;

/** Plot's name for the colour behind it, which a page's CSS can set. */
export const BACKGROUND = 'var(--plot-background)';

/** Plot puts the title of y in the top corner, which is the legend's place here. */
export const CENTERED_TITLE = { labelAnchor: 'center', labelArrow: 'none' } as const;

/** Keeps text legible above dots and lines. */
export const HALO = { fill: 'currentColor', stroke: BACKGROUND, strokeWidth: 3 } as const;
