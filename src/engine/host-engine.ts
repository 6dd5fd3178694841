import { type Frame, readFloat64 } from '../data/frame.js';
import type { HostTable, Region } from '../data/table.js';
import { HeldMatrix } from '../dense/block.js';
import { addMatrix, columnSquares, columnSums } from '../dense/columns.js';
import { borrowForBlocks, returnWorkspace, type Workspace } from '../dense/kernels/workspace.js';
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
import { addLowerGram, mirrorLower, multiply } from '../dense/multiply.js';
import { addMultiple } from '../dense/runs.js';
import { finish } from '../dense/work.js';
import { sum, vectorOf } from '../dense/vector.js';
import type { Task } from '../task.js';
import type { Engine, Side, Term, Transposes } from './engine.js';
import { hostProfile } from './profile.js';

/**
 * Fits that run at the same time need a workspace each, which takes longer to make than a small fit. So below this many
 * numbers, only one of them holds its blocks. The others get the same bits from ordinary arrays.
 */
const LARGE_BLOCK_SIZE = 2 ** 17;

let enginesWithWorkspace = 0;

/**
 * Float64 arithmetic on the host. It reads host tables only. The blocks that it loads are held in a workspace until their
 * scope ends; all other lifetimes are left to the collector.
 */
export class HostEngine implements Engine {
  readonly profile = hostProfile();
  private workspace?: Workspace;
  /** Fresh memory costs more than filling it, so the storage of a term that has been accumulated serves the next. */
  private spare?: Float64Array;

  constructor(readonly task: Task) {}

  upload(matrix: Matrix): Matrix {
    return matrix;
  }

  download(a: Matrix): Promise<Matrix> {
    return Promise.resolve(this.keep(a));
  }

  load(table: HostTable, region: Region, frame: Frame): Matrix {
    const { rows, columns } = region;
    if (!this.workspace && (enginesWithWorkspace === 0 || rows * columns >= LARGE_BLOCK_SIZE)) {
      this.workspace = borrowForBlocks(rows * columns);
      if (this.workspace) enginesWithWorkspace++;
    }
    return readFloat64(table, region, frame, this.workspace?.hold(rows, columns));
  }

  multiply(a: Matrix, b: Matrix, transposes?: Transposes): Promise<Matrix> {
    return this.task.run(multiply(a, b, transposes));
  }

  innerProducts(a: Matrix, b: Matrix, side: Side): Promise<Matrix> {
    return this.multiply(a, b, { transposeA: side === 'columns', transposeB: side === 'rows' });
  }

  /** The one part is the lower triangle. */
  async gramParts(a: Matrix, side: Side): Promise<Matrix[]> {
    const size = a[side];
    const data = this.spare?.length === size * size ? this.spare.fill(0) : new Float64Array(size * size);
    this.spare = undefined;
    const lower = { rows: size, columns: size, data };
    await this.task.run(addLowerGram(lower, a, side));
    return [lower];
  }

  joinGram([lower]: Matrix[]): Matrix {
    finish(mirrorLower(lower));
    return lower;
  }

  async combine(terms: Term<Matrix>[]): Promise<Matrix> {
    const [{ operand, times }] = terms;
    const first = times ? await this.multiply(operand, times) : operand;
    const { rows, columns } = first;
    const result = zeros(rows, columns);
    for (let i = 0, at = 0; i < rows; i++, at += columns) {
      terms.forEach(({ operand, weights }, t) =>
        addMultiple(result.data, at, (t === 0 ? first : operand).data, at, columns, weights[i]),
      );
    }
    return result;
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

  accumulate(total: Matrix, term: Matrix): Matrix {
    addMatrix(total, term);
    this.spare = term.data;
    return total;
  }

  absolute(a: Matrix): Matrix {
    return { ...a, data: a.data.map(Math.abs) };
  }

  transpose(a: Matrix): Matrix {
    return transpose(a);
  }

  columnSums(a: Matrix): Matrix {
    return rowVector(columnSums(a));
  }

  columnSquares(a: Matrix): Matrix {
    return rowVector(columnSquares(a));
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
    const used = this.workspace?.used ?? 0;
    const pending = work();
    return pending.then((result) => {
      if (this.workspace) this.workspace.used = used;
      return result;
    });
  }

  keep(a: Matrix): Matrix {
    return a instanceof HeldMatrix ? { rows: a.rows, columns: a.columns, data: a.data.slice() } : a;
  }

  release(): void {}

  close(): void {
    if (this.workspace) enginesWithWorkspace--;
    returnWorkspace(this.workspace);
    this.workspace = undefined;
  }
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
