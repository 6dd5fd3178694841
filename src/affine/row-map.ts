import * as tf from '@tensorflow/tfjs-core';
import { type Features, sizeOf } from '../data/features.js';
import { axesOf, type Keyed, type PlainRows } from '../data/common-forms.js';
import { type FormReading, plainRows } from '../data/forms.js';
import { hostTable } from '../data/host-table.js';
import {
  requireFeatures,
  type Results,
  resultsFor,
  shaped,
  tensorLeading,
  wrongWidth,
} from '../data/results.js';
import { firstOf, type HostTable, isTensor, isVector } from '../data/table.js';
import { squaresOf } from '../dense/columns.js';
import type { Matrix } from '../dense/matrix.js';
import { largestMagnitude, vectorOf } from '../dense/vector.js';
import { finish, type Work } from '../dense/work.js';
import { checkTensor } from '../engine/hold.js';
import { tensorColumns } from '../engine/tensor-columns.js';
import { splitShift, subtractShift } from '../engine/tensor-ops.js';
import { isSparse, readSparse, sparseShape } from '../sparse/read.js';
import { blankIncomplete } from './fill-tensors.js';
import { Filler, joinColumns } from './filler.js';
import { mergedForFloat32 } from './merged-stages.js';
import { mapOnHost, writeChecked } from './on-host.js';
import { applyToSample } from './on-sample.js';
import { SparseMap } from './on-sparse.js';
import { onDevice } from './on-tensors.js';
import { needsSplitProduct } from './split-product.js';
import type { Stage } from './stage.js';
import { type Squares, TensorMap } from './tensor-map.js';
import {
  divide,
  isBackendFaster,
  isBestMappedWhole,
  isWellScaled,
  mapViaBackend,
  mapWhole,
} from './via-backend.js';

/** Without `featureNames`, records are refused. */
export interface RowMapOptions extends Features {
  /** The shape that each sample of a resulting tensor is given. */
  readonly outputShape?: readonly number[];
  /** Whether the parameters are only as good as float32, so that float32 products lose nothing. */
  readonly isFloat32?: boolean;
  readonly squares?: Squares;
  /** What fills an incomplete row, or `'drop'` for a result of NaN. Without either, plain data must lack no cell. */
  readonly holes?: Filler | 'drop';
}

/** Stages applied to each row of any kind of data. The result is of the kind that went in. */
export class RowMap {
  private readonly inputs: number;
  /** The width of a result, unless that is one bare number. */
  private readonly outputs?: number;
  /** One for each set of columns that come centred already. */
  private readonly tensorMaps = new Map<string, TensorMap>();
  private sparseMap?: SparseMap;
  private readonly filler?: Filler;
  private readonly reading: FormReading;

  constructor(
    private readonly stages: readonly Stage[],
    private readonly options: RowMapOptions,
  ) {
    this.inputs = stages[0].inputs;
    this.outputs = options.squares ? undefined : stages[stages.length - 1].outputs;
    const { featureNames, sampleShape, holes } = options;
    this.reading = { featureNames, sampleShape, allowsHoles: !!holes };
    // A dropped row is mapped like any other, so it needs numbers that cannot overflow.
    this.filler =
      holes === 'drop' ? new Filler({ mean: stages[0].shift ?? new Float64Array(this.inputs) }) : holes;
  }

  apply(input: unknown): unknown {
    // One array, as a server or a video loop sends them, is spared all preparation.
    if (isVector(input) && this.outputs) {
      const isWrapped = input.length === 1 && isVector(firstOf(input)) && !this.options.sampleShape;
      const sample = isWrapped ? (input[0] as unknown[]) : input;
      const result = sample.length === this.inputs && applyToSample(sample, this.stages);
      if (result) return isWrapped ? [result] : result;
    }
    return finish(this.applyInSteps(input));
  }

  /** {@link apply}, which can pause between blocks of plain rows. */
  *applyInSteps(input: unknown): Work<unknown> {
    if (isTensor(input)) return this.applyToTensor(input);
    if (isSparse(input, this.options)) return yield* this.applyToSparse(input);
    const columns = this.options.featureNames && tensorColumns(input, this.options);
    if (columns) return this.applyToColumns(columns);

    const plain = plainRows(input, this.reading);
    requireFeatures(plain, this.inputs, this.options);
    const results = resultsFor(plain, this.outputs);
    if (this.mapSample(plain, results)) return results.value();
    const given = hostTable(plain, 0, !!this.filler);
    const dropped: number[] = [];
    const table = this.filler?.table(given, (row) => this.drops && dropped.push(row)) ?? given;
    const mapped = yield* this.mapOnBackend(table, results);
    if (!mapped) yield* mapOnHost(table, this.stages, this.writerTo(results));
    else if (dropped.length === 0) return mapped;
    const blank = new Array<number>(this.outputs ?? 1).fill(NaN);
    for (const row of dropped) results.write(blank, row);
    return results.value();
  }

  dispose(): void {
    this.tensorMaps.forEach((map) => map.dispose());
    this.sparseMap?.dispose();
    this.filler?.dispose();
  }

