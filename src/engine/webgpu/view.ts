// The fused kernels read matrices through views, so slices, transposes, broadcasts and centring take no launch and no memory.
import type * as tf from '@tensorflow/tfjs-core';
import type { Region } from '../../data/table.js';

/** Entry (i, j) lies at `offset + i·rowStep + j·columnStep`. */
export interface Layout {
  readonly offset: number;
  readonly rowStep: number;
  readonly columnStep: number;
}

export interface View extends Layout {
  readonly rows: number;
  readonly columns: number;
  /** Of any shape. */
  readonly tensor: tf.Tensor;
  /** For each entry, a shift to subtract as it is read, and next to that a factor to multiply by. */
  readonly frame?: Layout & { readonly values: Float32Array };
}

export function viewOf(tensor: tf.Tensor): View {
  const [rows, columns] = tensor.shape;
  return { tensor, rows, columns, offset: 0, rowStep: columns, columnStep: 1 };
}

/** Whether the tensor holds the view's entries in order, and nothing else. */
export function isDense({ tensor, rows, columns, rowStep, columnStep, frame }: View): boolean {
  const isInOrder = (rows === 1 || rowStep === columns) && (columns === 1 || columnStep === 1);
  return !frame && isInOrder && tensor.size === rows * columns;
}

/** The view with each column's shift and factor. It must have none yet. */
export function framed(view: View, shift?: Float64Array, factor?: Float64Array): View {
  if (!shift && !factor) return view;
  const values = new Float32Array(2 * view.columns);
  for (let j = 0; j < view.columns; j++) {
    values[2 * j] = shift ? shift[j] : 0;
    values[2 * j + 1] = factor ? factor[j] : 1;
  }
  return { ...view, frame: { values, offset: 0, rowStep: 0, columnStep: 2 } };
}

function rearranged(
  view: View,
  rows: number,
  columns: number,
  change: (layout: Layout) => Partial<Layout>,
): View {
  const { frame } = view;
  return { ...view, rows, columns, ...change(view), frame: frame && { ...frame, ...change(frame) } };
}

export function regionOf(view: View, { row, column, rows, columns }: Region): View {
  return rearranged(view, rows, columns, ({ offset, rowStep, columnStep }) => ({
    offset: offset + row * rowStep + column * columnStep,
  }));
}

export function transposed(view: View): View {
  return rearranged(view, view.columns, view.rows, ({ rowStep, columnStep }) => ({
    rowStep: columnStep,
    columnStep: rowStep,
  }));
}

/** As one row. */
export function diagonalOf(view: View): View {
  return rearranged(view, 1, view.rows, ({ rowStep, columnStep }) => ({ columnStep: rowStep + columnStep }));
}

/** Repeats a single row or column. */
export function broadcast(view: View, rows: number, columns: number): View {
  return rearranged(view, rows, columns, ({ rowStep, columnStep }) => ({
    rowStep: view.rows === 1 ? 0 : rowStep,
    columnStep: view.columns === 1 ? 0 : columnStep,
  }));
}
