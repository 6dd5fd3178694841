import type { Side } from '../engine.js';
import { type Launch, runShader, type Shader } from './launch.js';
import { broadcast, type View } from './view.js';

const OPERATIONS = {
  copy: 'select(x, y, i >= uniforms.aRows)',
  absolute: 'abs(x)',
  add: 'x + y',
  subtract: 'x - y',
  times: 'x * y',
};

type Operation = keyof typeof OPERATIONS;

const PARAMETERS = ['operation', 'aRows', 'bStart', 'rows', 'columns', 'start', 'rowStep'] as const;

type Parameter = (typeof PARAMETERS)[number];

const THREADS = 128;

const cases = () => Object.values(OPERATIONS).map((value, i) => `case ${i}: { result[at] = ${value}; }`);

const shader = (): Shader<Parameter> => ({
  name: 'Elementwise',
  threads: THREADS,
  inputs: ['a', 'b'],
  parameters: PARAMETERS,
  code: `
fn main(thread: i32) {
  let i = thread / uniforms.columns;
  let j = thread % uniforms.columns;
  if (i >= uniforms.rows) { return; }
  let x = read_a(min(i, uniforms.aRows - 1), j);
  let y = read_b(max(i - uniforms.bStart, 0), j);
  let at = uniforms.start + i * uniforms.rowStep + j;
  switch (uniforms.operation) { ${cases().join(' ')} default: {} }
}`,
});

/** It writes from `start` on, in rows that lie `rowStep` apart. A copy puts b under a. */
function launchOf(
  operation: Operation,
  a: View,
  b: View | undefined,
  start: number,
  rowStep: number,
): Launch<Parameter> {
  const { rows: aRows, columns } = a;
  const bStart = b && operation === 'copy' ? aRows : 0;
  const rows = bStart + (b ?? a).rows;
  return {
    inputs: b ? [a, b] : [a],
    parameters: {
      operation: Object.keys(OPERATIONS).indexOf(operation),
      aRows,
      bStart,
      rows,
      columns,
      start,
      rowStep,
    },
    workgroups: Math.ceil((rows * columns) / THREADS),
  };
}

/** `b` may also be one row, one column or one number. */
export function elementwise(operation: Operation, a: View, b?: View): View {
  const { rows, columns } = a;
  return runShader(
    shader(),
    [rows, columns],
    launchOf(operation, a, b && broadcast(b, rows, columns), 0, columns),
  );
}

/** The parts' rows, or their columns, one after another in a matrix of the given shape. */
export function joined(parts: View[], side: Side, [rows, columns]: [number, number]): View {
  const launches = [];
  for (let i = 0, start = 0; i < parts.length;) {
    const launch = launchOf('copy', parts[i++], side === 'rows' ? parts[i++] : undefined, start, columns);
    start += side === 'rows' ? launch.parameters.rows * columns : launch.parameters.columns;
    launches.push(launch);
  }
  return runShader(shader(), [rows, columns], ...launches);
}
