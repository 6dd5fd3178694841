import type * as Plot from '@observablehq/plot';

/** A mark's channels after scaling: positions are in pixels, and colours are CSS. */
type Scaled = { [Name in 'x' | 'y' | 'x2' | 'y2' | 'r' | 'fill' | 'fillOpacity' | 'title']?: unknown[] };

export interface Rendering {
  /** The data to draw, as indices into the channels. */
  readonly index: number[];
  readonly values: Plot.ChannelValues;
  readonly scales: Plot.ScaleFunctions;
  readonly dimensions: Plot.Dimensions;
}

/** A mark's `render` option that changes what it draws. Only then are the pixels known, under any scales of the user's. */
export function redraw(change: (rendering: Rendering) => Scaled & { index?: number[] }): Plot.RenderFunction {
  return (given, scales, values, dimensions, context, next) => {
    // Despite its type, Plot's index can be a typed array.
    const { index = given, ...changed } = change({ index: [...given], values, scales, dimensions });
    return next!(index, scales, { ...values, ...changed } as Plot.ChannelValues, dimensions, context);
  };
}
