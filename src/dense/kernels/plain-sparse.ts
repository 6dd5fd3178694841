import { addMultiple } from '../runs.js';
import type { HeldSparse, Kernels } from './kernels.js';
import { LANES } from './layout.js';

export function plainSparse(heap: Float64Array): Pick<Kernels, 'sparseScores' | 'addSparseImages'> {
  const listsOf = (a: HeldSparse) => [a.starts, a.indices].map((at) => new Int32Array(heap.buffer, 8 * at));
  return {
    sparseScores(scores, vectors, width, step, a, row, end) {
      const [starts, indices] = listsOf(a);
      for (let to = scores; row < end; row++, to += step) {
        heap.fill(0, to, to + width);
        for (let at = starts[row]; at < starts[row + 1]; at++)
          addMultiple(heap, to, heap, vectors + step * indices[at], width, heap[a.values + at]);
      }
    },

    addSparseImages(images, scores, a, row, end) {
      const [starts, indices] = listsOf(a);
      for (let from = scores; row < end; row++, from += LANES) {
        for (let at = starts[row]; at < starts[row + 1]; at++)
          addMultiple(heap, images + LANES * indices[at], heap, from, LANES, heap[a.values + at]);
      }
    },
  };
}
