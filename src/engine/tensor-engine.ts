import * as tf from '@tensorflow/tfjs-core';
import { type Frame, frameWithin, readFloat32 } from '../data/frame.js';
import { type Region, type Table, wholeOf } from '../data/table.js';
import { type Matrix, rowVector } from '../dense/matrix.js';
import { type Engine, joinedShape, type Operand, type Side, type Term, type Transposes } from './engine.js';
import { nativeMatMul } from './native-product.js';
import { panelWidth, SUM_LENGTH } from './profile.js';
import * as ops from './tensor-ops.js';
import { TensorOwner } from './tensor-owner.js';

interface TensorOperand extends Operand {
  readonly tensor: tf.Tensor2D;
}

/** A product that would hold the thread for longer is done in halves. */
const LONGEST_PRODUCT_MS = 60;

/** libtensorflow blocks its own sums, so only the count of its blocks needs a bound. */
const NATIVE_SUM_LENGTH = 2 ** 16;

/** A larger result keeps a GPU busy without batching, and would exceed a dispatch when the batch is summed. */
const LARGEST_BATCHED_RESULT = 2 ** 20;

/** Float32 in stock tensor ops, on the active backend. */
export class TensorEngine extends TensorOwner<TensorOperand> implements Engine {
  upload(matrix: Matrix): TensorOperand {
    this.requireRoom(matrix.rows, matrix.columns);
    return this.compute(() => ops.tensorOf(matrix));
  }

  download(a: TensorOperand): Promise<Matrix> {
    return this.read(a);
  }

  load(table: Table, region: Region, frame: Frame): TensorOperand {
    const { rows, columns } = region;
    this.requireRoom(rows, columns);
    this.requireWhole(table);
    return this.compute(() => {
      let raw: tf.Tensor2D;
      if (table.kind === 'tensor') raw = ops.slice(table.tensor, region);
      else {
        const stored = ops.storedRows(table, region);
        if (!stored) return tf.tensor2d(readFloat32(table, region, frame), [rows, columns]);
        raw = tf.tensor2d(stored, [rows, columns]);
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
      const matMul = this.profile.backend === 'tensorflow' ? nativeMatMul : ops.matMul;
      return this.compute(() => matMul(a.tensor, b.tensor, transposes));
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
    const canBatch = this.profile.isGpu || (this.profile.backend === 'tensorflow' && !isBlocked);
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
    const isTiled = side === 'columns' && this.profile.backend === 'tensorflow';
    return this.scope(() =>
      isTiled
        ? this.panelsByTiles(a, width)
        : this.panelsByRows(side === 'rows' ? a : this.transpose(a), width),
    );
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

  combine(terms: Term<TensorOperand>[]): Promise<TensorOperand> {
    return this.scope(async () => {
      const [{ operand, times }] = terms;
      const first = times ? await this.multiply(operand, times) : operand;
      const weighted = ({ operand, weights }: Term<TensorOperand>, t: number) =>
        tf.mul<tf.Tensor2D>(
          (t === 0 ? first : operand).tensor,
          ops.tensorOf({ rows: weights.length, columns: 1, data: weights }),
        );
      return this.compute(() => terms.map(weighted).reduce((sum, term) => tf.add(sum, term)));
    });
  }

  async householderRows(a: TensorOperand): Promise<TensorOperand> {
    await this.task.pause();
    return this.compute(() => ops.householderRows(a.tensor));
  }

  add(a: TensorOperand, b: TensorOperand): TensorOperand {
    return this.compute(() => ops.broadcast(tf.add, a.tensor, b.tensor));
  }

  subtract(a: TensorOperand, b: TensorOperand): TensorOperand {
    return this.compute(() => tf.sub(a.tensor, b.tensor));
  }

  times(a: TensorOperand, b: TensorOperand): TensorOperand {
    return this.compute(() => tf.mul(a.tensor, b.tensor));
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
    this.requireRoom(...joinedShape(parts, side));
    return this.compute(() =>
      tf.concat(
        parts.map((part) => part.tensor),
        side === 'rows' ? 0 : 1,
      ),
    );
  }

  /** Runs of rows are views on tfjs-node, and wasm multiplies fastest with an untransposed left. */
  private async panelsByRows(vectors: TensorOperand, width: number): Promise<TensorOperand[]> {
    const parts = [];
    for (let start = 0; start < vectors.rows; start += width) {
      const rest = this.run(vectors, 'rows', start, vectors.rows - start);
      const panel = this.run(vectors, 'rows', start, Math.min(width, vectors.rows - start));
      parts.push(await this.innerProducts(rest, panel, 'rows'));
      this.release(rest, panel);
    }
    return parts;
  }

  /** libtensorflow splits columns in one pass, and multiplies them faster than rows. */
  private async panelsByTiles(a: TensorOperand, width: number): Promise<TensorOperand[]> {
    const widths = Array.from({ length: Math.ceil(a.columns / width) }, (_, j) =>
      Math.min(width, a.columns - j * width),
    );
    const panels = this.ownAll(() => tf.split<tf.Tensor2D>(a.tensor, widths, 1).map(operandOf));
    const parts = [];
    for (const [j, panel] of panels.entries()) {
      const part = await this.scope(async () => {
        const tiles = [];
        for (const other of panels.slice(j)) tiles.push(await this.innerProducts(other, panel, 'columns'));
        return this.join(tiles, 'rows');
      });
      parts.push(part);
    }
    return parts;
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

  private compute(operation: () => tf.Tensor2D): TensorOperand {
    return this.own(() => operandOf(operation()));
  }
}

function operandOf(tensor: tf.Tensor2D): TensorOperand {
  return { rows: tensor.shape[0], columns: tensor.shape[1], tensor };
}

/** One launch for all the short runs of a long inner product. */
function batchedInnerProducts(a: tf.Tensor2D, b: tf.Tensor2D, side: Side): tf.Tensor2D {
  // The runs come in pairs, since WebGL needs more shaders to sum an odd number.
  const length =
    ops.runLength(a.shape[side === 'rows' ? 1 : 0] / 2, SUM_LENGTH / 2, SUM_LENGTH) ?? SUM_LENGTH;
  const inRuns = (x: tf.Tensor2D) => {
    const upright = side === 'rows' ? tf.transpose(x) : x;
    return tf.reshape(ops.padRows(upright, 2 * length), [-1, length, upright.shape[1]]);
  };
  const left = inRuns(a);
  const products = tf.matMul(left, a === b ? left : inRuns(b), true);
  const [runs, rows, columns] = products.shape;
  return tf.reshape(ops.columnSums(tf.reshape(products, [runs, rows * columns])), [rows, columns]);
}
