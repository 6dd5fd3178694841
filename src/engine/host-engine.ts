import { type Frame, readFloat64 } from '../data/frame.js';
import type { HostTable, Region } from '../data/table.js';
import { householderQr } from '../dense/householder-qr.js';
import {
  diagonalOf,
  type Matrix,
  rowOf,
  rowRange,
  rowVector,
  stacked,
  transpose,
  zeros,
} from '../dense/matrix.js';
import { gram, multiply } from '../dense/multiply.js';
import { sum, vectorOf } from '../dense/vector.js';
import type { Task } from '../task.js';
import type { Engine, Side, Transposes } from './engine.js';
import { FLOAT64_PROFILE } from './profile.js';

/** Float64 arithmetic in plain JavaScript. It reads host tables only, and leaves lifetimes to the collector. */
export class HostEngine implements Engine {
  readonly profile = FLOAT64_PROFILE;
  /** Fresh memory costs as much as filling it, so the storage of a released block serves the next. */
  private lastLoaded?: Matrix;
  private spare?: Float64Array;

  constructor(readonly task: Task) {}

  upload(matrix: Matrix): Matrix {
    return matrix;
  }

  download(a: Matrix): Promise<Matrix> {
    return Promise.resolve(a);
  }

  load(table: HostTable, region: Region, frame: Frame): Matrix {
    const { rows, columns } = region;
    const storage = this.spare?.length === rows * columns ? this.spare : undefined;
    this.spare = undefined;
    return (this.lastLoaded = { rows, columns, data: readFloat64(table, region, frame, storage) });
  }

  multiply(a: Matrix, b: Matrix, transposes?: Transposes): Promise<Matrix> {
    return this.task.run(multiply(a, b, transposes));
  }

  innerProducts(a: Matrix, b: Matrix, side: Side): Promise<Matrix> {
    return this.multiply(a, b, { transposeA: side === 'columns', transposeB: side === 'rows' });
  }

  async gramParts(a: Matrix, side: Side): Promise<Matrix[]> {
    return [await this.task.run(gram(a, side))];
  }

  joinGram(parts: Matrix[]): Matrix {
    return parts[0];
  }

  async householderRows(a: Matrix): Promise<Matrix> {
    return transpose((await this.task.run(householderQr(transpose(a)))).q);
  }

  add(a: Matrix, b: Matrix): Matrix {
    return broadcast(a, b, 1);
  }

  subtract(a: Matrix, b: Matrix): Matrix {
    return broadcast(a, b, -1);
  }

  times(a: Matrix, b: Matrix): Matrix {
    return broadcast(a, b, 0);
  }

  absolute(a: Matrix): Matrix {
    return { ...a, data: a.data.map(Math.abs) };
  }

  transpose(a: Matrix): Matrix {
    return transpose(a);
  }

  columnSums({ rows, columns, data }: Matrix): Matrix {
    const sums = new Float64Array(columns);
    let at = 0;
    for (; at + 4 * columns <= rows * columns; at += 3 * columns) {
      for (let j = 0; j < columns; j++, at++) {
        sums[j] += data[at] + data[at + columns] + (data[at + 2 * columns] + data[at + 3 * columns]);
      }
    }
    for (; at < rows * columns; at++) sums[at % columns] += data[at];
    return rowVector(sums);
  }

  columnSquares({ rows, columns, data }: Matrix): Matrix {
    const sums = new Float64Array(columns);
    for (let i = 0, at = 0; i < rows; i++)
      for (let j = 0; j < columns; j++, at++) sums[j] += data[at] * data[at];
    return rowVector(sums);
  }

  rowSums(a: Matrix): Matrix {
    return { rows: a.rows, columns: 1, data: vectorOf(a.rows, (i) => sum(rowOf(a, i))) };
  }

  diagonal(a: Matrix): Matrix {
    return rowVector(diagonalOf(a));
  }

  rowRange(a: Matrix, start: number, end: number): Matrix {
    return rowRange(a, start, end);
  }

  join(parts: Matrix[], side: Side): Matrix {
    if (parts.length === 1) return parts[0];
    if (side === 'rows') return stacked(...parts);
    const result = zeros(parts[0].rows, sum(parts.map((part) => part.columns)));
    let column = 0;
    for (const part of parts) {
      for (let i = 0; i < part.rows; i++) rowOf(result, i).set(rowOf(part, i), column);
      column += part.columns;
    }
    return result;
  }

  scope<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  keep(a: Matrix): Matrix {
    return a;
  }

  release(...operands: Matrix[]): void {
    if (!this.lastLoaded || !operands.includes(this.lastLoaded)) return;
    this.spare = this.lastLoaded.data;
    this.lastLoaded = undefined;
  }

  close(): void {}
}

/** a + sign·b, or a·b for a sign of 0. One loop for all three stays monomorphic, which a callback would not. */
function broadcast(a: Matrix, b: Matrix, sign: 1 | -1 | 0): Matrix {
  const { rows, columns, data: left } = a;
  const right = b.data;
  const result = zeros(rows, columns);
  const out = result.data;
  const rowStep = b.rows === 1 ? 0 : b.columns;
  const columnStep = b.columns === 1 ? 0 : 1;
  for (let i = 0, at = 0; i < rows; i++) {
    for (let j = 0, from = i * rowStep; j < columns; j++, at++, from += columnStep) {
      out[at] = sign === 0 ? left[at] * right[from] : left[at] + sign * right[from];
    }
  }
  return result;
}
