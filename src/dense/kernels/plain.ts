// The kernels for hosts that cannot run WebAssembly. Several rows share each read of the other operand, and the `| 0` on
// an index spares V8 an overflow check.
import { addMultiple, dot, rotate } from '../runs.js';
import type { Kernels } from './kernels.js';
import { LANES } from './layout.js';
import { PLAIN_COLUMNS } from './plain-columns.js';
import { plainProduct } from './plain-product.js';
import { plainSparse } from './plain-sparse.js';

export const plainKernels = (heap: Float64Array): Kernels => ({
  ...plainProduct(),
  ...PLAIN_COLUMNS,
  ...plainSparse(heap),

  narrow(target, at, from, length) {
    target.set(heap.subarray(from, from + length), at);
  },

  dots(to, pivot, first, step, count, length) {
    let k = 0;
    for (; k + 4 <= count; k += 4) {
      let sum0 = 0,
        sum1 = 0,
        sum2 = 0,
        sum3 = 0;
      for (let i = pivot, j = first + k * step, end = pivot + length; i < end; i++, j = (j + 1) | 0) {
        const entry = heap[i];
        sum0 += entry * heap[j];
        sum1 += entry * heap[(j + step) | 0];
        sum2 += entry * heap[(j + 2 * step) | 0];
        sum3 += entry * heap[(j + 3 * step) | 0];
      }
      heap[to + k] = sum0;
      heap[to + k + 1] = sum1;
      heap[to + k + 2] = sum2;
      heap[to + k + 3] = sum3;
    }
    for (; k < count; k++) heap[to + k] = dot(heap, pivot, heap, first + k * step, length);
  },

  subtractMultiples(factors, pivot, first, step, count, length) {
    let k = 0;
    for (; k + 4 <= count; k += 4) {
      const f0 = heap[factors + k],
        f1 = heap[factors + k + 1],
        f2 = heap[factors + k + 2],
        f3 = heap[factors + k + 3];
      for (let i = pivot, j = first + k * step, end = pivot + length; i < end; i++, j = (j + 1) | 0) {
        const entry = heap[i];
        heap[j] -= entry * f0;
        heap[(j + step) | 0] -= entry * f1;
        heap[(j + 2 * step) | 0] -= entry * f2;
        heap[(j + 3 * step) | 0] -= entry * f3;
      }
    }
    for (; k < count; k++) addMultiple(heap, first + k * step, heap, pivot, length, -heap[factors + k]);
  },

  rotations(angles, pivot, first, step, count, length) {
    for (let k = 0; k < count; k++) {
      const at = angles + 2 * k;
      const cosine = heap[at],
        sine = heap[at + 1];
      if (sine === 0) continue;
      if (k + 1 === count || heap[at + 3] === 0) {
        rotate(heap, pivot, first + k * step, length, cosine, sine);
        continue;
      }
      const nextCosine = heap[at + 2],
        nextSine = heap[at + 3];
      for (let i = pivot, j = first + k++ * step, end = pivot + length; i < end; i++, j = (j + 1) | 0) {
        const entry = heap[i],
          y = heap[j],
          next = heap[(j + step) | 0];
        const turned = cosine * entry + sine * y;
        heap[j] = cosine * y - sine * entry;
        heap[(j + step) | 0] = nextCosine * next - nextSine * turned;
        heap[i] = nextCosine * turned + nextSine * next;
      }
    }
  },

  sweep(triangles, scratch, side, c) {
    for (let lane = 0; lane < LANES; lane++) {
      const place = (i: number, j: number) => triangles + lane + LANES * (((i * (i + 1)) >> 1) + j);
      const factor = -1 / heap[place(c, c)];
      heap[place(c, c)] = -1;
      for (let i = 0; i < side; i++) {
        const at = i < c ? place(c, i) : place(i, c);
        heap[scratch + i] = heap[at];
        heap[at] = 0;
      }
      for (let i = 0, at = triangles + lane; i < side; i++) {
        const left = heap[scratch + i] * factor;
        for (let j = 0; j <= i; j++, at += LANES) heap[at] += left * heap[scratch + j];
      }
    }
  },

  updateAndMultiply(step, size, start, end) {
    const w = step,
      u = 2 * step,
      p = 3 * step;
    for (let row = start; row < end; row += 4) {
      // The 4 × 4 block on the diagonal.
      for (let i = row; i < row + 4; i++) {
        for (let j = i; j < row + 4; j++) {
          const entry = (heap[(4 + i) * step + j] -= heap[i] * heap[w + j] + heap[w + i] * heap[j]);
          heap[p + i] += entry * heap[u + j];
          if (j > i) heap[p + j] += entry * heap[u + i];
        }
      }
      const v0 = heap[row],
        v1 = heap[row + 1],
        v2 = heap[row + 2],
        v3 = heap[row + 3];
      const w0 = heap[w + row],
        w1 = heap[w + row + 1],
        w2 = heap[w + row + 2],
        w3 = heap[w + row + 3];
      const u0 = heap[u + row],
        u1 = heap[u + row + 1],
        u2 = heap[u + row + 2],
        u3 = heap[u + row + 3];
      let sum0 = 0,
        sum1 = 0,
        sum2 = 0,
        sum3 = 0;
      for (let j = row + 4, at = (4 + row) * step + j; j < size; j++, at = (at + 1) | 0) {
        const vj = heap[j],
          wj = heap[(w + j) | 0],
          uj = heap[(u + j) | 0];
        const a0 = (heap[at] -= v0 * wj + w0 * vj);
        const a1 = (heap[(at + step) | 0] -= v1 * wj + w1 * vj);
        const a2 = (heap[(at + 2 * step) | 0] -= v2 * wj + w2 * vj);
        const a3 = (heap[(at + 3 * step) | 0] -= v3 * wj + w3 * vj);
        heap[(p + j) | 0] += a0 * u0 + a1 * u1 + (a2 * u2 + a3 * u3);
        sum0 += a0 * uj;
        sum1 += a1 * uj;
        sum2 += a2 * uj;
        sum3 += a3 * uj;
      }
      heap[p + row] += sum0;
      heap[p + row + 1] += sum1;
      heap[p + row + 2] += sum2;
      heap[p + row + 3] += sum3;
    }
  },
});
