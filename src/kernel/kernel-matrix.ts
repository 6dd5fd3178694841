// The kernel matrix of the training rows before an engine is chosen: from a kernel, or as the user computed it.
import * as tf from '@tensorflow/tfjs-core';
import { FLOAT32_EPSILON, wholeOf } from '../data/table.js';
import { blockOf, copyRows } from '../dense/block.js';
import { type Matrix, rowOf, rowRange } from '../dense/matrix.js';
import { shouldYield } from '../dense/pace.js';
import { normalizingFactor, scale, sumOfSquares } from '../dense/runs.js';
import { largestMagnitude, length, sum, vectorOf } from '../dense/vector.js';
import type { Work } from '../dense/work.js';
import {
  asBackendFailure,
  backendChanged,
  disposeTensor,
  requireHeapRoom,
  requireTensorRoom,
} from '../engine/device.js';
import type { Engine } from '../engine/engine.js';
import { tensorOf } from '../engine/tensor-ops.js';
import { meanOf } from './centers.js';
import { entriesOf, type Kernel, pointRange, selectPoints } from './kernel.js';
import { type Band, bandsOf, Tiles } from './tiles.js';

export interface KernelMatrix extends Pick<
  Kernel,
  | 'center'
  | 'unit'
  | 'maxRank'
  | 'isDefinite'
  | 'boundWeights'
  | 'roundingBounds'
  | 'mayLoseEntries'
  | 'mayCancel'
> {
  readonly size: number;
  /** The length of the sum in each entry. It is 0 for a matrix that was given. */
  readonly depth: number;

  tilesOn(engine: Engine): Promise<Tiles>;
  /** Some of its rows in float64. */
  exactRows(indices: number[]): Work<Matrix>;
}

export function matrixOfKernel(kernel: Kernel): KernelMatrix {
  const { points } = kernel;
  const { rows: size, columns: depth } = points.coordinates;
  return {
    ...kernel,
    size,
    depth,

    tilesOn(engine) {
      const bands = bandsOn(engine, size, depth);
      if (engine.profile.precision === 'float32') return tilesByTensors(engine, bands, kernel);
      const parts = bands.map(({ start, end }) => pointRange(points, start, end));
      return Tiles.form(engine, bands, (i, j) => engine.task.run(entriesOf(kernel, parts[i], parts[j])));
    },
    exactRows: (indices) => entriesOf(kernel, selectPoints(points, indices), points),
  };
}

function bandsOn({ profile }: Engine, size: number, depth: number): Band[] {
  const bands = bandsOf(profile, size);
  if (profile.precision === 'float32') {
    requireTensorRoom(bands[0].end, depth + 2);
    // wasm keeps a packed copy of each tile and of the points.
    requireHeapRoom(size * (size + bands[0].end + 4 * depth), 'the kernel matrix');
  }
  return bands;
}

async function tilesByTensors(engine: Engine, bands: Band[], { points, onTensors }: Kernel): Promise<Tiles> {
  const made = <Result extends tf.TensorContainer>(make: () => Result): Result => {
    if (tf.getBackend() !== engine.profile.backend) throw backendChanged();
    try {
      return tf.tidy(make);
    } catch (error) {
      throw asBackendFailure(error);
    }
  };
  let left: tf.Tensor2D[] = [];
  const rights: tf.Tensor2D[][] = [];
  try {
    return await Tiles.form(engine, bands, (i, j) => {
      if (j === 0) {
        left.forEach(disposeTensor);
        [left, rights[i]] = made(() => {
          const coordinates = tensorOf(rowRange(points.coordinates, bands[i].start, bands[i].end));
          return [onTensors.left(coordinates), onTensors.right(coordinates)];
        });
      }
      const tensor = made(() => onTensors.entries(left, rights[j], i === j));
      const [rows, columns] = tensor.shape;
      try {
        const table = { kind: 'tensor', tensor, rows, columns, epsilon: FLOAT32_EPSILON } as const;
        return engine.load(table, wholeOf(table), {});
      } finally {
        disposeTensor(tensor);
      }
    });
  } finally {
    [left, ...rights].flat().forEach(disposeTensor);
  }
}

/** Overwrites the matrix with its centred form, so that a large constant in it costs no digits later. */
export function* givenMatrix(matrix: Matrix): Work<KernelMatrix> {
  const { rows: size, data } = matrix;
  const center = yield* meanOf(matrix);
  const mean = center[0] + sum(center.map((value) => value - center[0])) / size;
  let largest = 0;
  for (let i = 0; i < size; i++) {
    const row = rowOf(matrix, i);
    for (let j = 0; j < size; j++) row[j] = row[j] - center[j] - (center[i] - mean);
    largest = Math.max(largest, largestMagnitude(row));
    if (shouldYield(2 * size)) yield;
  }
  const gain = largest > 0 ? normalizingFactor(largest) : 1;
  const rows = new Float64Array(size);
  for (let i = 0; i < size; i++) {
    scale(data, i * size, size, gain);
    rows[i] = Math.sqrt(sumOfSquares(data, i * size, size));
    if (shouldYield(2 * size)) yield;
  }
  const bounds = { rows: vectorOf(size, (i) => Math.sqrt(size) * rows[i]), norm: length(rows) };
  return {
    size,
    depth: 0,
    center,
    unit: 1 / gain,
    maxRank: largest === 0 ? 0 : size,
    isDefinite: false,
    roundingBounds: () => bounds,
    tilesOn(engine) {
      const bands = bandsOn(engine, size, 0);
      return Tiles.form(engine, bands, async (i, j) => {
        const [row, column] = [bands[i], bands[j]];
        const tile = blockOf(matrix, row.start, column.start, row.end - row.start, column.end - column.start);
        return engine.upload(await engine.task.run(copyRows(tile)));
      });
    },
    exactRows: (indices) => copyRows(blockOf(matrix), indices),
  };
}
