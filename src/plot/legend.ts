// Legends that are part of the SVG. Plot's own are HTML, and its ramp needs a canvas, so neither fits in an SVG file.
import * as Plot from '@observablehq/plot';
import { type Interval, spanOf } from './interval.js';
import { formatNumber, shorten, textWidth } from './text.js';
import { FONT_SIZE, LINE_HEIGHT } from './theme.js';

/** A strip of marks across the top of a plot. */
export type Banner = (top: number, width: number) => { marks: Plot.Markish; height: number };

export interface Swatch {
  readonly label: string;
  readonly color: string;
  readonly symbol?: Plot.SymbolType;
}

const PADDING = 4;
const SWATCH_WIDTH = 14;
const GAP = 12;
const MAX_LABEL_WIDTH = 160;
const RAMP_WIDTH = 120;
const RAMP_STEPS = 40;

const OUTSIDE_FRAME = { className: 'legend', facetAnchor: 'top', clip: false } as const;

/** A channel that bypasses the scales. */
const inPixels = (value: Plot.ChannelValue) => ({ value, scale: null });

interface Placed {
  readonly label: string;
  readonly x: number;
  readonly y: number;
}

function labels(placed: readonly Placed[], options?: Plot.TextOptions): Plot.Markish {
  const position = { x: inPixels('x'), y: inPixels('y') };
  return Plot.text(placed, { ...OUTSIDE_FRAME, ...position, text: 'label', textAnchor: 'start', ...options });
}

/** One line of text. */
export function caption(text: string, { fontSize = FONT_SIZE, fontWeight = 'normal' } = {}): Banner {
  return (top, width) => {
    const height = (LINE_HEIGHT * fontSize) / FONT_SIZE;
    const label = shorten(text, ((width - 2 * PADDING) * FONT_SIZE) / fontSize);
    return { marks: labels([{ label, x: PADDING, y: top + height / 2 }], { fontSize, fontWeight }), height };
  };
}

/** A key for each group, on as many lines as they need. */
export function swatches(entries: readonly Swatch[], title?: string | null): Banner {
  return (top, width) => {
    const heading = { label: shorten(title ?? '', MAX_LABEL_WIDTH), x: PADDING, y: top + LINE_HEIGHT / 2 };
    let { x, y } = heading;
    if (title) x += textWidth(heading.label) + GAP;
    const placed = entries.map(({ label: whole, color, symbol = 'square' }) => {
      const label = shorten(whole, MAX_LABEL_WIDTH);
      const size = SWATCH_WIDTH + textWidth(label);
      if (x > PADDING && x + size > width) [x, y] = [PADDING, y + LINE_HEIGHT];
      const entry = { label, whole, color, symbol, x, y };
      x += size + GAP;
      return entry;
    });
    const keys = Plot.dot(placed, {
      ...OUTSIDE_FRAME,
      x: inPixels('x'),
      y: inPixels('y'),
      dx: 5,
      fill: { value: 'color', scale: null },
      symbol: 'symbol',
      r: 4.5,
    });
    const names = labels(placed, {
      dx: SWATCH_WIDTH,
      title: ({ label, whole }) => (label === whole ? undefined : whole),
    });
    return { marks: [labels([heading]), keys, names], height: y + LINE_HEIGHT / 2 + PADDING - top };
  };
}

/** A bar of the colours that the plot's scale gives to an interval, between its two ends. */
export function ramp(interval: Interval, title?: string | null, format = formatNumber): Banner {
  return (top, width) => {
    const y = top + LINE_HEIGHT / 2;
    const [low, high] = interval.map((end) => format(end));
    const length = Math.min(RAMP_WIDTH, width / 4);
    const heading = title ? shorten(title, width - length - textWidth(low + high) - 3 * GAP) : '';
    const lowAt = PADDING + (heading ? textWidth(heading) + GAP : 0);
    const start = lowAt + textWidth(low) + PADDING;
    const steps = Array.from({ length: RAMP_STEPS }, (_, step) => step);
    const bar = Plot.rect(steps, {
      ...OUTSIDE_FRAME,
      x1: inPixels((step) => start + (length * step) / RAMP_STEPS),
      // Each reaches under the next, so that no seam shows.
      x2: inPixels(() => start + length),
      y1: inPixels(() => y - 5),
      y2: inPixels(() => y + 5),
      fill: (step) => interval[0] + (spanOf(interval) * step) / (RAMP_STEPS - 1),
    });
    const texts = labels([
      { label: heading, x: PADDING, y },
      { label: low, x: lowAt, y },
      { label: high, x: start + length + PADDING, y },
    ]);
    return { marks: [bar, texts], height: LINE_HEIGHT + PADDING };
  };
}

/** `legend: false` asks for no legend, and any other value for Plot's own. */
export function unlessReplaced(legend: Banner | undefined, options: Plot.PlotOptions): Banner | undefined {
  return (options.color?.legend ?? options.legend) === undefined ? legend : undefined;
}
