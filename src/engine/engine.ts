import type { Frame } from '../data/frame.js';
import type { Region, Table, TensorTable } from '../data/table.js';
import { type Matrix, rowRange } from '../dense/matrix.js';
import type { Task } from '../task.js';
import type { Profile } from './profile.js';

/** A matrix that lives where its engine computes. Only that engine can look inside. */
export interface Operand {
  readonly rows: number;
  readonly columns: number;
}

/** Which vectors of a matrix are paired: its columns, as in aᵀb, or its rows, as in abᵀ. */
export type Side = 'rows' | 'columns';

export interface Transposes {
  transposeA?: boolean;
  transposeB?: boolean;
}

/** `count` runs of `length` rows each, which start `step` rows apart. */
export interface Runs {
  readonly first: number;
  readonly step: number;
  readonly count: number;
  readonly length: number;
}

/** One term of a sum: an operand, or its product with `times`, with each row times its weight. */
export interface Term<T extends Operand = Operand> {
  readonly operand: T;
  readonly times?: T;
  readonly weights: Float64Array;
}

/** The matrix operations that solvers are written against. None but `accumulate` changes its arguments. */
export interface Engine {
  readonly profile: Profile;
  readonly task: Task;

  upload(matrix: Matrix): Operand;
  download(a: Operand): Promise<Matrix>;
  /** A region of the user's data, shifted and scaled by the frame. Only `keep` lets it outlive its scope. */
  load(table: Table, region: Region, frame: Frame): Operand;
  /** Runs of a tensor, one under another, on an engine that needs only one op for them. */
  gather?(table: TensorTable, runs: Runs): Operand;

  multiply(a: Operand, b: Operand, transposes?: Transposes): Promise<Operand>;
  /** Inner products of a's vectors with b's. Accurate however long the vectors are. */
  innerProducts(a: Operand, b: Operand, side: Side): Promise<Operand>;
  /** `innerProducts(a, a)` less what symmetry repeats. Parts may be summed before `joinGram` completes them. */
  gramParts(a: Operand, side: Side): Promise<Operand[]>;
  joinGram(parts: Operand[]): Operand;
  /** The sum of two or more terms, of which only the first may be a product. */
  combine(terms: Term[]): Promise<Operand>;
  /** One round of Cholesky QR, on an engine that needs no readback for it. Rows that were far from dependent come out orthonormal. */
  roughlyOrthonormal?(a: Operand): Operand;
  /** Orthonormal rows with the same nested spans, by Householder reflections. */
  householderRows(a: Operand): Promise<Operand>;

  /** In these three, `b` may also be one row, one column or one number. */
  add(a: Operand, b: Operand): Operand;
  subtract(a: Operand, b: Operand): Operand;
  times(a: Operand, b: Operand): Operand;
  /** total + term, of one shape. It frees both, and so may overwrite either. */
  accumulate(total: Operand, term: Operand): Operand;
  absolute(a: Operand): Operand;
  transpose(a: Operand): Operand;

  /** One row. Accurate however long the columns are. */
  columnSums(a: Operand): Operand;
  /** `columnSums` of the squares. */
  columnSquares(a: Operand): Operand;
  /** One column. */
  rowSums(a: Operand): Operand;
  /** One row. */
  diagonal(a: Operand): Operand;
  /** The rows from `start` up to `end`. */
  rowRange(a: Operand, start: number, end: number): Operand;
  /** Puts the parts' rows, or their columns, one after another. */
  join(parts: Operand[], side: Side): Operand;

  /** Frees every operand made during `work`, except those it returns alone, in an array or as fields. */
  scope<T>(work: () => Promise<T>): Promise<T>;
  /** Lets an operand outlive its scope, until the engine is closed. */
  keep(a: Operand): Operand;
  /** Frees operands early. */
  release(...operands: Operand[]): void;
  close(): void;
}

export function uploadRow(engine: Engine, data: Float64Array): Operand {
  return engine.upload({ rows: 1, columns: data.length, data });
}

export function uploadColumn(engine: Engine, data: Float64Array): Operand {
  return engine.upload({ rows: data.length, columns: 1, data });
}

export function timesNumber(engine: Engine, a: Operand, factor: number): Operand {
  return engine.times(a, uploadRow(engine, Float64Array.of(factor)));
}

export function downloadGram(engine: Engine, a: Operand, side: Side): Promise<Matrix> {
  return engine.scope(async () => engine.download(engine.joinGram(await engine.gramParts(a, side))));
}

/** Operands of one width. A GPU gives them all in one readback. */
export async function downloadAll(engine: Engine, parts: Operand[]): Promise<Matrix[]> {
  if (!engine.profile.isGpu) return Promise.all(parts.map((part) => engine.download(part)));
  const whole = await engine.scope(() => engine.download(engine.join(parts, 'rows')));
  let end = 0;
  return parts.map(({ rows }) => rowRange(whole, end, (end += rows)));
}

export function joinedShape(parts: Operand[], side: Side): [number, number] {
  const total = parts.reduce((count, part) => count + part[side], 0);
  return side === 'rows' ? [total, parts[0].columns] : [parts[0].rows, total];
}
