import type * as tf from '@tensorflow/tfjs-core';
import type { StageTensors } from '../affine/on-tensors.js';
import type { StageLayout } from './layer-config.js';

/** Makes a weight, of zeros if it has no value yet, and gives its variable. */
export type AddWeight = (name: string, shape: number[], learns: boolean, value?: tf.Tensor) => tf.Tensor;

/**
 * A stage whose tensors are a layer's weights. Their names are a part of the saved format.
 * The shift never trains, since its steps would be lost in the rounding of a large mean. Nor does a split factor, whose
 * slices multiply exactly only while they keep to a few bits.
 */
export function stageWeights(layout: StageLayout, add: AddWeight, initial?: StageTensors): StageTensors {
  const { widths, split } = layout;
  const row = [1, widths[0]];
  const fixed = (name: string, count: number, shape: number[], values?: readonly tf.Tensor[]) =>
    Array.from({ length: count }, (_, i) => add(`${name}${i}`, shape, false, values?.[i]) as tf.Tensor2D);
  const shift = {
    parts: fixed('shift', layout.shiftParts, row, (initial?.split ?? initial)?.shift?.parts),
    isLarge: layout.hasLargeShift,
  };
  const factors = [];
  for (let i = split ? 1 : 0; i < widths.length - 1; i++)
    factors.push(add(`factor${i}`, widths.slice(i, i + 2), true, initial?.factors[factors.length]));
  if (split) {
    const shape = widths.slice(0, 2);
    const values = initial?.split;
    return {
      split: {
        shift,
        bits: split.bits,
        balance: add('balance', row, false, values?.balance) as tf.Tensor2D,
        slices: fixed('slice', split.slices, shape, values?.slices),
        remainders: fixed('remainder', split.slices + 1, shape, values?.remainders),
      },
      factors: factors as tf.Tensor2D[],
    };
  }
  return {
    shift,
    factors: factors as tf.Tensor2D[],
    diagonal: layout.hasDiagonal ? (add('diagonal', row, true, initial?.diagonal) as tf.Tensor2D) : undefined,
    offset: layout.hasOffset
      ? (add('offset', widths.slice(-1), true, initial?.offset) as tf.Tensor1D)
      : undefined,
  };
}
