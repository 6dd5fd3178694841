import * as tf from '@tensorflow/tfjs-core';
import { type Frame, frameWithin, readFloat32 } from '../../data/frame.js';
import { type Region, type Table, type TensorTable, wholeOf } from '../../data/table.js';
import type { Matrix } from '../../dense/matrix.js';
import { integersTooLarge } from '../device.js';
import { type Engine, joinedShape, type Runs, type Side, type Term, type Transposes } from '../engine.js';
import * as ops from '../tensor-ops.js';
import { TensorOwner } from '../tensor-owner.js';
import { columnSums } from './column-sums.js';
import { elementwise, joined } from './elementwise.js';
import { inverseCholesky } from './inverse-cholesky.js';
import { uploaded } from './launch.js';
import { rowProducts, weightedSum } from './product.js';
import { MOST_ADDENDS } from './product-shader.js';
import { diagonalOf, framed, isDense, regionOf, transposed, type View, viewOf } from './view.js';

/** Float32 on WebGPU, in a few shaders of this library's own. `TensorEngine` does the same with stock ops, and is its test oracle. */
export class FusedEngine extends TensorOwner<View> implements Engine {
  upload({ rows, columns, data }: Matrix): View {
    this.requireRoom(rows, columns);
    return this.own(() => uploaded(new Float32Array(data), rows, columns));
  }

  download(a: View): Promise<Matrix> {
    return isDense(a) ? this.read(a) : this.scope(() => this.read(this.own(() => elementwise('copy', a))));
  }

  load(table: Table, region: Region, frame: Frame): View {
    const { rows, columns } = region;
    this.requireRoom(rows, columns);
    this.requireWhole(table);
    const { shift, factor } = frameWithin(frame, region);
    const split = shift && ops.splitShiftOnHost(shift);
    if (split?.isLarge && table.kind === 'tensor' && table.tensor.dtype === 'int32') throw integersTooLarge();
    const [high, low] = split?.parts ?? [];
    return this.own(() => {
      let raw: View;
      if (table.kind === 'tensor') raw = shared(regionOf(viewOf(table.tensor), region));
      else {
        const stored = ops.storedRows(table, region);
        if (!stored) return uploaded(readFloat32(table, region, frame), rows, columns);
        raw = uploaded(stored, rows, columns);
      }
      // A shader's compiler may add the two parts of a shift before it subtracts them, so they get a launch each.
      return low ? framed(elementwise('copy', framed(raw, high)), low, factor) : framed(raw, high, factor);
    });
  }

  gather(table: TensorTable, { first, step, count, length }: Runs): View {
    this.requireWhole(table);
    const { tensor, columns } = table;
    return this.own(() => {
      // Each run is one long row.
      const layout = { offset: first * columns, rowStep: step * columns, columnStep: 1 };
      const copy = elementwise('copy', { tensor, rows: count, columns: length * columns, ...layout });
      return { ...copy, rows: count * length, columns, rowStep: columns };
    });
  }

  multiply(a: View, b: View, { transposeA, transposeB }: Transposes = {}): Promise<View> {
    return this.innerProducts(transposeA ? transposed(a) : a, transposeB ? b : transposed(b), 'rows');
  }

  async innerProducts(a: View, b: View, side: Side): Promise<View> {
    this.requireRoom(a[side], b[side]);
    await this.task.pause();
    const asRows = (view: View) => (side === 'rows' ? view : transposed(view));
    const left = asRows(a);
    return this.own(() => rowProducts(left, a === b ? left : asRows(b)));
  }

  async gramParts(a: View, side: Side): Promise<View[]> {
    return [await this.innerProducts(a, a, side)];
  }

  joinGram([gram]: View[]): View {
    return gram;
  }

  async combine(terms: Term<View>[]): Promise<View> {
    const [{ operand, times, weights }] = terms;
    const addends = times ? terms.slice(1) : terms;
    if (addends.length > MOST_ADDENDS) {
      return this.scope(async () => {
        const head = { operand: await this.combine(terms.slice(0, -1)), weights: weights.map(() => 1) };
        return this.combine([head, terms[terms.length - 1]]);
      });
    }
    // Without a product, the kernel is given one of no terms.
    const [a, b] = times ? [operand, transposed(times)] : [operand, transposed(operand)].map(withoutColumns);
    this.requireRoom(a.rows, b.rows);
    await this.task.pause();
    return this.own(() => weightedSum(a, b, weights, addends));
  }

  roughlyOrthonormal(a: View): View {
    return this.own(() => rowProducts(inverseCholesky(rowProducts(a, a)), transposed(a)));
  }

  async householderRows(a: View): Promise<View> {
    await this.task.pause();
    return this.own(() => viewOf(ops.householderRows(elementwise('copy', a).tensor as tf.Tensor2D)));
  }

  add(a: View, b: View): View {
    return this.own(() => elementwise('add', a, b));
  }

  subtract(a: View, b: View): View {
    return this.own(() => elementwise('subtract', a, b));
  }

  times(a: View, b: View): View {
    return this.own(() => elementwise('times', a, b));
  }

  absolute(a: View): View {
    return this.own(() => elementwise('absolute', a));
  }

  transpose(a: View): View {
    return this.own(() => shared(transposed(a)));
  }

  columnSums(a: View): View {
    return this.own(() => columnSums(a));
  }

  columnSquares(a: View): View {
    return this.own(() => columnSums(a, true));
  }

  rowSums(a: View): View {
    return this.own(() => transposed(columnSums(transposed(a))));
  }

  diagonal(a: View): View {
    return this.own(() => shared(diagonalOf(a)));
  }

  rowRange(a: View, start: number, end: number): View {
    if (end - start === a.rows) return a;
    return this.own(() => shared(regionOf(a, { ...wholeOf(a), row: start, rows: end - start })));
  }

  join(parts: View[], side: Side): View {
    if (parts.length === 1) return parts[0];
    const shape = joinedShape(parts, side);
    this.requireRoom(...shape);
    return this.own(() => joined(parts, side, shape));
  }
}

/** The view with a handle of its own on the same buffer. */
function shared(view: View): View {
  return { ...view, tensor: tf.reshape(view.tensor, view.tensor.shape) };
}

function withoutColumns(view: View): View {
  return { ...view, columns: 0 };
}
