import { runShader, type Shader } from './launch.js';
import type { View } from './view.js';

/** WebGPU's default limit for a workgroup. Only the threads of one can wait for each other, so one does all the work. */
const THREADS = 256;

/** A row that keeps less of its square than this has only rounding left, and is not used on later rows. */
const SMALLEST_PIVOT = 1e-6;

/**
 * Gaussian elimination of the matrix scaled to a unit diagonal. The upper triangle holds what is left to eliminate, and the
 * lower one gathers the row operations, which are the inverse factor.
 */
const shader = (): Shader<'size'> => ({
  name: 'InverseCholesky',
  threads: THREADS,
  inputs: ['gram'],
  parameters: ['size'],
  code: `
fn unit(i: i32) -> f32 {
  let square = read_gram(i, i);
  return select(0.0, inverseSqrt(square), square > 1e-30);
}

fn main(thread: i32) {
  let size = uniforms.size;
  let end = select(0, size * size, thread < ${THREADS});
  for (var at = thread; at < end; at += ${THREADS}) {
    let i = at / size;
    let j = at % size;
    result[at] = select(0.0, read_gram(i, j) * unit(i) * unit(j), j >= i);
  }
  for (var p = 0; p < size; p++) {
    storageBarrier();
    for (var at = (p + 1) * size + thread; at < end; at += ${THREADS}) {
      let i = at / size;
      let j = at % size;
      let pivot = result[p * size + p];
      if (pivot > ${SMALLEST_PIVOT} && (j <= p || j >= i)) {
        result[at] -= result[p * size + i] / pivot * select(result[p * size + j], 1.0, j == p);
      }
    }
  }
  storageBarrier();
  for (var i = thread; i * size < end; i += ${THREADS}) {
    let gain = inverseSqrt(max(result[i * size + i], ${SMALLEST_PIVOT}));
    for (var j = 0; j < size; j++) {
      result[i * size + j] = select(f32(j == i), result[i * size + j], j < i) * gain * unit(j);
    }
  }
}`,
});

/** L⁻¹, where L·Lᵀ is the Gram matrix of some rows. It is lower triangular whatever the rows, and so keeps their nested spans. */
export function inverseCholesky(gram: View): View {
  const size = gram.rows;
  return runShader(shader(), [size, size], { inputs: [gram], parameters: { size }, workgroups: 1 });
}
