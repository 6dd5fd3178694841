// Kernels and their parameters over the combined sweep's matrices. A seed names a case for good.
import * as tf from '@tensorflow/tfjs-core';
import { KernelPCA, type KernelPCAOptions, PCAError, type Precision } from 'tfjs-pca';
import { drawMatrix } from '../combined/cases.js';
import type { Mode } from '../combined/modes.js';
import { randomFor } from '../combined/random.js';
import { kernelRatios, SCORE_ERROR, scoreRatio } from './judge.js';
import { centeredKernel, eigenvaluesOf } from './truth.js';

export interface KernelSweep {
  readonly precision: Precision;
  /** Each is rows × columns. */
  readonly shapes: readonly [number, number][];
  /** Whether the new rows are also transformed as a tensor. */
  readonly withTensors?: boolean;
  readonly counts?: readonly number[];
}

/** The rows that are held out of each fit, and transformed. */
const NEW_ROWS = 6;

function drawCase({ precision, shapes, counts = [1, 2, 2, 3, 5, 10, 20, 0] }: KernelSweep, seed: number) {
  const { below, chance, next, pick } = randomFor(seed, 2);
  const [n, d] = pick(shapes);
  // The matrix comes tall or wide, and a wide one is transposed.
  const drawn = drawMatrix({ shapes: [{ sides: [d, n + NEW_ROWS] }] } as unknown as Mode, seed);
  const at = (i: number, j: number) => drawn.data[drawn.shape[1] === d ? i * d + j : j * (n + NEW_ROWS) + i];
  const all = Array.from({ length: n + NEW_ROWS }, (_, i) => Array.from({ length: d }, (_, j) => at(i, j)));
  const rows = all.slice(0, n);
  const repeats = chance(0.2) ? 1 + below(n / 2) : 0;
  for (let i = 0; i < repeats; i++) rows[below(n)] = rows[below(n)];
  const others = [...all.slice(n + 2), rows[below(n)], rows[below(n)]].map((row) => row.map(Math.fround));

  const distances = rows.map((row, i) =>
    row.reduce((sum, value, j) => sum + (value - rows[(i + 1) % n][j]) ** 2, 0),
  );
  const typical = distances.sort((a, b) => a - b)[Math.floor(0.6 * n)] || 1;
  // Double-double has too few digits to judge a polynomial of data with a larger offset.
  const isJudged = rows.every((row) => row.every((value) => value ** 2 < 1e19 * typical));
  const power = isJudged ? 'poly' : 'rbf';
  const kernel = pick(['rbf', 'rbf', 'rbf', power, power, 'cosine', 'linear'] as const);
  const gamma = chance(0.15) ? undefined : 10 ** (chance(0.6) ? 2 * next() - 1 : 13 * next() - 10) / typical;
  const nComponents = pick(counts) || undefined;
  const solver = chance(0.6)
    ? 'auto'
    : pick(['eig', nComponents ? 'qr' : 'eig', nComponents ? 'qr' : 'eig'] as const);
  const options: KernelPCAOptions = { kernel, gamma, nComponents, solver, precision, seed: below(1000) };
  if (kernel === 'poly')
    Object.assign(options, { degree: pick([1, 2, 3, 3, 5]), coef0: pick([0, 1, 1, 1e4]) });
  return {
    rows,
    others,
    options,
    description: `seed ${seed}: ${drawn.description}; ${repeats} repeated; ${JSON.stringify(options)}`,
  };
}

async function judgeCase(sweep: KernelSweep, seed: number) {
  const { rows, others, options, description } = drawCase(sweep, seed);
  let model: KernelPCA;
  try {
    model = await KernelPCA.fit(rows, options);
  } catch (error) {
    const mayRefuse =
      sweep.precision === 'float32' &&
      error instanceof PCAError &&
      /PRECISION_LOSS|NOT_CONVERGED/.test(error.code);
    return { description: `${description}; ${error}`, ratios: mayRefuse ? {} : { failure: Infinity } };
  }
  const truth = centeredKernel(rows, options, others);
  const found = eigenvaluesOf(truth.matrix);
  // Rows of one direction differ in the truth only by how each was rounded.
  const isOneDirection = options.kernel === 'cosine' && found[0] < rows.length * Number.EPSILON ** 2;
  const values = isOneDirection ? found.fill(0) : found;
  const fitError = SCORE_ERROR[model.info.precision];
  const judged = (scores: number[][], share: number) => scoreRatio(model, scores, truth, share);

  // Directions are rounded before they are centred, so the cosine kernel's scores err by a share of 1.
  const slack = options.kernel === 'cosine' ? Math.max(1, Math.sqrt(rows.length / values[0])) : 1;
  // For the same reason, directions within 1e-6 of one another have too few digits for the bound of float64.
  const precision = sweep.precision === 'float64' && slack > 1e6 ? 'auto' : sweep.precision;
  const ratios: Record<string, number> = kernelRatios(model, truth.matrix, values, precision);
  ratios.scores = judged(model.transform(others), slack * fitError);
  if (!options.nComponents)
    ratios.dropped =
      Math.max(0, values[model.nComponents] ?? 0) /
        (values[0] * (sweep.precision === 'float32' ? 1e-9 : 1.02e-12)) || 0;
  if (sweep.withTensors) {
    let scores: tf.Tensor2D | undefined;
    try {
      scores = tf.tidy(() => model.transform(tf.tensor2d(others)));
      ratios.tensorScores = judged(await scores.array(), slack * (fitError + SCORE_ERROR.tensor));
    } catch (error) {
      if (!(error instanceof PCAError && error.code === 'OUT_OF_RANGE')) throw error;
    } finally {
      scores?.dispose();
      model.dispose();
    }
  }
  return {
    description: `${description}; ${JSON.stringify(model.info)}`,
    ratios,
    precision: model.info.precision,
  };
}

export async function sweepKernels(sweep: KernelSweep, firstSeed: number, count: number) {
  const result = {
    breaches: [] as string[],
    worst: {} as Record<string, number>,
    float32: 0,
    float64: 0,
    refused: 0,
  };
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const { description, ratios, precision = 'refused' } = await judgeCase(sweep, seed);
    result[precision]++;
    for (const [name, ratio] of Object.entries(ratios)) {
      result.worst[name] = Math.max(result.worst[name] ?? 0, ratio);
      if (!(ratio <= 1)) result.breaches.push(`${name} ${ratio.toPrecision(3)}, ${description}`);
    }
  }
  return result;
}
