import { PCA, type TaskOptions } from 'tfjs-pca';
import { type Backend, useBackend } from './backends.js';
import type { Table } from './csv/read-table.js';

export interface Settings {
  backend: Backend;
  nComponents: number;
  scale: boolean;
  whiten: boolean;
}

export interface Analysis {
  table: Table;
  pca: PCA;
  scores: number[][];
  milliseconds: number;
}

export async function analyze(table: Table, settings: Settings, task: TaskOptions): Promise<Analysis> {
  const { backend, ...options } = settings;
  await useBackend(backend);
  const start = performance.now();
  // By default, data this small would be fitted in float64 on the CPU, whichever backend is active.
  const pca = await PCA.fit(table.rows, { ...options, ...task, precision: 'float32' });
  const milliseconds = performance.now() - start;
  return { table, pca, scores: pca.transform(table.rows), milliseconds };
}
