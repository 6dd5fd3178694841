// Missing cells of tensors. Like on-tensors.ts, this is differentiable, reads nothing back, and belongs inside tf.tidy.
import * as tf from '@tensorflow/tfjs-core';
import { type Matrix, rowRange, scaled, transpose, zeros } from '../dense/matrix.js';
import { addMultiple } from '../dense/runs.js';
import { MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import type { Filling } from '../missing/filler.js';
import { BackendCache } from './backend-cache.js';
import { applyStageTensors, mapLastAxis, stageTensors, type StageTensors, tensorsIn } from './on-tensors.js';
import { reciprocals, stageOf } from './stage.js';

/** The most numbers in a tensor that is made for a block of rows. */
const BLOCK_SIZE = 2 ** 22;

/** Counted from the code: about how many tensors of that size a block has at a time. */
const COPIES = 24;

/**
 * Float32 cannot factor an M that is nearly singular, so its noise is raised to this share of its largest diagonal entry.
 * So that a small component is not swamped, no entry gains more than the second share of itself.
 */
const LEAST_RIDGE = { ofLargest: 1e-5, ofOwn: 1e-3 };

/** A first solution, and refinements that remove the raised noise and the rounding of M. */
const SOLUTIONS = 4;

/** Below this, a noise would leave float32's range. */
const LEAST_NOISE = 1e-30;

/** For what depends only on which cells are missing. The tape does not see its ops, some of which have no gradient. */
function ofPattern(x: tf.Tensor, compute: () => tf.Tensor): tf.Tensor {
  if (!tf.engine().isTapeOn()) return compute();
  return tf.customGrad(() => ({ value: compute(), gradFunc: () => tf.zeros(x.shape) }))(x);
}

/** True but for NaN, which fails every comparison. WebGL's own test for it is unreliable. */
function isObserved(x: tf.Tensor): tf.Tensor {
  return tf.logicalOr(tf.greater(x, 0), tf.less(x, 1));
}

/** y, with NaN throughout each sample whose row of x lacks a cell. */
export function blankIncomplete(x: tf.Tensor, y: tf.Tensor): tf.Tensor {
  if (y.size === 0) return y;
  const rows = x.size / x.shape[x.rank - 1];
  const isComplete = ofPattern(x, () => tf.all(isObserved(tf.reshape(x, [rows, -1])), 1, true));
  return tf.reshape(tf.where(isComplete, tf.reshape(y, [rows, -1]), tf.fill([1, 1], NaN)), y.shape);
}

export class TensorFiller {
  private readonly cache: BackendCache<StageTensors[]>;

  constructor(private readonly filling: Filling) {
    this.cache = new BackendCache(
      () => stagesOf(filling).map(stageTensors),
      (stages) => stages.flatMap(tensorsIn),
    );
  }

  /** x, whose last axis is the columns, with its NaN filled. */
  fill(x: tf.Tensor): tf.Tensor {
    const { mean, latent } = this.filling;
    const stages = this.cache.get();
    const width = Math.max(mean.length, latent ? 2 * latent.weights.columns ** 2 : 0);
    const fillRows = (rows: tf.Tensor2D) => {
      const observed = ofPattern(rows, () => isObserved(rows));
      const means = latent ? conditionalMeans(rows, observed, stages, latent.noise) : stages[0].diagonal!;
      return tf.where<tf.Tensor2D>(observed, rows, means);
    };
    return mapLastAxis(x, mean.length, fillRows, COPIES * width, Math.ceil(BLOCK_SIZE / width));
  }

  dispose(): void {
    this.cache.dispose();
  }
}

function stagesOf({ mean, latent }: Filling) {
  if (!latent) return [stageOf({ factors: [], diagonal: mean })];
  const { weights, units } = latent;
  const axes = rowRange(transpose(weights), 0, weights.columns - 1);
  const columns = transpose(axes);
  return [
    stageOf({ shift: mean, factors: [], diagonal: reciprocals(units) }),
    stageOf({ factors: [outerProducts(columns)] }),
    stageOf({ factors: [columns] }),
    stageOf({ factors: [axes] }),
    stageOf({ factors: [scaled(axes, undefined, units)], offset: mean }),
  ];
}

/** Each row's product with itself, as one row. */
function outerProducts({ rows, columns: k, data }: Matrix): Matrix {
  requireAtMost(
    rows * k * k,
    MAX_MODEL_SIZE,
    'The size of the sums for missing values',
    'Keep fewer components.',
  );
  const products = zeros(rows, k * k);
  for (let at = 0; at < data.length; at++)
    addMultiple(products.data, at * k, data, at - (at % k), k, data[at]);
  return products;
}

/** W·z + μ for each row's posterior mean z; see missing/posterior.ts. */
function conditionalMeans(x: tf.Tensor2D, observed: tf.Tensor, stages: StageTensors[], noise: number) {
  const [standardize, sumProducts, project, restore, finish] = stages.map(
    (stage) => (rows: tf.Tensor) => applyStageTensors(rows as tf.Tensor2D, stage),
  );
  const [rows, k] = [x.shape[0], stages[2].factors[0].shape[1]];
  const mask = ofPattern(x, () => tf.cast(observed, 'float32'));
  const values = tf.where(observed, standardize(x), mask);
  const ridge = Math.max(noise, LEAST_NOISE);
  const root = ofPattern(x, () => inverseRoots(tf.reshape(sumProducts(mask), [rows, k, k]), ridge));
  let z: tf.Tensor = tf.zeros([rows, k]);
  for (let round = 0; round < SOLUTIONS; round++) {
    z = tf.tidy(() => {
      const residual = round === 0 ? values : tf.sub(values, tf.mul(restore(z), mask));
      const slope = tf.sub(project(residual), tf.mul(z, ridge));
      const half = tf.sum(tf.mul(root, tf.reshape(slope, [rows, 1, k])), 2, true);
      return tf.add(z, tf.sum(tf.mul(root, half), 1));
    });
  }
  return finish(z);
}

/** For each k × k matrix A of the batch, L⁻¹, where L·Lᵀ is A plus at least the noise. It eliminates on [A I]. */
function inverseRoots(products: tf.Tensor, noise: number): tf.Tensor {
  const [rows, k] = products.shape;
  const identity = tf.reshape(tf.eye(k), [1, k, k]);
  const diagonal = tf.sum(tf.mul(products, identity), 2, true);
  const largest = tf.max(diagonal, 1, true);
  const raised = tf.minimum(tf.mul(largest, LEAST_RIDGE.ofLargest), tf.mul(diagonal, LEAST_RIDGE.ofOwn));
  const ridges = tf.maximum(raised, noise);
  let rest = tf.concat([tf.add(products, tf.mul(ridges, identity)), tf.tile(identity, [rows, 1, 1])], 2);
  const found = [];
  for (let c = 0; c < k; c++) {
    const [row, next] = tf.tidy(() => {
      const line = tf.slice(rest, [0, c, 0], [rows, 1, 2 * k]);
      // No pivot is below its ridge, but for rounding.
      const least = tf.slice(ridges, [0, c, 0], [rows, 1, 1]);
      const unit = tf.mul(line, tf.rsqrt(tf.maximum(tf.slice(line, [0, 0, c], [rows, 1, 1]), least)));
      const [left, right] = tf.split(unit, 2, 2);
      return [right, tf.sub(rest, tf.mul(tf.reshape(left, [rows, k, 1]), unit))];
    });
    rest.dispose();
    rest = next;
    found.push(row);
  }
  return tf.concat(found, 1);
}
