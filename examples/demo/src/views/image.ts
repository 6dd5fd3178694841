import * as Plot from '@observablehq/plot';
import { create } from '../dom.js';

// Tables with 4, 9 or 16 columns are seldom pictures.
const SMALLEST_SIDE = 5;

export function isImage(featureCount: number): boolean {
  const side = Math.sqrt(featureCount);
  return Number.isInteger(side) && side >= SMALLEST_SIDE;
}

/** A square picture of the values, row by row. */
export function imageOf(values: readonly number[], caption: string, color: Plot.ScaleOptions): HTMLElement {
  const side = Math.sqrt(values.length);
  const canvas = create('canvas', { width: side, height: side, role: 'img', ariaLabel: caption });
  const context = canvas.getContext('2d')!;
  const scale = Plot.scale({ color: { type: 'linear', clamp: true, ...color } });
  values.forEach((value, index) => {
    context.fillStyle = scale.apply(value);
    context.fillRect(index % side, Math.floor(index / side), 1, 1);
  });
  return create('figure', {}, canvas, create('figcaption', {}, caption));
}

export function rangeOf(values: readonly number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}
