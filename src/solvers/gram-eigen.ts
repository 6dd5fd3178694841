import { type Matrix, rowRange } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { orthogonalityDefects } from '../dense/orthogonality.js';
import { applyReflectors, groupFactor } from '../dense/reflectors.js';
import { reducedEigen, symmetricEigen } from '../dense/symmetric-eigen.js';
import type { Eigensystem } from '../dense/tridiagonal-qr.js';
import { largestMagnitude } from '../dense/vector.js';
import type { Engine } from '../engine/engine.js';
import { FLOAT64_PROFILE } from '../engine/profile.js';

const GROUP = 64;
const LARGEST_DEFECT = 4e-6;

/**
 * The eigenpairs of a Gram matrix that the engine formed. Half the work of finding many vectors is in taking them
 * out of the tridiagonal basis. That part is matrix products, and in float32 adds no more error than G has already.
 */
export async function gramEigen(engine: Engine, gram: Matrix, count: number): Promise<Eigensystem> {
  const { task } = engine;
  const size = gram.rows;
  if (!isWorthMoving(engine, count, size)) return task.run(symmetricEigen(gram, count));
  const { values, vectors: reduced, reflectors } = await task.run(reducedEigen(gram, count));
  const reflected = await engine.scope(async () => {
    let vectors = engine.upload(reduced);
    for (let end = size - 2; end > 0; end -= GROUP) {
      const start = Math.max(0, end - GROUP);
      const previous = vectors;
      vectors = await engine.scope(async () => {
        const weights = await engine.innerProducts(
          previous,
          engine.upload(rowRange(reflectors, start, end)),
          'rows',
        );
        const factor = engine.upload(await task.run(groupFactor(reflectors, start, end, 1)));
        return engine.subtract(previous, await engine.multiply(weights, factor));
      });
      engine.release(previous);
    }
    return engine.download(vectors);
  });
  if (isOrthonormal(reflected)) return { values, vectors: reflected };
  await task.run(applyReflectors(reduced, reflectors, size - 2, 1));
  return { values, vectors: reduced };
}

/** rotation·vectors, for orthonormal rows that the engine has already worked with, and so rounded. */
export async function rotated(engine: Engine, rotation: Matrix, vectors: Matrix): Promise<Matrix> {
  if (isWorthMoving(engine, vectors.rows, vectors.columns)) {
    const product = await engine.scope(async () =>
      engine.download(await engine.multiply(engine.upload(rotation), engine.upload(vectors))),
    );
    if (isOrthonormal(product)) return product;
  }
  return engine.task.run(multiply(rotation, vectors));
}

function isWorthMoving({ profile }: Engine, count: number, size: number): boolean {
  return profile.flopsPerMs > FLOAT64_PROFILE.flopsPerMs && size >= 4 * GROUP && count >= 2 * GROUP;
}

/** Equal entries round alike, and can add up to more than the promise allows. */
function isOrthonormal(vectors: Matrix): boolean {
  return largestMagnitude(orthogonalityDefects(vectors)) < LARGEST_DEFECT;
}