  private get drops(): boolean {
    return this.options.holes === 'drop';
  }

  private applyToTensor(x: tf.Tensor): tf.Tensor {
    checkTensor(x);
    const { outputShape } = this.options;
    const leading = tensorLeading(x.shape, this.inputs, this.options);
    const map = this.tensorMap([]);
    const filler = x.dtype === 'float32' ? this.filler : undefined;
    if (x.rank === leading.length + 1 && !outputShape && !filler) return map.apply(x);
    return onDevice(x, () => {
      const rows = tf.reshape(x, [...leading, this.inputs]);
      const mapped = map.apply(filler?.tensor(rows) ?? rows);
      const y = filler && this.drops ? blankIncomplete(rows, mapped) : mapped;
      return outputShape ? tf.reshape(y, [...leading, ...outputShape]) : y;
    });
  }

  private *applyToSparse(input: Keyed): Work<unknown> {
    const { stages, options } = this;
    const shape = sparseShape(input);
    if (shape[1] !== this.inputs)
      throw wrongWidth(this.inputs, options, `a sparse matrix of shape [${shape.join(', ')}]`);
    const results = resultsFor(axesOf(input, shape, {}), this.outputs);
    const matrix = yield* readSparse(input, options.featureNames);
    yield* (this.sparseMap ??= new SparseMap(stages, !!options.squares)).apply(
      matrix,
      this.writerTo(results),
    );
    return results.value();
  }

  private tensorMap(centered: number[]): TensorMap {
    const key = centered.join();
    if (!this.tensorMaps.has(key)) {
      const [first, ...rest] = this.stages;
      const shift = first.shift?.slice();
      for (const j of centered) shift![j] = 0;
      this.tensorMaps.set(key, new TensorMap([{ ...first, shift }, ...rest], this.options.squares));
    }
    return this.tensorMaps.get(key)!;
  }

  /** Integers that must share a tensor with floats are centred first, which keeps the digits of large ones. */
  private applyToColumns(columns: tf.Tensor[]): tf.Tensor {
    const { shift } = this.stages[0];
    const integers = [...columns.keys()].filter((j) => columns[j].dtype === 'int32');
    const dtype = integers.length === columns.length ? 'int32' : 'float32';
    const centered = dtype === 'float32' && shift ? integers : [];
    return onDevice(columns[0], () => {
      const joined = this.filler && joinColumns(columns);
      const parts = (joined ? this.filler!.columns(columns, joined) : columns).map((column, j) => {
        const part = tf.reshape<tf.Rank.R2>(column, [column.size, 1]);
        return centered.includes(j)
          ? subtractShift(part, splitShift(shift!.subarray(j, j + 1)))
          : tf.cast(part, dtype);
      });
      const mapped = this.tensorMap(centered).apply(tf.concat(parts, 1));
      const y = this.drops ? blankIncomplete(joined!, mapped) : mapped;
      return tf.reshape(y, [...columns[0].shape, ...(this.outputs ? [this.outputs] : [])]);
    });
  }

  /** False unless the data is one sound row. */
  private mapSample(plain: PlainRows, { largest, write }: Results): boolean {
    if (!this.outputs || sizeOf(plain.leading) !== 1) return false;
    const y = applyToSample(plain.data ?? plain.row(0, 0, this.inputs), this.stages, largest);
    if (y) write(y, 0);
    return !!y;
  }

  /** The result, or nothing if float64 must make it instead. */
  private *mapOnBackend(table: HostTable, { largest, data, write, value }: Results): Work<unknown> {
    const { outputs } = this;
    const { squares, isFloat32 } = this.options;
    if (!isFloat32 || !isBackendFaster(this.stages, table.rows)) return undefined;
    if (mergedForFloat32(this.stages).some(needsSplitProduct)) return undefined;
    const division = divide(this.stages, table);
    const fits = largestMagnitude(division.offset ?? []) < largest / 2;
    if (!fits || !division.middle.every(isWellScaled)) return undefined;
    // A map of its own, so that plain data leaves no tensor behind.
    const middle = new TensorMap(division.middle, squares);
    const map = (rows: tf.Tensor) => middle.apply(rows);
    try {
      if (data instanceof Float32Array && outputs && isBestMappedWhole(table, outputs)) {
        const whole = mapWhole(table, map);
        return whole && shaped(whole, [...table.container!.leading, outputs], table.container!);
      }
      return (yield* mapViaBackend(table, division, map, write)) ? value() : undefined;
    } finally {
      middle.dispose();
    }
  }

  /** A function that checks and stores the float64 images of some rows. */
  private writerTo(results: Results): (image: Matrix, row: number) => void {
    const { squares } = this.options;
    return (image, row) => writeChecked(squares ? sumSquares(image, squares) : image, row, results);
  }
}

function sumSquares(block: Matrix, { gain, constant }: Squares): Matrix {
  const { rows, columns } = block;
  return {
    rows,
    columns: 1,
    data: vectorOf(rows, (i) => gain * squaresOf(block, i * columns, columns) + constant),
  };
}
