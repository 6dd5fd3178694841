import { LARGEST_DEFECT } from '../accuracy/promise.js';
import { blockOf } from '../dense/block.js';
import { divideAndWeigh } from '../dense/divide-and-conquer.js';
import { type Matrix, rowRange } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { isOrthonormal } from '../dense/orthogonality.js';
import { groupTriangle } from '../dense/reflectors.js';
import { reduce, symmetricEigen } from '../dense/symmetric-eigen.js';
import type { Eigensystem } from '../dense/tridiagonal-qr.js';
import type { Engine } from '../engine/engine.js';
import { hostProfile } from '../engine/profile.js';

/** The reflectors that are applied together. */
const GROUP = 128;

/** A backend must multiply this many times as fast as the host to make up for the moving. */
const LEAST_SPEED_UP = 3;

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
        const group = rowRange(reflectors, start, end);
        const onEngine = engine.upload(group);
        const overlaps = await engine.innerProducts(previous, onEngine, 'rows');
        const triangle = engine.upload(await task.run(groupTriangle(blockOf(group, 0, start + 1))));
        return engine.subtract(
          previous,
          await engine.multiply(await engine.multiply(overlaps, triangle), onEngine),
        );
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
  return (
    profile.flopsPerMs > LEAST_SPEED_UP * hostProfile().flopsPerMs && size >= 2 * GROUP && count >= GROUP
  );
}
