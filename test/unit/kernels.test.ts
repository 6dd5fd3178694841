// Each WebAssembly kernel against its plain form, from the same heap.
import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { BINARY_FILE, binaryModule } from '../../scripts/kernels.js';
import { type Block, blockOf, flip, subBlock } from '../../src/dense/block.js';
import { BINARIES, RELAXED_BINARIES } from '../../src/dense/kernels/binary.js';
import type { Kernels } from '../../src/dense/kernels/kernels.js';
import { PACKED_LEFT, PACKED_RIGHT, PRODUCT_ROOM } from '../../src/dense/kernels/layout.js';
import { plainKernels } from '../../src/dense/kernels/plain.js';
import { vectorKernels } from '../../src/dense/kernels/vector.js';
import { randomMatrix, seededRandom } from '../../src/dense/random.js';

const SIZE = 2 ** 13;
const vector = vectorKernels(PRODUCT_ROOM + 2 ** 18)!;
const unrelaxed = await withoutRelaxedSimd();
const plainHeap = new Float64Array(vector.heap.length);
const plain = { heap: plainHeap, kernels: plainKernels(plainHeap) };

/** The kernels of an engine that has only the first set of vector instructions. */
async function withoutRelaxedSimd() {
  vi.resetModules();
  const fresh = await import('../../src/dense/kernels/vector.js');
  const validate = vi.spyOn(WebAssembly, 'validate').mockReturnValue(false);
  const kernels = fresh.vectorKernels(vector.heap.length)!;
  validate.mockRestore();
  return kernels;
}

const random = (rows: number, columns: number, seed: number) =>
  randomMatrix(rows, columns, seededRandom(seed));
const upTo = (max: number, min = 1) => fc.integer({ min, max });
const check = (...args: any[]) => fc.assert((fc.property as any)(...args), { seed: 1, numRuns: 200 });

/**
 * Runs the plain form and both builds on the same random entries, from `start` on, and expects them to leave and give the same numbers. So
 * a write next to the right place fails too.
 */
function expectSame(
  call: (kernels: Kernels, heap: Float64Array) => any,
  { start = PRODUCT_ROOM, size = SIZE } = {},
) {
  const before = random(1, size, size).data;
  const [expected, ...builds] = [plain, vector, unrelaxed].map(({ heap, kernels }) => {
    heap.set(before, start);
    const result = call(kernels, heap) ?? [];
    return Float64Array.from([...heap.subarray(start, start + size), ...result]);
  });
  for (const found of builds) {
    expect(found.length).toBe(expected.length);
    const bad = found.findIndex(
      (value, i) => !(Math.abs(value - expected[i]) <= 1e-13) && !Object.is(value, expected[i]),
    );
    expect(bad, `entry ${bad} is ${found[bad]}, not ${expected[bad]}`).toBe(-1);
    expect(found.length > size || found.some((value, i) => value !== before[i]), 'it did something').toBe(
      true,
    );
  }
}

function inHeap(heap: Float64Array, at: number, rows: number, columns: number, rowStep = columns): Block {
  return {
    data: heap,
    offset: PRODUCT_ROOM + at,
    rows,
    columns,
    rowStep,
    columnStep: 1,
    workspace: undefined,
  };
}

describe('pack and multiply', () => {
  const placement = fc.record({ isInside: fc.boolean(), isByRows: fc.boolean(), margin: upTo(3, 0) });

  /** A block within a larger matrix, in the heap or outside it. */
  function operand(
    heap: Float64Array,
    at: number,
    rows: number,
    depth: number,
    { isInside, isByRows, margin },
  ) {
    const [long, short] = isByRows ? [rows, depth] : [depth, rows];
    const whole = isInside
      ? inHeap(heap, at, long, short + margin)
      : blockOf(random(long, short + margin, at));
    const block = subBlock(whole, 0, margin, long, short);
    return isByRows ? block : flip(block);
  }

  test.each(['packed', 'plain'])('agree for a %s left operand', async (form) => {
    await check(
      upTo(21),
      upTo(21),
      upTo(61),
      placement,
      placement,
      upTo(3, 0),
      (rows, columns, depth, left, right, margin) =>
        expectSame((kernels, heap) => {
          const a = operand(heap, 1001, rows, depth, left);
          kernels.pack(PACKED_RIGHT, operand(heap, 4001, columns, depth, right));
          if (form === 'packed') kernels.pack(PACKED_LEFT, a);
          const sums = inHeap(heap, margin, rows, columns, columns + margin);
          kernels.multiply(sums, form === 'packed' ? PACKED_LEFT : a, PACKED_RIGHT, depth, -0.5, false);
        }),
    );
  });

  test('agree on the lower triangle of a symmetric product', async () => {
    await check(upTo(21), upTo(61), placement, (size, depth, place) =>
      expectSame((kernels, heap) => {
        kernels.pack(PACKED_RIGHT, operand(heap, 1001, size, depth, place));
        kernels.multiply(inHeap(heap, 1, size, size), PACKED_RIGHT, PACKED_RIGHT, depth, 1, true);
        for (let i = 0; i < size; i++)
          heap.fill(0, PRODUCT_ROOM + 2 + i * (size + 1), PRODUCT_ROOM + 1 + (i + 1) * size);
      }),
    );
  });
});

