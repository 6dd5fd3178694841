import type { PCAOptions } from 'tfjs-pca';
import { tableOf } from '../../src/data/reading.js';
import { samplesOf } from '../../src/data/samples.js';
import { fit } from '../../src/fit/fit.js';
import { planFit } from '../../src/fit/plan.js';
import { settingsFor } from '../../src/fit/settings.js';
import { sparseSamples } from '../../src/fit/sparse.js';
import { PCA } from '../../src/models/pca.js';
import { rowsProblem } from '../../src/sources/rows.js';
import { sparseProblem } from '../../src/sources/sparse-rows.js';
import { Task } from '../../src/task.js';

/** A fit whose engines are those that the options call for, but whose attempts on each are the test's own. */
export async function fitWith(x, options: PCAOptions, attemptsOn: (profile) => any[]) {
  const problem = x.indptr
    ? sparseProblem(await sparseSamples(x, options, {}, new Task()))
    : rowsProblem(samplesOf(tableOf(x), options.weights));
  const usual = await planFit(problem, settingsFor(options, problem.shape));
  const plan = usual.map((route) => ({ ...route, attempts: attemptsOn(route.profile) }));
  return new PCA(await fit(problem, options, new Task(options), plan));
}

/** Iterates on the rows and never forms G, as only large data would. */
export function fitOnRows(x, options: PCAOptions) {
  const common = { solver: 'qr', count: options.nComponents, budget: Infinity, applyCost: 1 };
  return fitWith(x, options, ({ isGpu }) => [
    { ...common, operator: 'rows', method: isGpu ? 'filter' : 'krylov' },
    { ...common, operator: 'centered' },
  ]);
}

/** The attempts that sparse data of a few thousand columns gets. */
export function fitByLanczos(x, options: PCAOptions) {
  const common = { solver: 'qr', count: options.nComponents, budget: Infinity, applyCost: 1 };
  return fitWith(x, options, () => [
    { ...common, operator: 'rows', method: 'lanczos' },
    { ...common, operator: 'centered' },
    { solver: 'eig', count: options.nComponents, passes: 3 },
  ]);
}

/** Iterates on G, in a place that the plan would choose only for other sizes. */
export function fitOnGram(x, options: PCAOptions, placement: string, method = 'filter') {
  const common = { solver: 'qr', count: options.nComponents, budget: Infinity, applyCost: 0.1 };
  return fitWith(x, options, ({ precision }) => [
    { ...common, operator: 'gram', placement: precision === 'float32' ? placement : 'engine', method },
    { ...common, operator: 'centered' },
  ]);
}
