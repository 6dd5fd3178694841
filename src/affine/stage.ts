import type { Matrix } from '../dense/matrix.js';

export type Direction = 'forward' | 'inverse';

/** A matrix that multiplies rows from the right. */
export interface Factor extends Matrix {
  /** Where it is diag(byColumn)·basisᵀ·diag(byAxis): those parts. Its `data` is then made only when it is read. */
  readonly projects?: {
    readonly basis: Matrix;
    readonly byAxis?: Float64Array;
    readonly byColumn?: Float64Array;
  };
}

/**
 * One affine step on a row x. With z = x − shift, it gives z·F₁·F₂… + z∘diagonal + offset. A term that is
 * missing adds nothing, and at least one of the first two is there.
 */
export interface Stage {
  readonly inputs: number;
  readonly outputs: number;
  readonly shift?: Float64Array;
  /** Each is inputs × outputs. Two thin ones stand for a square matrix too large to form. */
  readonly factors: readonly Factor[];
  readonly diagonal?: Float64Array;
  readonly offset?: Float64Array;
  /** Each input's typical distance from the shift, where known. Only float32 needs it, so it is found on demand. */
  readonly spread?: () => Float64Array;
  /** Whether the first factor gives scores of unit spread, which must stay uncorrelated in float32 too. */
  readonly whitens?: boolean;
}

type Terms = Omit<Stage, 'inputs' | 'outputs'>;

export function stageOf(terms: Terms): Stage {
  const { factors, diagonal, shift, offset } = terms;
  const unlessZero = (vector?: Float64Array) => (vector?.some((value) => value !== 0) ? vector : undefined);
  return {
    ...terms,
    inputs: diagonal?.length ?? factors[0].rows,
    outputs: diagonal?.length ?? factors.at(-1)!.columns,
    shift: unlessZero(shift),
    offset: unlessZero(offset),
  };
}

/** The stage as it acts on differences between points. */
export function linearPart(stage: Stage): Stage {
  return { ...stage, shift: undefined, offset: undefined };
}

export function reciprocals(values: Float64Array): Float64Array {
  return values.map((value) => (value === 0 ? 0 : 1 / value));
}

/** Whether the two factors hold more numbers than their product. */
export function isCheaperAsOne({ inputs, outputs, factors }: Stage): boolean {
  return factors.length === 2 && inputs * outputs <= factors[0].data.length + factors[1].data.length;
}
