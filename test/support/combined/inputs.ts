// One matrix as each kind of data that a fit takes.
import * as tf from '@tensorflow/tfjs-core';
import type { Transform } from 'tfjs-pca';
import { tabulate } from '../planted.js';
import { sparseOf } from '../sparse.js';

export type InputKind = 'tensor' | 'flat' | 'rows' | 'batches' | 'csr' | 'csc';

/** A matrix, with the options that its true components depend on. */
export interface Sample {
  readonly data: Float32Array | Float64Array;
  readonly shape: [number, number];
  readonly options: { center?: boolean; scale?: boolean; weights?: Float64Array };
}

/** The caller disposes of a tensor. */
export function inputOf(sample: Sample, kind: InputKind): any {
  const { data, shape } = sample;
  if (kind === 'tensor') return tf.tensor2d(data as Float32Array, shape);
  if (kind === 'csr' || kind === 'csc') return sparseOf(sample, kind);
  return kind === 'flat' ? { data, shape } : kind === 'rows' ? rowsOf(sample) : batchesOf(sample);
}

/** Float32 rows stay typed, since that is how a fit knows their rounding. */
function rowsOf({ data, shape: [n, d] }: Sample) {
  return tabulate(n, (i) => {
    if (data instanceof Float32Array) return data.subarray(i * d, (i + 1) * d);
    const row: number[] = [];
    for (let j = 0; j < d; j++) row.push(data[i * d + j]);
    return row;
  });
}

async function* batchesOf({ data, shape: [n, d] }: Sample) {
  const size = Math.ceil(n / 6.5);
  for (let row = 0; row < n; row += size) {
    const rows = Math.min(size, n - row);
    yield { data: data.subarray(row * d, (row + rows) * d), shape: [rows, d] };
  }
}

/** Each column of scores, from transforming the kind of data that was fitted. A stream's batches are flat. */
export async function scoreColumns(model: Transform, sample: Sample, kind: InputKind) {
  const x = inputOf(sample, kind === 'batches' ? 'flat' : kind);
  const scores: any = model.transform(x);
  const values = kind === 'tensor' ? await scores.data() : scores.data;
  if (kind === 'tensor') tf.dispose([x, scores]);
  const [n, k] = [sample.shape[0], model.nOutputs];
  return tabulate(k, (c) => {
    const column = new Float64Array(n);
    for (let i = 0; i < n; i++) column[i] = kind === 'rows' ? scores[i][c] : values[i * k + c];
    return column;
  });
}
