// Times the same fit on every backend.
import { type FlatMatrix, PCA, type TaskOptions } from 'tfjs-pca';
import { type Backend, BACKEND_NAMES, BACKENDS, useBackend } from './backends.js';

export type Timing = { title: string } & ({ solver: string; milliseconds: number[] } | { failure: string });

const COMPONENTS = 10;
const FITS = 2;

export async function* timeBackends(
  rows: number,
  columns: number,
  task: TaskOptions,
): AsyncGenerator<Timing> {
  const x = generateData(rows, columns);
  for (const [index, backend] of BACKEND_NAMES.entries()) {
    const { title } = BACKENDS[backend];
    const onProgress: TaskOptions['onProgress'] = ({ phase, fraction }) =>
      task.onProgress?.({ phase, fraction: (index + fraction) / BACKEND_NAMES.length });
    try {
      yield { title, ...(await timeFits(x, backend, { ...task, onProgress })) };
    } catch (error) {
      if (task.signal?.aborted) throw error;
      yield { title, failure: (error as Error).message };
    }
  }
}

async function timeFits(x: FlatMatrix, backend: Backend, { signal, onProgress }: TaskOptions) {
  await useBackend(backend);
  const milliseconds: number[] = [];
  let solver = '';
  for (let done = 0; done < FITS; done++) {
    const start = performance.now();
    const pca = await PCA.fit(x, {
      nComponents: COMPONENTS,
      precision: 'float32',
      signal,
      onProgress: ({ phase, fraction }) => onProgress?.({ phase, fraction: (done + fraction) / FITS }),
    });
    milliseconds.push(performance.now() - start);
    solver = pca.info.solver;
  }
  return { solver, milliseconds };
}

/** Each row is a random walk, so columns are correlated and variances fall off as in measured signals. */
function generateData(rows: number, columns: number): FlatMatrix {
  const data = new Float32Array(rows * columns);
  for (let index = 0; index < data.length; index++) {
    data[index] = (index % columns === 0 ? 0 : data[index - 1]) + Math.random() - 0.5;
  }
  return { data, shape: [rows, columns] };
}
