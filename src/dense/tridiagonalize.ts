import type { Matrix } from './matrix.js';
import { shouldYield } from './pace.js';
import { makeReflector } from './reflectors.js';
import type { Work } from './work.js';

/** `offDiagonal[i]` couples i and i + 1. Both arrays have the matrix's size. */
export interface Tridiagonal {
  readonly diagonal: Float64Array;
  readonly offDiagonal: Float64Array;
}

/**
 * Householder reduction of the symmetric matrix in the upper triangle of `a`, whose lower triangle must be
 * zero. It leaves reflector k in row k of `a`, starting at entry k + 1.
 *
 * A reflector v changes the trailing matrix A by −vwᵀ − wvᵀ, where w = p − (pᵀv / 2)v and p = Av. That update
 * is put off until the next step forms its own p from its reflector u, so each step passes over A once.
 */
export function* tridiagonalize(a: Matrix): Work<Tridiagonal> {
  const { rows: size, data } = a;
  const diagonal = new Float64Array(size);
  const offDiagonal = new Float64Array(size);
  // Entry j of v, w, u and p lies at 4j, 4j + 1, 4j + 2 and 4j + 3. V8 indexes one plain array fastest.
  const state = [0.5];
  for (let i = 0; i < 4 * size; i++) state[i] = 0;

  for (let k = 0; k < size; k++) {
    const at = k * size;
    updateRow(data, size, state, k, size);
    diagonal[k] = data[at + k];
    data[at + k] = 0;
    if (k === size - 1) break;
    offDiagonal[k] = makeReflector(data, at + k + 1, size - k - 1);
    startStep(data, size, state, k);
    let row = k + 1;
    for (; row + 4 < size; row += 4) {
      updateFourRows(data, size, state, row);
      if (shouldYield(8 * (size - row))) yield;
    }
    for (; row < size; row++) updateRow(data, size, state, row, size);
    finishStep(size, state, k);
  }
  return { diagonal, offDiagonal };
}

/** Takes u from row k and clears p. */
function startStep(data: Float64Array, size: number, state: number[], k: number): void {
  for (let j = k + 1; j < size; j++) {
    state[4 * j + 2] = data[k * size + j];
    state[4 * j + 3] = 0;
  }
}

/** Turns u and p into the next step's v and w. */
function finishStep(size: number, state: number[], k: number): void {
  let half = 0;
  for (let j = 4 * k + 4; j < 4 * size; j += 4) half += 0.5 * state[j + 2] * state[j + 3];
  for (let j = 4 * k + 4; j < 4 * size; j += 4) {
    state[j] = state[j + 2];
    state[j + 1] = state[j + 3] - half * state[j + 2];
  }
}

/** Updates a row from its diagonal up to column `end`, and adds those entries' share to p. */
function updateRow(data: Float64Array, size: number, state: number[], row: number, end: number): void {
  const v = state[4 * row];
  const w = state[4 * row + 1];
  const u = state[4 * row + 2];
  let at = row * size + row;
  let p = (data[at++] -= 2 * v * w) * u;
  for (let j = 4 * row + 4; j < 4 * end; j += 4) {
    const entry = (data[at++] -= v * state[j + 1] + w * state[j]);
    p += entry * state[j + 2];
    state[j + 3] += entry * u;
  }
  state[4 * row + 3] += p;
}

/** `updateRow` for four whole rows, which share each read of the vectors. */
function updateFourRows(data: Float64Array, size: number, state: number[], row: number): void {
  for (let i = row; i < row + 4; i++) updateRow(data, size, state, i, row + 4);
  const s = 4 * row;
  const v0 = state[s],
    w0 = state[s + 1],
    u0 = state[s + 2];
  const v1 = state[s + 4],
    w1 = state[s + 5],
    u1 = state[s + 6];
  const v2 = state[s + 8],
    w2 = state[s + 9],
    u2 = state[s + 10];
  const v3 = state[s + 12],
    w3 = state[s + 13],
    u3 = state[s + 14];
  let p0 = 0,
    p1 = 0,
    p2 = 0,
    p3 = 0;
  for (
    let j = s + 16, end = 4 * size, i0 = row * size + row + 4;
    j < end;
    j = (j + 4) | 0, i0 = (i0 + 1) | 0
  ) {
    const i1 = (i0 + size) | 0,
      i2 = (i1 + size) | 0,
      i3 = (i2 + size) | 0;
    const v = state[j],
      w = state[(j + 1) | 0],
      u = state[(j + 2) | 0];
    const a0 = data[i0] - (v0 * w + w0 * v);
    const a1 = data[i1] - (v1 * w + w1 * v);
    const a2 = data[i2] - (v2 * w + w2 * v);
    const a3 = data[i3] - (v3 * w + w3 * v);
    state[(j + 3) | 0] += a0 * u0 + a1 * u1 + (a2 * u2 + a3 * u3);
    data[i0] = a0;
    data[i1] = a1;
    data[i2] = a2;
    data[i3] = a3;
    p0 += a0 * u;
    p1 += a1 * u;
    p2 += a2 * u;
    p3 += a3 * u;
  }
  state[s + 3] += p0;
  state[s + 7] += p1;
  state[s + 11] += p2;
  state[s + 15] += p3;
}
