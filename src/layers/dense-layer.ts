import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import { applyStages } from '../affine/on-host.js';
import { canFoldShift, factorTensor, requireFloat32Parameters } from '../affine/on-tensors.js';
import { linearPart, type Stage, stageOf } from '../affine/stage.js';
import { identity, rowOf, zeros } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { length, vectorOf } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { PCAError } from '../errors.js';
import { MAX_DENSE_SIDE, requireAtMost } from '../limits.js';
import type { Transform } from '../models/transform.js';
import { freezeWeights, initializerOf, type LayerOptions, planLayer } from './shared.js';

/** A mean this many times the spread leaves outputs with errors near 1e-4 of theirs. */
const LARGEST_FOLDED_SHIFT = 500;

/**
 * A stock Dense layer that applies a fitted transform, so a saved model loads where this package is not installed.
 * The mean goes into the bias; where that would spoil float32 accuracy, it throws with the code `'PRECISION_LOSS'`.
 */
export function denseLayer(transform: Transform, options: LayerOptions = {}): tfl.layers.Layer {
  const { stages, args } = planLayer(transform, options);
  const [first, ...rest] = stages;
  const units = stages[stages.length - 1].outputs;
  requireAtMost(
    first.inputs * units,
    MAX_DENSE_SIDE ** 2,
    "The size of the layer's kernel",
    'Use affineLayer.',
  );
  if (
    !stages.every((stage) =>
      canFoldShift({ ...stage, spread: stage.spread ?? (() => unitSpread(stage)) }, LARGEST_FOLDED_SHIFT),
    )
  ) {
    throw new PCAError(
      'PRECISION_LOSS',
      "The data's mean is so large beside its spread that a Dense layer would lose the result in float32's rounding. " +
        'Use affineLayer, which centres first.',
    );
  }
  const kernel = applyStages(matrixOf(first), rest.map(linearPart));
  const bias = applyStages(zeros(1, first.inputs), stages).data;
  requireFloat32Parameters(stageOf({ factors: [kernel], offset: bias }));
  const layer = tfl.layers.dense({
    ...args,
    units,
    kernelInitializer: initializerOf(() => factorTensor(kernel)),
    biasInitializer: initializerOf(() => tf.tensor1d(new Float32Array(bias))),
  });
  const build = layer.build.bind(layer);
  layer.build = (shape) => {
    build(shape);
    freezeWeights(layer);
  };
  return layer;
}

function matrixOf(stage: Stage) {
  const { factors, diagonal, inputs } = stage;
  if (diagonal) return applyStages(identity(inputs), [linearPart(stage)]);
  // A copy, since later stages overwrite it.
  const product = factors.reduce((left, right) => finish(multiply(left, right)));
  return { ...product, data: product.data.slice() };
}

/** Where the spread is unknown, each input is taken to move the output by about 1. */
function unitSpread({ inputs, factors, diagonal }: Stage): Float64Array {
  return vectorOf(inputs, (i) => 1 / (Math.abs(diagonal?.[i] ?? length(rowOf(factors[0], i))) || 1));
}
