// Stages applied to plain data, a block of rows at a time.
import * as tf from '@tensorflow/tfjs-core';
import { applyFrame } from '../data/frame.js';
import { type HostTable, requireFinite } from '../data/table.js';
import type { Matrix } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { largestMagnitude } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { hasFastCpuBackend } from '../engine/device.js';
import { tensorOf } from '../engine/tensor-ops.js';
import type { Stage } from './stage.js';

export type Product = (rows: Matrix, factor: Matrix) => Matrix;

const BLOCK_SIZE = 2 ** 18;
const FEWEST_BLOCK_ROWS = 64;

/** Smaller products, and thinner ones, cost less than moving their rows to a backend. */
const FEWEST_BACKEND_PRODUCTS = 1e7;
const THINNEST_BACKEND_FACTOR = 8;

export const float64Product: Product = (rows, factor) => finish(multiply(rows, factor));

/** Calls `use` with each block of checked rows, which it may overwrite. */
export function forEachBlock(
  table: HostTable,
  widest: number,
  use: (block: Matrix, row: number) => void,
): void {
  const { columns } = table;
  const step = Math.min(table.rows, Math.max(FEWEST_BLOCK_ROWS, Math.floor(BLOCK_SIZE / widest)));
  const buffer = new Float64Array(step * columns);
  for (let row = 0; row < table.rows; row += step) {
    const rows = Math.min(step, table.rows - row);
    const region = { row, column: 0, rows, columns };
    const data = rows === step ? buffer : buffer.subarray(0, rows * columns);
    table.read(region, data);
    requireFinite(data, region, table);
    use({ rows, columns, data }, row);
  }
}

/** Overwrites the block. */
export function applyStages(block: Matrix, stages: readonly Stage[], product = float64Product): Matrix {
  let x = block;
  for (const { shift, factors, diagonal, offset } of stages) {
    applyFrame(x.data, { shift });
    let y = x;
    for (const factor of factors) y = product(y, factor);
    if (diagonal) applyFrame(x.data, { factor: diagonal });
    if (diagonal && y !== x) addRepeated(y.data, x.data);
    if (offset) addRepeated(y.data, offset);
    x = y;
  }
  return x;
}

function addRepeated(target: Float64Array, terms: Float64Array): void {
  for (let at = 0; at < target.length; at += terms.length) {
    for (let j = 0; j < terms.length; j++) target[at + j] += terms[j];
  }
}

export function isBackendFaster(stages: readonly Stage[], rows: number): boolean {
  return (
    stages.some(({ factors }) => factors.some((factor) => isWorthMoving(factor, rows))) && hasFastCpuBackend()
  );
}

function isWorthMoving(factor: Matrix, rows: number): boolean {
  const thinnest = Math.min(rows, factor.rows, factor.columns);
  return thinnest >= THINNEST_BACKEND_FACTOR && rows * factor.data.length >= FEWEST_BACKEND_PRODUCTS;
}

/** The values stay out of `tf.tidy`, which would search them one by one for tensors. */
export function valuesOf(compute: () => tf.Tensor): Float32Array {
  const tensor = tf.tidy(compute);
  try {
    return tensor.dataSync<'float32'>();
  } finally {
    tensor.dispose();
  }
}

/** Lends `use` the fastest product for this many rows that is good to float32. Shifts stay in float64. */
export function withFloat32Product(
  stages: readonly Stage[],
  rows: number,
  use: (product: Product) => void,
): void {
  if (!isBackendFaster(stages, rows)) return use(float64Product);
  tf.tidy(() => {
    const moved = stages.flatMap(({ factors }) =>
      factors.filter((factor) => isWorthMoving(factor, rows) && isWellInRange(factor)),
    );
    const tensors = new Map(moved.map((factor) => [factor, tensorOf(factor)]));
    use((block, factor) => {
      const tensor = tensors.get(factor);
      if (!tensor || !isWellInRange(block)) return float64Product(block, factor);
      const data = new Float64Array(valuesOf(() => tf.matMul(tensorOf(block), tensor)));
      return { rows: block.rows, columns: factor.columns, data };
    });
  });
}

/** Products of two such matrices neither overflow nor vanish in float32. */
function isWellInRange({ data }: Matrix): boolean {
  const largest = largestMagnitude(data);
  return largest > 1e-12 && largest < 1e12;
}
