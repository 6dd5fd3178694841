// Shapes here leave out the batch axis, so that a batch of one is never taken for a part of a sample.
import type { Shape } from '@tensorflow/tfjs-layers';
import { leadingShape } from '../data/features.js';
import { PCAError, type PCAErrorCode } from '../errors.js';

/** The shape of a sample on each side of a layer. It is absent where samples are flat. */
export interface SampleShapes {
  inputSampleShape?: number[];
  outputSampleShape?: number[];
}

/** The axes that count samples, in a shape that must end in `sampleShape` or in `width`. */
export function leadingAxes(
  shape: Shape,
  width: number,
  sampleShape?: readonly number[],
  what = "The shape of the layer's input, after the batch axis,",
  code: PCAErrorCode = 'INVALID_SHAPE',
): Shape {
  const leading = leadingShape(shape as number[], sampleShape);
  const last = shape.at(-1);
  if (!isFlat(shape, leading) || last === width || last === null) return leading;
  const ends = sampleShape ? `${shapeText(sampleShape)} or in ${width}` : width;
  throw new PCAError(code, `${what} must end in ${ends}, but is ${shapeText(shape)}.`);
}

/** Whether a sample takes no more than the last axis. */
export function isFlat(shape: Shape, leading: Shape): boolean {
  return shape.length <= leading.length + 1;
}

export function shapeText(shape: Readonly<Shape>): string {
  return `[${shape.map(String).join(', ')}]`;
}
