// Shares out a plot's pixels among its header, its margins and its frame.
import type * as Plot from '@observablehq/plot';
import { type Banner, caption } from './legend.js';

/** Plot's own default. */
const DEFAULT_WIDTH = 640;

export interface Margins {
  readonly marginTop: number;
  readonly marginRight: number;
  readonly marginBottom: number;
  readonly marginLeft: number;
}

export interface Layout {
  /** The options that tell Plot of this layout. */
  readonly size: Margins & { readonly width: number; readonly height?: number };
  /** The size of the frame, which is what the margins leave. */
  readonly frameWidth: number;
  readonly frameHeight: number;
  /** The marks in the top margin. */
  readonly header: Plot.Markish[];
}

export interface Wishes extends Margins {
  readonly frameHeight: number;
  /** Legends and notes, from the top down. */
  readonly banners?: readonly (Banner | undefined)[];
}

export const widthOf = ({ width = DEFAULT_WIDTH }: { width?: number }) => width;

export function layoutOf(options: Plot.PlotOptions, wishes: Wishes): Layout {
  const width = widthOf(options);
  const header = [];
  let top = 0;
  for (const banner of [...headings(options), ...(wishes.banners ?? [])]) {
    if (!banner) continue;
    const { marks, height } = banner(top, width);
    header.push(marks);
    top += height;
  }
  const margin = (side: keyof Margins) => options[side] ?? options.margin ?? wishes[side];
  const [marginTop, marginBottom] = [top + margin('marginTop'), margin('marginBottom')];
  const [marginLeft, marginRight] = [margin('marginLeft'), margin('marginRight')];
  const { height = Math.round(marginTop + wishes.frameHeight + marginBottom) } = options;
  // Plot heeds `aspectRatio` only when it is given no height.
  const isHeightFree = Boolean(options.aspectRatio) && options.height === undefined;
  return {
    size: {
      width,
      height: isHeightFree ? undefined : height,
      marginTop,
      marginRight,
      marginBottom,
      marginLeft,
    },
    frameWidth: Math.max(1, width - marginLeft - marginRight),
    frameHeight: Math.max(1, height - marginTop - marginBottom),
    header,
  };
}

/** Plot puts these in an HTML figure, and would drop them under `figure: false`. */
function headings({ figure, title, subtitle }: Plot.PlotOptions): (Banner | undefined)[] {
  if (figure !== false) return [];
  return [
    typeof title === 'string' ? caption(title, { fontSize: 14, fontWeight: 'bold' }) : undefined,
    typeof subtitle === 'string' ? caption(subtitle) : undefined,
  ];
}

export function isInFrame(x: number, y: number, frame: Plot.Dimensions): boolean {
  const { width, height, marginTop, marginRight, marginBottom, marginLeft } = frame;
  // The pixel of slack is for rounding, where a dot lies on the edge.
  return (
    x > marginLeft - 1 && x < width - marginRight + 1 && y > marginTop - 1 && y < height - marginBottom + 1
  );
}
