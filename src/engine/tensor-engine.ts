import * as tf from '@tensorflow/tfjs-core';
import { type Frame, frameWithin, readFloat32 } from '../data/frame.js';
import { float32Storage, type Region, type Table, wholeOf } from '../data/table.js';
import { type Matrix, rowVector } from '../dense/matrix.js';
import { PCAError } from '../errors.js';
import type { Task } from '../task.js';
import { asBackendFailure, backendChanged, disposeTensor, readTensor, requireTensorRoom } from './device.js';
import type { Engine, Operand, Side, Transposes } from './engine.js';
import { isGpu, panelWidth, type Profile, SUM_LENGTH } from './profile.js';
import * as ops from './tensor-ops.js';

class TensorOperand implements Operand {
  readonly rows: number;
  readonly columns: number;

  constructor(readonly tensor: tf.Tensor2D) {
    [this.rows, this.columns] = tensor.shape;
  }
}

/** A product that would hold the thread for longer is done in halves. */
const LONGEST_PRODUCT_MS = 60;

/** libtensorflow blocks its own sums, so only the count of its blocks needs a bound. */
const NATIVE_SUM_LENGTH = 2 ** 16;

/** A larger result keeps a GPU busy without batching, and would exceed a dispatch when the batch is summed. */
const LARGEST_BATCHED_RESULT = 2 ** 20;

/** Float32 tensor ops on the active backend. It owns its tensors, since `tf.tidy` cannot span an `await`. */
export class TensorEngine implements Engine {
  private readonly scopes = [new Set<TensorOperand>()];
  private readonly onGpu: boolean;

  constructor(
    readonly profile: Profile,
    readonly task: Task,
  ) {
    this.onGpu = isGpu(profile.backend);
  }

  upload(matrix: Matrix): TensorOperand {
    this.requireRoom(matrix.rows, matrix.columns);
    return this.compute(() => ops.tensorOf(matrix));
  }

  async download({ rows, columns, tensor }: TensorOperand): Promise<Matrix> {
    return { rows, columns, data: new Float64Array(await this.task.wait(readTensor(tensor))) };
  }

  load(table: Table, region: Region, frame: Frame): TensorOperand {
    const { row, rows, columns } = region;
    this.requireRoom(rows, columns);
    // A GPU uploads a tensor whole in order to slice it.
    if (this.onGpu && table.kind === 'tensor') requireTensorRoom(table.rows, table.columns);
    return this.compute(() => {
      let raw: tf.Tensor2D;
      if (table.kind === 'tensor') raw = ops.slice(table.tensor, region);
      else {
        const storage = columns === table.columns && float32Storage(table);
        if (!storage) return tf.tensor2d(readFloat32(table, region, frame), [rows, columns]);
        raw = tf.tensor2d(storage.subarray(row * columns, (row + rows) * columns), [rows, columns]);
      }
      const { shift, factor } = frameWithin(frame, region);
      const shifted = ops.subtractShift(raw, shift && ops.splitShift(shift));
      return factor ? tf.mul(shifted, ops.tensorOf(rowVector(factor))) : shifted;
    });
  }

  async multiply(a: TensorOperand, b: TensorOperand, transposes: Transposes = {}): Promise<TensorOperand> {
    const rows = transposes.transposeA ? a.columns : a.rows;
    const columns = transposes.transposeB ? b.rows : b.columns;
    this.requireRoom(rows, columns);
    await this.task.pause();
    const milliseconds = (2 * a.tensor.size * columns) / this.profile.flopsPerMs;
    if (milliseconds < LONGEST_PRODUCT_MS || rows < 16) {
      return this.compute(() => ops.matMul(a.tensor, b.tensor, transposes));
    }
    return this.scope(async () => {
      const halves = [];
      for (const half of this.split(a, transposes.transposeA ? 'columns' : 'rows', Math.ceil(rows / 2))) {
        halves.push(await this.multiply(half, b, transposes));
      }
      return this.join(halves, 'rows');
    });
  }

