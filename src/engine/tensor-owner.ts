import * as tf from '@tensorflow/tfjs-core';
import type { Table } from '../data/table.js';
import type { Matrix } from '../dense/matrix.js';
import { PCAError } from '../errors.js';
import type { Task } from '../task.js';
import { asBackendFailure, backendChanged, disposeTensor, readTensor, requireTensorRoom } from './device.js';
import type { Operand } from './engine.js';
import type { Profile } from './profile.js';

/** An operand with a tensor of its own. */
export interface Owned extends Operand {
  readonly tensor: tf.Tensor;
}

/** The lifetimes and limits of an engine's tensors. It owns them, since `tf.tidy` cannot span an `await`. */
export abstract class TensorOwner<T extends Owned> {
  private readonly scopes = [new Set<T>()];

  constructor(
    readonly profile: Profile,
    readonly task: Task,
  ) {}

  abstract add(a: T, b: T): T;

  accumulate(total: T, term: T): T {
    const sum = this.add(total, term);
    this.release(total, term);
    return sum;
  }

  async scope<Result>(work: () => Promise<Result>): Promise<Result> {
    const outer = this.scopes[this.scopes.length - 1];
    const inner = new Set<T>();
    this.scopes.push(inner);
    try {
      const result = await work();
      for (const part of partsOf(result) as T[]) if (inner.delete(part)) outer.add(part);
      return result;
    } finally {
      this.scopes.pop();
      for (const { tensor } of inner) disposeTensor(tensor);
    }
  }

  keep(a: T): T {
    for (const scope of this.scopes) scope.delete(a);
    this.scopes[0].add(a);
    return a;
  }

  release(...operands: T[]): void {
    for (const operand of operands) {
      for (const scope of this.scopes) scope.delete(operand);
      disposeTensor(operand.tensor);
    }
  }

  close(): void {
    for (const scope of this.scopes) this.release(...scope);
  }

  protected own(make: () => T): T {
    return this.ownAll(() => [make()])[0];
  }

  /** Gives the operands to the innermost scope, and frees the other tensors that went into making them. */
  protected ownAll(make: () => T[]): T[] {
    if (tf.getBackend() !== this.profile.backend) throw backendChanged();
    try {
      let operands: T[] = [];
      tf.tidy(() => (operands = make()).forEach(({ tensor }) => tf.keep(tensor)));
      for (const operand of operands) this.scopes[this.scopes.length - 1].add(operand);
      return operands;
    } catch (error) {
      throw asBackendFailure(error);
    }
  }

  /** The values of an operand whose tensor holds just its rows, in order. */
  protected async read({ rows, columns, tensor }: T): Promise<Matrix> {
    return { rows, columns, data: new Float64Array(await this.task.wait(readTensor(tensor))) };
  }

  /** A GPU uploads a tensor whole in order to read any part of it. */
  protected requireWhole({ kind, rows, columns }: Table): void {
    if (this.profile.isGpu && kind === 'tensor') requireTensorRoom(rows, columns);
  }

  protected requireRoom(rows: number, columns: number): void {
    const { backend, maxSize } = this.profile;
    if (rows * columns <= maxSize) return;
    throw new PCAError(
      'TOO_LARGE',
      `A ${rows} × ${columns} matrix is more than the ${backend} backend can hold. ` +
        "Ask for fewer components, or use precision: 'float64'.",
    );
  }
}

/** A result itself, and its elements or fields. */
function partsOf(result: unknown): unknown[] {
  const hasParts = typeof result === 'object' && result !== null && !ArrayBuffer.isView(result);
  return hasParts ? [result, ...Object.values(result)] : [];
}
