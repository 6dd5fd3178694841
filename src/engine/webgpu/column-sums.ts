import { runShader, type Shader } from './launch.js';
import type { View } from './view.js';

const THREADS = 64;

/** A thread adds this many terms in order, and then at most this many of those sums. */
const RUN = 32;

/** A column of up to this many terms is not worth a second launch. */
const SHORT_COLUMN = 512;

const shader = (): Shader<'rows' | 'columns' | 'height' | 'isSquared'> => ({
  name: 'ColumnSums',
  threads: THREADS,
  inputs: ['a'],
  parameters: ['rows', 'columns', 'height', 'isSquared'],
  code: `
fn main(thread: i32) {
  let start = thread / uniforms.columns * uniforms.height;
  if (start >= uniforms.rows) { return; }
  let end = min(start + uniforms.height, uniforms.rows);
  let j = thread % uniforms.columns;
  var total = 0.0;
  for (var run = start; run < end; run += ${RUN}) {
    var sum = 0.0;
    for (var i = run; i < min(run + ${RUN}, end); i++) {
      let x = read_a(i, j);
      sum += select(x, x * x, uniforms.isSquared != 0);
    }
    total += sum;
  }
  result[thread] = total;
}`,
});

/** One row. Each launch sums bands of rows, whose height shares the work evenly with the next launch. */
export function columnSums(a: View, isSquared = false): View {
  const { rows, columns } = a;
  const height =
    rows <= SHORT_COLUMN
      ? rows
      : Math.min(RUN * RUN, Math.max(Math.ceil(Math.sqrt(rows)), Math.ceil(rows / SHORT_COLUMN)));
  const bands = Math.ceil(rows / height);
  const sums = runShader(shader(), [bands, columns], {
    inputs: [a],
    parameters: { rows, columns, height, isSquared: +isSquared },
    workgroups: Math.ceil((bands * columns) / THREADS),
  });
  return bands === 1 ? sums : columnSums(sums);
}
