import type { PCA } from 'tfjs-pca';
import { promiseRatios, type Truth } from '../test/support/promise.js';

/** A call that takes longer than this is run once, since warming up would change nothing. */
const LONG_MS = 2500;

/** The median in milliseconds after one warm-up, and the last result. Quick calls are timed in groups. */
export async function timed<T>(
  call: () => T | Promise<T>,
  budget = 1000,
): Promise<{ ms: number; result: T }> {
  let result!: T;
  const run = async (count: number) => {
    const start = performance.now();
    for (let i = 0; i < count; i++) {
      const value = call();
      result = value instanceof Promise ? await value : value;
    }
    return (performance.now() - start) / count;
  };
  const first = await run(1);
  if (first > LONG_MS) return { ms: first, result };
  const times = [await run(1)];
  for (const end = performance.now() + budget; times.length < 3 || performance.now() < end;) {
    times.push(await run(Math.ceil(1 / Math.max(times.at(-1)!, 1e-4))));
  }
  return { ms: times.sort((a, b) => a - b)[times.length >> 1], result };
}

export function varianceError(variances: readonly number[], truth: Truth) {
  const floor = 1e-8 * truth.variances[0];
  const errors = variances.map(
    (value, i) => Math.abs(value - truth.variances[i]) / (truth.variances[i] + floor),
  );
  return Math.max(...errors).toExponential(0);
}

/** A figure counts only if the model keeps the accuracy promise. */
export function checkedError(model: PCA, truth: Truth) {
  const ratios = promiseRatios(model, truth);
  if (!Object.values(ratios).every((ratio) => ratio <= 1)) {
    throw new Error(
      `The accuracy promise is broken: errors over their bounds are ${JSON.stringify(ratios)}.`,
    );
  }
  return varianceError(model.explainedVariance, truth);
}

export const figure = (value: number) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

export const times = (ratio: number) => `${ratio.toFixed(ratio < 10 ? 2 : 0)}×`;

export const geometricMean = (ratios: number[]) =>
  ratios.reduce((product, ratio) => product * ratio ** (1 / ratios.length), 1);

export function printRow(...cells: (string | number)[]) {
  console.log(`| ${cells.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`);
}

/** Starts a Markdown table. */
export function printHeader(title: string, ...columns: string[]) {
  console.log(`\n### ${title}\n`);
  printRow(...columns);
  printRow(...columns.map(() => '---'));
}
