// What the factorizations take and give.
import * as tf from '@tensorflow/tfjs-core';
import { checkOptions, positiveInteger } from '../data/options.js';
import { shaped } from '../data/results.js';
import type { Table } from '../data/table.js';
import type { ShapedData, Transformed } from '../data/types.js';
import { type Matrix, toRows } from '../dense/matrix.js';
import { largestMagnitude, toArray } from '../dense/vector.js';
import type { Precision } from '../engine/choose-engine.js';
import { withTable } from '../engine/hold.js';
import { PCAError } from '../errors.js';
import { COMPUTE_RULES, type ComputeOptions, precisionFor } from '../fit/options.js';
import { Task } from '../task.js';

/** Options of `eigh` and `svd`. */
export interface LeadingOptions extends ComputeOptions {
  /** How many of the largest values to find. Default all. */
  k?: number;
}

/** A matrix of the kind that went in. */
export type Factor<Input> = Input extends tf.Tensor
  ? tf.Tensor2D
  : Input extends ShapedData
    ? Transformed<Input>
    : number[][];

/** A tensor for a tensor, and otherwise a plain array. */
export type Values<Input> = Input extends tf.Tensor ? tf.Tensor1D : number[];

/** How many values to find, and in what precision. */
export interface Factoring {
  readonly count: number;
  readonly precision: Precision;
}

type Parts = Record<string, Matrix | Float64Array>;

/** Checks a call, runs `factor`, and gives each part of its result in the kind of the input. */
export async function factorize<Result>(
  input: unknown,
  options: LeadingOptions,
  takesCount: boolean,
  factor: (table: Table, settings: Factoring, task: Task) => Promise<Parts>,
): Promise<Result> {
  checkOptions<ComputeOptions>(options, { ...(takesCount && { k: positiveInteger }), ...COMPUTE_RULES });
  const task = new Task(options);
  return withTable(input, {}, async (table) => {
    const { rows, columns } = table;
    const { k = Math.min(rows, columns) } = options;
    if (rows * columns === 0)
      throw new PCAError('INVALID_SHAPE', `The matrix is empty: its shape is [${rows}, ${columns}].`);
    if (k > Math.min(rows, columns)) {
      throw new PCAError(
        'INVALID_OPTION',
        `k is ${k}, more than a matrix of shape [${rows}, ${columns}] has.`,
      );
    }
    const parts = await factor(table, { count: k, precision: precisionFor(options, table) }, task);
    task.complete();
    const convert = () =>
      Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, inKindOf(table, part)]));
    return (table.kind === 'tensor' ? tf.tidy(convert as () => tf.NamedTensorMap) : convert()) as Result;
  });
}

function inKindOf(table: Table, part: Matrix | Float64Array): unknown {
  const isMatrix = 'data' in part;
  const data = isMatrix ? part.data : part;
  const shape = isMatrix ? [part.rows, part.columns] : [data.length];
  const container = table.container!;
  const isNarrow = table.kind === 'tensor' || (isMatrix && container.Storage === Float32Array);
  if (!(largestMagnitude(data) <= (isNarrow ? 3.4e38 : Number.MAX_VALUE))) {
    throw new PCAError('OUT_OF_RANGE', 'The result overflows its number type. Rescale the matrix.');
  }
  if (table.kind === 'tensor') return tf.tensor(new Float32Array(data), shape);
  if (!isMatrix) return toArray(data);
  return container.Storage
    ? shaped(isNarrow ? new Float32Array(data) : data, shape, container)
    : toRows(part);
}
