// Which columns make a row unusual.
import * as tf from '@tensorflow/tfjs-core';
import { overflow } from '../data/results.js';
import { type Floats, isTensor } from '../data/table.js';
import type { Data, Transformed } from '../data/types.js';
import type { PCA } from '../models/pca.js';
import { residualStage, zcaStage } from '../models/scoring.js';
import { requirePca } from './checks.js';

/** One term for each row and column, in the kind of data that went in. As a type and not an interface, it can leave `tf.tidy`. */
export type Contributions<Input> = {
  /** A row's terms sum to its `hotellingT2`. */
  readonly t2: Transformed<Input>;
  /** A row's terms sum to its `reconstructionError`. */
  readonly q: Transformed<Input>;
};

/** Splits each row's T² and Q among its columns. No term is negative. */
export function contributions<Input extends Data>(pca: PCA, x: Input): Contributions<Input> {
  requirePca(pca);
  const t2 = squared(pca.image('t2 terms', x, zcaStage));
  try {
    return { t2, q: squared(pca.image('q terms', x, residualStage)) } as Contributions<Input>;
  } catch (error) {
    if (isTensor(t2)) t2.dispose();
    throw error;
  }
}

/** Takes over a transform's result, and squares each number. */
function squared(result: unknown): unknown {
  if (isTensor(result)) {
    try {
      return tf.square(result);
    } finally {
      result.dispose();
    }
  }
  if (!Array.isArray(result)) {
    const { data, shape } = result as { data: Floats; shape: number[] };
    squareInPlace(data, 0, shape[shape.length - 1]);
  } else if (typeof result[0] === 'number') squareInPlace(result as number[], 0);
  else (result as number[][]).forEach((row, i) => squareInPlace(row, i));
  return result;
}

function squareInPlace(values: number[] | Floats, firstRow: number, columns = values.length): void {
  for (let at = 0, size = values.length; at < size; at++) {
    const value = values[at];
    values[at] = value * value;
  }
  const bad = values.indexOf(Infinity);
  if (bad >= 0) throw overflow(firstRow + Math.floor(bad / columns));
}
