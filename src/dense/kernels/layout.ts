// How a product is cut, so that what it reads most often stays in cache, and where its pieces lie in the heap.

/** The side of a tile of the result. Each operand is packed once for each tile. */
export const TILE = 384;

/** How many terms of each sum are added at a time. Not a power of two, whose multiples compete for cache lines. */
export const DEPTH = 200;

/** Whatever a kernel takes from outside the heap passes through this many entries at its start. */
export const PASSAGE_SIZE = TILE * DEPTH;

export const PACKED_RIGHT = PASSAGE_SIZE;
export const PACKED_LEFT = PACKED_RIGHT + TILE * DEPTH;
export const SUMS = PACKED_LEFT + TILE * DEPTH;

/** The end of all that. Held matrices lie after it. */
export const PRODUCT_ROOM = SUMS + TILE * TILE;

/** The vectors of a sparse product, or the small matrices, that go through a kernel together. One entry of each fills a cache line. */
export const LANES = 8;
