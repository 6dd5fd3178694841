import { divideAndWeigh } from '../dense/divide-and-conquer.js';
import { type Matrix, rowRange } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { isOrthonormal } from '../dense/orthogonality.js';
import { groupFactor } from '../dense/reflectors.js';
import { reduce, symmetricEigen } from '../dense/symmetric-eigen.js';
import type { Eigensystem } from '../dense/tridiagonal-qr.js';
import type { Engine } from '../engine/engine.js';
import { FLOAT64_PROFILE } from '../engine/profile.js';

const GROUP = 64;

/** Equal entries round alike, and can add up to more than the promise allows. */
const LARGEST_DEFECT = 4e-6;

/**
 * The eigenpairs of a Gram matrix that the engine formed. Most of the work of finding many vectors is in the last
 * merge, and in taking them out of the tridiagonal basis. Those are matrix products, and in float32 add no more error
 * than G has already.
 */
export async function gramEigen(engine: Engine, gram: Matrix, count: number): Promise<Eigensystem> {
  const { task } = engine;
  const size = gram.rows;
  if (!isWorthMoving(engine, count, size)) return task.run(symmetricEigen(gram, count));
  const { tridiagonal, reflectors, factor: gain } = await task.run(reduce(gram));
  const { values, weights, basis } = await task.run(divideAndWeigh(tridiagonal, count));
  const reflected = await engine.scope(async () => {
    let vectors = await engine.scope(() => engine.multiply(engine.upload(weights), engine.upload(basis)));
    for (let end = size - 2; end > 0; end -= GROUP) {
      const start = Math.max(0, end - GROUP);
      const previous = vectors;
      vectors = await engine.scope(async () => {
        const overlaps = await engine.innerProducts(
          previous,
          engine.upload(rowRange(reflectors, start, end)),
          'rows',
        );
        const factor = engine.upload(await task.run(groupFactor(reflectors, start, end, 1)));
        return engine.subtract(previous, await engine.multiply(overlaps, factor));
      });
      engine.release(previous);
    }
    return engine.download(vectors);
  });
  if (!isOrthonormal(reflected, LARGEST_DEFECT)) return task.run(symmetricEigen(gram, count));
  return { values: values.map((value) => value / gain), vectors: reflected };
}

/** rotation·vectors, for orthonormal rows that the engine has already worked with, and so rounded. */
export async function rotated(engine: Engine, rotation: Matrix, vectors: Matrix): Promise<Matrix> {
  if (isWorthMoving(engine, vectors.rows, vectors.columns)) {
    const product = await engine.scope(async () =>
      engine.download(await engine.multiply(engine.upload(rotation), engine.upload(vectors))),
    );
    if (isOrthonormal(product, LARGEST_DEFECT)) return product;
  }
  return engine.task.run(multiply(rotation, vectors));
}

function isWorthMoving({ profile }: Engine, count: number, size: number): boolean {
  return profile.flopsPerMs > FLOAT64_PROFILE.flopsPerMs && size >= 4 * GROUP && count >= 2 * GROUP;
}
