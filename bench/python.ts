import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Truth } from '../test/support/promise.js';
import { dataFile } from './data-files.js';
import type { Workload } from './workloads.js';

// Some machines set these two, and they keep OpenBLAS from its fastest kernels.
const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...env } = process.env;

/** The JSON that a script prints. */
export function runPython(...args: string[]) {
  return JSON.parse(
    execFileSync(env.PYTHON ?? 'python3', args, { env, encoding: 'utf8', maxBuffer: 2 ** 29 }),
  );
}

/** Runs a function of peers.py on a workload's data. */
export function python(task: string, workload: Workload) {
  const { rows, columns, k = 0 } = workload;
  return runPython('bench/peers.py', task, dataFile(workload), ...[rows, columns, k].map(String));
}

export function truthOf(workload: Workload): Truth {
  const path = `${dataFile(workload)}.${workload.k ?? 'all'}.json`;
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(python('truth', workload)));
  return JSON.parse(readFileSync(path, 'utf8'));
}
