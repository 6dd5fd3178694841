export const ACCENT = '#3558c4';
export const INK = '#1c2433';
export const PLOT_STYLE = { fontSize: '11px', overflow: 'visible' };

// Any narrower, and a plot's margins would overlap.
const NARROWEST_PLOT = 220;

export const plotWidthIn = (holder: HTMLElement) => Math.max(holder.clientWidth, NARROWEST_PLOT);
