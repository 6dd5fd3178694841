// Scores of any kind of data, in the kind that went in.
import * as tf from '@tensorflow/tfjs-core';
import { writeChecked } from '../affine/on-host.js';
import { onDevice } from '../affine/on-tensors.js';
import type { Container } from '../data/common-forms.js';
import { plainRows } from '../data/forms.js';
import { hostTable } from '../data/host-table.js';
import { requireFeatures, resultsFor, tensorLeading } from '../data/results.js';
import { isTensor } from '../data/table.js';
import { scaled, transpose } from '../dense/matrix.js';
import { checkTensor } from '../engine/hold.js';
import { tensorColumns } from '../engine/tensor-columns.js';
import { PCAError } from '../errors.js';
import { isSparse } from '../sparse/read.js';
import { isStream } from '../streaming/source.js';
import type { KernelModel } from './fit.js';
import { scoreOnHost, type Shortcut } from './on-host.js';
import { TensorProjection } from './on-tensors.js';
import { type Projection, projectionOf } from './projection.js';
import { suitsBackend, withBackend } from './via-backend.js';

/** Integers about a larger centre may have more digits than float32 holds. */
const LARGE_INTEGER = 2 ** 23;

/** Refuses the kinds of data that only `PCA` takes. */
export function requireDenseRows(x: unknown): void {
  if (isStream(x)) {
    throw new PCAError(
      'INVALID_INPUT',
      'KernelPCA needs its rows in memory, but got a stream. Collect them in an array or a tensor first.',
    );
  }
  if (isSparse(x)) {
    throw new PCAError(
      'INVALID_INPUT',
      'KernelPCA does not take a sparse matrix. Pass dense rows, such as its scores from PCA.',
    );
  }
}

export class Scorer {
  private readonly projection: Projection;
  private readonly onTensors: TensorProjection;

  constructor(private readonly model: KernelModel) {
    this.projection = projectionOf(model);
    this.onTensors = new TensorProjection(this.projection);
  }

  apply(x: unknown): unknown {
    if (isTensor(x)) return this.applyToTensor(x);
    requireDenseRows(x);
    const { featureNames, sampleShape, center, eigenvalues, info } = this.model;
    const features = { featureNames, sampleShape };
    const columns = featureNames && tensorColumns(x, features);
    if (columns) return this.applyToColumns(columns);

    const plain = plainRows(x, features);
    requireFeatures(plain, center.length, features);
    const results = resultsFor(plain, eigenvalues.length);
    const table = hostTable(plain);
    const score = (shortcut?: Shortcut) => scoreOnHost(table, this.projection, results, shortcut);
    if (info.precision === 'float32' && suitsBackend(this.projection, table.rows))
      withBackend(this.projection, score);
    else score();
    return results.value();
  }

  dispose(): void {
    this.onTensors.dispose();
  }

  private applyToTensor(x: tf.Tensor): tf.Tensor {
    checkTensor(x);
    const { center } = this.model;
    const leading = tensorLeading(x.shape, center.length, this.model);
    return onDevice(x, () => this.onTensors.apply(tf.reshape(x, [...leading, center.length])));
  }

  private applyToColumns(columns: tf.Tensor[]): tf.Tensor {
    const dtype = columns.every((column) => column.dtype === 'int32') ? 'int32' : 'float32';
    const { center } = this.model;
    const rounded = columns.findIndex(
      (column, j) => column.dtype === 'int32' && Math.abs(center[j]) > LARGE_INTEGER,
    );
    if (dtype === 'float32' && rounded >= 0) {
      throw new PCAError(
        'PRECISION_LOSS',
        `Column ${rounded} has integers too large to share a float32 tensor with the others. Pass plain arrays.`,
      );
    }
    const [first] = columns;
    return onDevice(first, () =>
      this.onTensors.apply(
        tf.stack(
          columns.map((column) => tf.cast(column, dtype)),
          first.rank,
        ),
      ),
    );
  }
}

/** The training rows' scores, which are the scaled eigenvectors. They fill the container, or a tensor of its shape. */
export function trainingScores(
  { eigenvalues, eigenvectors }: KernelModel,
  container: Container,
  asTensor: boolean,
): unknown {
  const scores = transpose(scaled(eigenvectors, eigenvalues.map(Math.sqrt)));
  const { leading } = container;
  const results = resultsFor(asTensor ? { leading, Storage: Float32Array } : container, scores.columns);
  writeChecked(scores, 0, results);
  return asTensor ? tf.tensor(results.data as Float32Array, [...leading, scores.columns]) : results.value();
}
