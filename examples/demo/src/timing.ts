// Times the same fit on every backend.
import { type FlatMatrix, PCA, PCAError } from 'tfjs-pca';
import { type Backend, BACKEND_NAMES, useBackend } from './backends.js';
import type { Task } from './jobs.js';
import { explain } from './messages.js';

export type Timing = { solver: string; milliseconds: number[] } | { failure: string };

const COMPONENTS = 10;
const FITS = 2;

/** One timing for each backend, in the order of `BACKEND_NAMES`. */
export async function* timeBackends(rows: number, columns: number, task: Task): AsyncGenerator<Timing> {
  const x = generateData(rows, columns);
  for (const [index, backend] of BACKEND_NAMES.entries()) {
    try {
      yield await timeFits(x, backend, partOf(task, index, BACKEND_NAMES.length));
    } catch (error) {
      if (task.signal.aborted) throw error;
      yield {
        failure: error instanceof PCAError ? 'It failed at this size. Try a smaller one.' : explain(error),
      };
    }
  }
}

/** The same task, whose progress counts as one of several equal parts. */
function partOf({ signal, onProgress }: Task, index: number, count: number): Task {
  return {
    signal,
    onProgress: ({ phase, fraction }) => onProgress({ phase, fraction: (index + fraction) / count }),
  };
}

async function timeFits(x: FlatMatrix, backend: Backend, task: Task): Promise<Timing> {
  await useBackend(backend, task.signal);
  const milliseconds: number[] = [];
  let solver = '';
  for (let done = 0; done < FITS; done++) {
    const start = performance.now();
    const pca = await PCA.fit(x, {
      nComponents: COMPONENTS,
      precision: 'float32',
      ...partOf(task, done, FITS),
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
