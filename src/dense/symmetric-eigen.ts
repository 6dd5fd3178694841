import { divideAndConquer } from './divide-and-conquer.js';
import { type Matrix, zeros } from './matrix.js';
import { normalize } from './normalize.js';
import { shouldYield } from './pace.js';
import { applyReflectors } from './reflectors.js';
import type { Eigensystem } from './tridiagonal-qr.js';
import { tridiagonalize } from './tridiagonalize.js';
import { scale } from './runs.js';
import type { Work } from './work.js';

/**
 * All eigenvalues of a symmetric matrix, largest first, and the leading `count` eigenvectors as rows. Only
 * the upper triangle is read.
 */
export function* symmetricEigen(a: Matrix, count = a.rows): Work<Eigensystem> {
  const { values, vectors, reflectors } = yield* reducedEigen(a, count);
  if (count > 0) yield* applyReflectors(vectors, reflectors, a.rows - 2, 1);
  return { values, vectors };
}

/** The same, with the vectors still in the tridiagonal basis. The reflectors, last one first, take them out of it. */
export function* reducedEigen(a: Matrix, count: number): Work<Eigensystem & { reflectors: Matrix }> {
  const size = a.rows;
  const work = zeros(size, size);
  for (let row = 0; row < size; row++) {
    for (let at = row * size + row; at < (row + 1) * size; at++) work.data[at] = a.data[at];
    if (shouldYield(size)) yield;
  }
  const factor = yield* normalize(work);
  const tridiagonal = yield* tridiagonalize(work);
  const { values, vectors } = yield* divideAndConquer(tridiagonal, Math.min(count, size));
  scale(values, 0, size, 1 / factor);
  return { values, vectors, reflectors: work };
}
