// The kernels in WebAssembly, which reaches only its own memory.
import { type Block, blockOf, copyBlock, flip } from '../block.js';
import { BINARIES, RELAXED_BINARIES } from './binary.js';
import type { Kernels } from './kernels.js';
import { PASSAGE_SIZE } from './layout.js';

/** What `assembly/` exports. The kernels that take blocks and arrays get them as positions in the heap. */
type Exports = Pick<Kernels, 'dots' | 'subtractMultiples' | 'rotations' | 'updateAndMultiply' | 'sweep'> &
  Record<
    'pack' | 'multiply' | 'shiftAndScale' | 'addColumnSums' | 'narrow' | 'sparseScores' | 'addSparseImages',
    (...values: number[]) => void
  >;

const ENTRIES_PER_PAGE = 2 ** 13;

/** The columns that are taken together, so that a number or two for each stays in the first-level cache. */
const BAND = 1024;

/** `null` once the host has refused to compile it. */
let compiled: WebAssembly.Module[] | null | undefined;

/** Whether this host can run the kernels. The first call compiles them. */
export function hasVectorKernels(): boolean {
  if (compiled === undefined) {
    try {
      // Relaxed SIMD has a fused multiply-add, but not every engine has it.
      const binaries = WebAssembly.validate(new Uint8Array(RELAXED_BINARIES[0]))
        ? RELAXED_BINARIES
        : BINARIES;
      compiled = binaries.map((bytes) => new WebAssembly.Module(new Uint8Array(bytes)));
    } catch {
      // The host has no WebAssembly or no vector instructions, or its policy forbids compiling.
      compiled = null;
    }
  }
  return compiled !== null;
}

/** A heap of at least `size` entries with its kernels, unless the host cannot give one. */
export function vectorKernels(size: number): { heap: Float64Array; kernels: Kernels } | undefined {
  if (!hasVectorKernels()) return undefined;
  try {
    const pages = Math.ceil(size / ENTRIES_PER_PAGE);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    const exports = compiled!.map((part) => new WebAssembly.Instance(part, { env: { memory } }).exports);
    const heap = new Float64Array(memory.buffer);
    return { heap, kernels: adapt(Object.assign({}, ...exports) as Exports, heap) };
  } catch {
    // Each memory reserves gigabytes of addresses, which a host may limit.
    return undefined;
  }
}

function adapt(exports: Exports, heap: Float64Array): Kernels {
  const narrowed = new Float32Array(heap.buffer, 0, 2 * PASSAGE_SIZE);
  // Taken out once, since V8 looks names up slowly in an instance's exports.
  const { pack, multiply, shiftAndScale, addColumnSums, narrow } = exports;
  const { dots, subtractMultiples, rotations, updateAndMultiply, sparseScores, addSparseImages } = exports;
  return {
    dots,
    subtractMultiples,
    rotations,
    updateAndMultiply,
    sweep: exports.sweep,
    sparseScores: (scores, vectors, width, step, { starts, indices, values }, row, end) =>
      sparseScores(scores, vectors, width, step, starts, indices, values, row, end),
    addSparseImages: (images, scores, { starts, indices, values }, row, end) =>
      addSparseImages(images, scores, starts, indices, values, row, end),
    pack(to, source) {
      const { offset, rowStep, columnStep } = inside(heap, source);
      pack(to, offset, rowStep, columnStep, source.rows, source.columns);
    },
    multiply({ offset: c, rowStep: cStep, rows, columns }, a, b, depth, factor, lowerOnly) {
      if (typeof a === 'number')
        return multiply(c, cStep, a, 4 * depth, 1, 4, b, rows, columns, depth, factor, +lowerOnly);
      const { offset, rowStep, columnStep } = inside(heap, a);
      multiply(
        c,
        cStep,
        offset,
        4 * rowStep,
        rowStep,
        columnStep,
        b,
        rows,
        columns,
        depth,
        factor,
        +lowerOnly,
      );
    },
    shiftAndScale({ offset, rows, columns }, shift, factor) {
      for (let j = 0; j < columns; j += BAND) {
        const count = Math.min(BAND, columns - j);
        const place = (at: number, values: Float64Array | undefined, neutral: number) =>
          values
            ? heap.set(count === columns ? values : values.subarray(j, j + count), at)
            : heap.fill(neutral, at, at + count);
        place(0, shift, 0);
        place(count, factor, 1);
        shiftAndScale(offset + j, columns, rows, count, 0, count);
      }
    },
    columnSums({ offset, rows, columns }, squared) {
      const sums = new Float64Array(columns);
      for (let j = 0; j < columns; j += BAND) {
        const count = Math.min(BAND, columns - j);
        heap.fill(0, 0, count + 3);
        addColumnSums(0, offset + j, columns, rows, count, +squared);
        sums.set(heap.subarray(0, count), j);
      }
      return sums;
    },
    narrow(target, at, from, length) {
      for (let done = 0; done < length; done += narrowed.length) {
        const count = Math.min(narrowed.length, length - done);
        narrow(from + done, count);
        target.set(narrowed.subarray(0, count), at + done);
      }
    },
  };
}

/** The block itself if it lies in the heap, and otherwise a copy at the heap's start, in the order of its storage. */
function inside(heap: Float64Array, source: Block): Block {
  if (source.data === heap) return source;
  const { rows, columns } = source;
  const copy =
    source.columnStep === 1
      ? blockOf({ rows, columns, data: heap })
      : flip(blockOf({ rows: columns, columns: rows, data: heap }));
  copyBlock(copy, source);
  return copy;
}
