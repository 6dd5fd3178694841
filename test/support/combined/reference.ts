import { PCA } from 'tfjs-pca';
import { typed } from '../promise.js';
import { caseSignal } from '../tally.js';
import type { Sample } from './inputs.js';

export type Reference = Awaited<ReturnType<typeof referenceFor>>;

/** Components beyond those to be judged, which give the last one its gap and its ties. */
const SPARE = 12;

/**
 * The truth for judging up to `count` components, by default all, from the library's own float64 fit. A unit test
 * holds that to ml-matrix's far slower SVD.
 */
export async function referenceFor({ data, shape, options }: Sample, count = Infinity) {
  const most = Math.min(...shape);
  const fit = (nComponents: number) =>
    PCA.fit(
      { data, shape },
      { ...options, nComponents, precision: 'float64', solver: 'eig', signal: caseSignal() },
    );
  let model = await fit(Math.min(count + SPARE, most));
  if (model.nComponents < most && hasOpenTie(model.explainedVariance, count)) model = await fit(most);
  const { explainedVariance, components, mean, scale, totalVariance } = model;
  return { variances: explainedVariance, components: typed(components), mean, scale, totalVariance };
}

/** Whether the last component to be judged may tie, under any precision's promise, with one that was left out. */
function hasOpenTie(variances: number[], count: number) {
  const last = variances[count - 1];
  return last - variances.at(-1)! <= 2 * (1e-3 * last + 1e-9 * variances[0]);
}
