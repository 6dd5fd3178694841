// Sums of products over the blocks of the data.
import type { Engine, Operand, Side } from '../engine/engine.js';
import { type Block, type Blocks, weightedSums } from './blocks.js';

/** A block's scores along each vector, laid out as the block is, so that no large matrix is transposed. */
export function scoresOf(engine: Engine, block: Operand, vectors: Operand, side: Side): Promise<Operand> {
  return side === 'columns'
    ? engine.multiply(block, vectors, { transposeB: true })
    : engine.multiply(vectors, block);
}

/** The vectors times the blocks' Gram matrix, without forming it. `withSums` also gives the weighted sums of their scores. */
export async function sumImages(
  engine: Engine,
  blocks: Blocks,
  vectors: Operand,
  withSums = false,
): Promise<Operand[]> {
  const { side } = blocks;
  // On a CPU, a product is several times slower if the large operand is the one to be transposed.
  const isFlipped = side === 'rows' && !engine.profile.isGpu;
  const terms = async ({ values, rootWeights }: Block) => {
    const scores = await scoresOf(engine, values, vectors, side);
    const images = await (isFlipped
      ? engine.innerProducts(values, scores, side)
      : engine.innerProducts(scores, values, side));
    return withSums ? [images, weightedSums(engine, { values: scores, rootWeights })] : [images];
  };
  const [images, ...sums] = await blocks.sum(terms, blocks.lengthInPlace(4 * vectors.rows));
  return [isFlipped ? engine.transpose(images) : images, ...sums];
}

/** The Gram matrix of the blocks, or of their scores along `vectors`. */
export async function sumGram(engine: Engine, blocks: Blocks, vectors?: Operand): Promise<Operand> {
  const { side } = blocks;
  engine.task.begin(vectors ? 'solve' : 'measure', 0.6);
  const parts = await blocks.sum(
    async ({ values }) =>
      engine.gramParts(vectors ? await scoresOf(engine, values, vectors, side) : values, side),
    vectors ? 0 : blocks.lengthForGram(),
  );
  return engine.joinGram(parts);
}
