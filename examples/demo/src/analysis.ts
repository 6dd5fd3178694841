import { type Missing, PCA } from 'tfjs-pca';
import { type Backend, useBackend } from './backends.js';
import type { Table } from './csv/table.js';
import { countOf } from './format.js';
import type { Task } from './jobs.js';

export interface Settings {
  backend: Backend;
  nComponents: number;
  scale: boolean;
  whiten: boolean;
  missing: Missing;
}

export interface Analysis {
  table: Table;
  pca: PCA;
  milliseconds: number;
}

/** The largest k that the table allows. */
export function mostComponents({ rows, featureNames, incompleteRows }: Table, missing: Missing): number {
  const fitted = rows.length - (missing === 'drop' ? incompleteRows : 0);
  if (fitted < 2) {
    throw new Error(
      `Dropping leaves ${countOf(fitted, 'row')}, and PCA needs 2. ` +
        'Fill or estimate the missing cells, or mark the emptiest columns as Ignored.',
    );
  }
  // An estimate needs a direction to spare for the noise.
  return Math.min(fitted, featureNames.length - (missing === 'estimate' ? 1 : 0));
}

export async function analyze(table: Table, settings: Settings, task: Task): Promise<Analysis> {
  const { backend, ...options } = settings;
  await useBackend(backend, task.signal);
  // By default, data this small would be fitted in float64 on the CPU, whichever backend is active. An estimate always is.
  const precision = options.missing === 'estimate' ? 'auto' : 'float32';
  const start = performance.now();
  const pca = await PCA.fit(table.rows, { ...options, ...task, precision, featureNames: table.featureNames });
  if (pca.totalVariance === 0) {
    throw new Error(
      'Every row has the same values, so there are no components. Mark other columns as Measurement.',
    );
  }
  return { table, pca, milliseconds: performance.now() - start };
}