  async innerProducts(a: TensorOperand, b: TensorOperand, side: Side): Promise<TensorOperand> {
    const along = side === 'columns' ? 'rows' : 'columns';
    const length = a[along];
    // With a single vector on either side, libtensorflow takes a path that adds in order.
    const isBlocked = this.profile.backend === 'tensorflow' && a[side] > 1 && b[side] > 1;
    const longest = isBlocked ? NATIVE_SUM_LENGTH : SUM_LENGTH;
    if (length <= longest)
      return this.multiply(a, b, { transposeA: side === 'columns', transposeB: side === 'rows' });

    const resultSize = a[side] * b[side];
    const runs = Math.ceil(length / longest);
    const canBatch = this.onGpu || (this.profile.backend === 'tensorflow' && !isBlocked);
    if (canBatch && resultSize <= LARGEST_BATCHED_RESULT && runs * resultSize <= this.profile.blockSize) {
      await this.task.pause();
      return this.compute(() => batchedInnerProducts(a.tensor, b.tensor, side));
    }
    return this.scope(async () => {
      // Powers of two give few distinct shapes, and so few shaders.
      const half = longest * 2 ** (Math.ceil(Math.log2(runs)) - 1);
      const left = this.split(a, along, half);
      const right = a === b ? left : this.split(b, along, half);
      const first = await this.innerProducts(left[0], right[0], side);
      return this.add(first, await this.innerProducts(left[1], right[1], side));
    });
  }

  /** Each part is a panel of columns of the result, from its diagonal down. */
  async gramParts(a: TensorOperand, side: Side): Promise<TensorOperand[]> {
    const size = a[side];
    const width = panelWidth(this.profile, size, side);
    if (width === size) return [await this.innerProducts(a, a, side)];
    return this.scope(async () => {
      // Runs of rows are views on tfjs-node, and both CPU backends multiply fastest with an untransposed left.
      const vectors = side === 'rows' ? a : this.transpose(a);
      const parts = [];
      for (let start = 0; start < size; start += width) {
        const rest = this.run(vectors, 'rows', start, size - start);
        const panel = this.run(vectors, 'rows', start, Math.min(width, size - start));
        parts.push(await this.innerProducts(rest, panel, 'rows'));
        this.release(rest, panel);
      }
      return parts;
    });
  }

  joinGram(parts: TensorOperand[]): TensorOperand {
    if (parts.length === 1) return parts[0];
    const band = ({ rows: height, columns: rows, tensor }: TensorOperand, i: number) => {
      const left = parts
        .slice(0, i)
        .map((part) => ops.slice(part.tensor, { ...wholeOf(part), row: part.rows - height, rows }));
      return tf.concat([...left, tf.transpose(tensor)], 1);
    };
    return this.compute(() => tf.concat(parts.map((part, i) => tf.tidy(() => band(part, i)))));
  }

  async householderRows(a: TensorOperand): Promise<TensorOperand> {
    await this.task.pause();
    return this.compute(() => tf.transpose(tf.linalg.qr(tf.transpose(a.tensor))[0] as tf.Tensor2D));
  }

  add(a: TensorOperand, b: TensorOperand): TensorOperand {
    return this.compute(() => tf.add(a.tensor, b.tensor));
  }

  subtract(a: TensorOperand, b: TensorOperand): TensorOperand {
    return this.compute(() => tf.sub(a.tensor, b.tensor));
  }

  times(a: TensorOperand, b: TensorOperand): TensorOperand {
    return this.compute(() => tf.mul(a.tensor, b.tensor));
  }

  accumulate(total: TensorOperand, term: TensorOperand): TensorOperand {
    const sum = this.add(total, term);
    this.release(total, term);
    return sum;
  }

  absolute(a: TensorOperand): TensorOperand {
    return this.compute(() => tf.abs(a.tensor));
  }

  transpose(a: TensorOperand): TensorOperand {
    return this.compute(() => tf.transpose(a.tensor));
  }

  columnSums(a: TensorOperand): TensorOperand {
    return this.compute(() => ops.columnSums(a.tensor));
  }

  columnSquares(a: TensorOperand): TensorOperand {
    return this.compute(() => ops.columnSums(tf.mul(a.tensor, a.tensor)));
  }

  rowSums(a: TensorOperand): TensorOperand {
    return this.compute(() => tf.sum(a.tensor, 1, true));
  }