describe('the passes over columns', () => {
  const shapes = fc.oneof(fc.tuple(upTo(99), upTo(13)), fc.tuple(upTo(3), upTo(2100, 1020)));

  test('shiftAndScale agrees', async () => {
    await check(shapes, upTo(3), ([rows, columns], terms) => {
      const [shift, factor] = [1, 2].map((bit) => (terms & bit ? random(1, columns, bit).data : undefined));
      expectSame((kernels, heap) => kernels.shiftAndScale(inHeap(heap, 3, rows, columns), shift, factor));
    });
  });

  test('columnSums agrees, and sees nothing of a NaN just past the block', async () => {
    await check(shapes, fc.boolean(), ([rows, columns], squared) =>
      expectSame((kernels, heap) => {
        heap[PRODUCT_ROOM + 3 + rows * columns] = NaN;
        return kernels.columnSums(inHeap(heap, 3, rows, columns), squared);
      }),
    );
  });

  test('columnSums agrees to the bit', async () => {
    await check(shapes, fc.boolean(), ([rows, columns], squared) => {
      const [found, expected] = [vector, plain].map(({ heap, kernels }) => {
        heap.set(random(rows, columns, rows).data, PRODUCT_ROOM);
        return kernels.columnSums(inHeap(heap, 0, rows, columns), squared);
      });
      expect(found.every((value, j) => value === expected[j])).toBe(true);
    });
  });

  test.each([1, 2, 3, 77, 200_001])('narrow rounds %i entries alike', (length) => {
    expectSame(
      (kernels, heap) => {
        heap.set([1e-42, 1e39, -0], PRODUCT_ROOM + 2);
        const target = new Float32Array(length + 4);
        kernels.narrow(target, 3, PRODUCT_ROOM + 1, length);
        return target;
      },
      { size: length + 9 },
    );
  });
});

describe('the kernels on runs', () => {
  test.each(['dots', 'subtractMultiples', 'rotations'] as const)('%s agrees', async (name) => {
    await check(upTo(9), upTo(70), upTo(3, 0), upTo(15, 0), (count, length, gap, skipped) =>
      expectSame((kernels, heap) => {
        // Some of the later rotations are left out.
        for (let k = 1; k < 5; k++) if (skipped & (1 << (k - 1))) heap[PRODUCT_ROOM + 2 + 2 * k] = 0;
        kernels[name](
          PRODUCT_ROOM + 1,
          PRODUCT_ROOM + 20 + gap,
          PRODUCT_ROOM + 101,
          length + gap,
          count,
          length,
        );
      }),
    );
  });
});

test('updateAndMultiply agrees', async () => {
  await check(upTo(15), upTo(15), upTo(15, 0), upTo(9, 0), (a, b, c, margin) => {
    const [start, end, size] = [Math.min(a, b) - 1, Math.max(a, b), Math.max(a, b, c)].map(
      (count) => 4 * count,
    );
    expectSame((kernels) => kernels.updateAndMultiply(size + margin, size, start, end), { start: 0 });
  });
});

test('sweep agrees', async () => {
  await check(upTo(12), upTo(11, 0), (side, skipped) =>
    expectSame((kernels, heap) => {
      const c = skipped % side;
      const pivots = PRODUCT_ROOM + 1 + 4 * c * (c + 3);
      for (let at = pivots; at < pivots + 8; at++) heap[at] += 2;
      kernels.sweep(PRODUCT_ROOM + 1, 0, side, c);
    }),
  );
});

describe('the sparse kernels', () => {
  const at = (offset: number) => PRODUCT_ROOM + offset;

  /** Six rows of up to `longest` entries in ten columns, some of them empty, which lie just before the compared entries. */
  function holdRows(heap: Float64Array, longest: number) {
    const held = { starts: at(-60), indices: at(-50), values: at(0) };
    const starts = new Int32Array(heap.buffer, 8 * held.starts, 7).fill(0);
    for (let i = 0; i < 6; i++) starts[i + 1] = starts[i] + ((5 * i) % (longest + 1));
    new Int32Array(heap.buffer, 8 * held.indices, 60).forEach((_, j, indices) => (indices[j] = (7 * j) % 10));
    return held;
  }

  test('sparseScores agrees', async () => {
    await check(upTo(9), upTo(20), upTo(4, 0), (longest, width, row) =>
      expectSame((kernels, heap) => {
        kernels.sparseScores(at(500), at(100), width, width, holdRows(heap, longest), row, 6);
        // It may write this far past the scores.
        heap.fill(0, at(500 + (6 - row) * width), at(507 + (6 - row) * width));
      }),
    );
  });

  test('sparseScores agrees on a band of wider rows', () => {
    expectSame((kernels, heap) => kernels.sparseScores(at(508), at(108), 16, 32, holdRows(heap, 7), 0, 6));
  });

  test('addSparseImages agrees', async () => {
    await check(upTo(9, 5), upTo(3, 0), (longest, row) =>
      expectSame((kernels, heap) =>
        kernels.addSparseImages(at(500), at(100), holdRows(heap, longest), row, 6),
      ),
    );
  });
});

describe('the bytes', () => {
  test('are what the source compiles to; if not, run npm run build:kernels', async () => {
    expect(readFileSync(BINARY_FILE, 'utf8').replaceAll('\r', '')).toBe(await binaryModule());
  });

  test('stay within the 4 kB that older versions of Chrome compile at once on a page', () => {
    for (const { length } of [...BINARIES, ...RELAXED_BINARIES]) expect(length).toBeLessThanOrEqual(4096);
  });
});
