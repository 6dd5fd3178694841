import * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import { mergedForFloat32 } from '../affine/merged-stages.js';
import { applyStages } from '../affine/on-host.js';
import { canFoldShift, factorTensor, requireFloat32Parameters } from '../affine/on-tensors.js';
import { needsSplitProduct } from '../affine/split-product.js';
import { linearPart, type Stage, stageOf } from '../affine/stage.js';
import { identity, rowOf, zeros } from '../dense/matrix.js';
import { multiply } from '../dense/multiply.js';
import { length, vectorOf } from '../dense/vector.js';
import { finish } from '../dense/work.js';
import { PCAError } from '../errors.js';
import { MAX_DENSE_SIDE, requireAtMost } from '../limits.js';
import type { Transform } from '../models/transform.js';
import { NestedModel } from './nested-model.js';
import { freezeWeights, initializerOf, type LayerOptions, planLayer } from './shared.js';

/** A mean this many times the spread leaves outputs with errors near 1e-4 of theirs. */
const LARGEST_FOLDED_SHIFT = 500;

/**
 * How many times less a mean harms the scores' covariance than a spread of its size. Rounded weights turn a spread into
 * correlation, but a mean only into an offset and noise. Measured.
 */
const MEAN_DISCOUNT = 16;

/**
 * A stock Dense layer that applies a fitted transform, so a saved model loads where this package is not installed.
 * Where samples have a shape, it is a Sequential model of that layer and a Reshape. Where one float32 product would
 * lose the result, as with a very large mean or a very thin whitened component, it throws with the code `'PRECISION_LOSS'`.
 */
export function denseLayer(transform: Transform, options: LayerOptions = {}): tfl.layers.Layer {
  const { stages, leading, shapes, args } = planLayer(transform, options);
  const { inputSampleShape, outputSampleShape } = shapes;
  if (!inputSampleShape && !outputSampleShape) return denseOf(stages, args);
  if (leading.filter((size) => size === null).length > 1) {
    throw new PCAError(
      'INVALID_OPTION',
      'With a sampleShape, only one size of inputShape may be null, since Reshape infers no more. Use affineLayer.',
    );
  }
  const { name, trainable, inputShape } = args;
  const width = stages[0].inputs;
  const dense = denseOf(stages, { name: name && `${name}_dense`, inputShape: [...leading, width] });
  // Unlike Flatten, Reshape keeps leading axes, and takes samples that are flat already.
  const reshape = tfl.layers.reshape({
    name: name && `${name}_reshape`,
    inputShape: inputSampleShape && inputShape,
    targetShape: [...leading, ...(outputSampleShape ?? [width])],
  });
  const layers = inputSampleShape ? [reshape, dense] : [dense, reshape];
  const model = new NestedModel({ name, layers }, { leading, width, sampleShape: inputSampleShape });
  model.trainable = trainable;
  return model;
}

function denseOf(stages: Stage[], args: Omit<LayerOptions, 'inverse'>): tfl.layers.Layer {
  const [first, ...rest] = stages;
  const units = stages[stages.length - 1].outputs;
  requireAtMost(
    first.inputs * units,
    MAX_DENSE_SIDE ** 2,
    "The size of the layer's kernel",
    'Use affineLayer.',
  );
  requireOneProductEnough(stages);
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

function requireOneProductEnough(stages: Stage[]): void {
  const canFold = (stage: Stage) =>
    canFoldShift({ ...stage, spread: stage.spread ?? (() => unitSpread(stage)) }, LARGEST_FOLDED_SHIFT);
  if (!stages.every(canFold)) {
    throw new PCAError(
      'PRECISION_LOSS',
      "The data's mean is so large beside its spread that a Dense layer would lose the result in float32's rounding. " +
        'Use affineLayer, which centres first.',
    );
  }
  if (mergedForFloat32(stages).some((_, i, merged) => spoilsWhitening(merged, i))) {
    throw new PCAError(
      'PRECISION_LOSS',
      "A whitened component is so thin beside the data that a Dense layer would lose it in float32's rounding. " +
        'Use affineLayer, which multiplies with more digits.',
    );
  }
}

/** A Dense layer multiplies rows that are not centred, so their distance from the layer's zero is rounded too. */
function spoilsWhitening(stages: Stage[], index: number): boolean {
  const stage = stages[index];
  const { whitens, shift, spread } = stage;
  if (!whitens || !spread) return false;
  const zero = applyStages(zeros(1, stages[0].inputs), stages.slice(0, index)).data;
  const sizes = spread().map((size, j) => Math.hypot(size, (zero[j] - (shift?.[j] ?? 0)) / MEAN_DISCOUNT));
  return needsSplitProduct({ ...stage, spread: () => sizes });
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