  diagonal({ rows, tensor }: TensorOperand): TensorOperand {
    const positions = new Int32Array(2 * rows).map((_, i) => i >> 1);
    return this.compute(() =>
      tf.reshape(tf.gatherND(tensor, tf.tensor2d(positions, [rows, 2], 'int32')), [1, rows]),
    );
  }

  rowRange(a: TensorOperand, start: number, end: number): TensorOperand {
    return end - start === a.rows ? a : this.run(a, 'rows', start, end - start);
  }

  join(parts: TensorOperand[], side: Side): TensorOperand {
    if (parts.length === 1) return parts[0];
    const total = parts.reduce((count, part) => count + part[side], 0);
    this.requireRoom(total, parts[0][side === 'rows' ? 'columns' : 'rows']);
    return this.compute(() =>
      tf.concat(
        parts.map((part) => part.tensor),
        side === 'rows' ? 0 : 1,
      ),
    );
  }

  async scope<T>(work: () => Promise<T>): Promise<T> {
    const outer = this.scopes[this.scopes.length - 1];
    const inner = new Set<TensorOperand>();
    this.scopes.push(inner);
    try {
      const result = await work();
      for (const operand of operandsIn(result)) if (inner.delete(operand)) outer.add(operand);
      return result;
    } finally {
      this.scopes.pop();
      for (const { tensor } of inner) disposeTensor(tensor);
    }
  }

  keep(a: TensorOperand): TensorOperand {
    for (const scope of this.scopes) scope.delete(a);
    this.scopes[0].add(a);
    return a;
  }

  release(...operands: TensorOperand[]): void {
    for (const operand of operands) {
      for (const scope of this.scopes) scope.delete(operand);
      disposeTensor(operand.tensor);
    }
  }

  close(): void {
    for (const scope of this.scopes) this.release(...scope);
  }

  /** Cuts a matrix into runs of `count` rows or columns. */
  private split(a: TensorOperand, side: Side, count: number): TensorOperand[] {
    if (count >= a[side]) return [a];
    const parts = [];
    for (let start = 0; start < a[side]; start += count)
      parts.push(this.run(a, side, start, Math.min(count, a[side] - start)));
    return parts;
  }

  private run(a: TensorOperand, side: Side, start: number, count: number): TensorOperand {
    const run = side === 'rows' ? { row: start, rows: count } : { column: start, columns: count };
    return this.compute(() => ops.slice(a.tensor, { ...wholeOf(a), ...run }));
  }

  private requireRoom(rows: number, columns: number): void {
    const { backend, maxSize, maxSide } = this.profile;
    if (rows * columns <= maxSize && Math.max(rows, columns) <= maxSide) return;
    throw new PCAError(
      'TOO_LARGE',
      `A ${rows} × ${columns} matrix is more than the ${backend} backend can hold. ` +
        "Ask for fewer components, or use precision: 'float64'.",
    );
  }

  private compute(operation: () => tf.Tensor2D): TensorOperand {
    if (tf.getBackend() !== this.profile.backend) throw backendChanged();
    try {
      const operand = new TensorOperand(tf.tidy(() => tf.keep(operation())));
      this.scopes[this.scopes.length - 1].add(operand);
      return operand;
    } catch (error) {
      throw asBackendFailure(error);
    }
  }
}

function operandsIn(result: unknown): TensorOperand[] {
  if (result instanceof TensorOperand) return [result];
  if (typeof result !== 'object' || result === null || ArrayBuffer.isView(result)) return [];
  return Object.values(result).filter((value) => value instanceof TensorOperand);
}

/** One launch for all the short runs of a long inner product. */
function batchedInnerProducts(a: tf.Tensor2D, b: tf.Tensor2D, side: Side): tf.Tensor2D {
  const length = ops.runLength(a.shape[side === 'rows' ? 1 : 0], SUM_LENGTH / 2, SUM_LENGTH) ?? SUM_LENGTH;
  const inRuns = (x: tf.Tensor2D) => {
    const upright = side === 'rows' ? tf.transpose(x) : x;
    return tf.reshape(ops.padRows(upright, length), [-1, length, upright.shape[1]]);
  };
  const left = inRuns(a);
  const products = tf.matMul(left, a === b ? left : inRuns(b), true);
  const [runs, rows, columns] = products.shape;
  return tf.reshape(ops.columnSums(tf.reshape(products, [runs, rows * columns])), [rows, columns]);
}
