import type * as tf from '@tensorflow/tfjs-core';
import * as tfl from '@tensorflow/tfjs-layers';
import type { Stage } from '../affine/stage.js';
import * as rule from '../data/options.js';
import { PCAError } from '../errors.js';
import { requireTransform } from '../models/chain.js';
import type { Transform } from '../models/transform.js';
import { text } from '../saving/shared-fields.js';
import { isFlat, leadingAxes, type SampleShapes } from './shapes.js';

/** Options of {@link affineLayer} and {@link denseLayer}. */
export interface LayerOptions {
  /** Whether the layer does `inverseTransform`. Default `false`. */
  inverse?: boolean;
  /** Whether `model.fit` may change the layer's weights. Default `false`. */
  trainable?: boolean;
  /** A layer does not handle missing cells. For a model fitted with `missing`, pass `true` if its input will have none. */
  assumeComplete?: boolean;
  name?: string;
  /**
   * The input's shape without the batch axis. It ends in the transform's `sampleShape` or in d, as `[height, width, d]`
   * does. Default `sampleShape`, or else `[d]`. With `inverse` it ends in `nOutputs`.
   */
  inputShape?: (number | null)[];
}

const RULES: rule.Rules<LayerOptions> = {
  inverse: rule.boolean,
  trainable: rule.boolean,
  assumeComplete: rule.boolean,
  name: text,
  inputShape: {
    expected: 'an array of whole numbers, with null for a size that varies',
    accepts: (shape) =>
      Array.isArray(shape) && [...shape].every((size) => size === null || rule.positiveInteger.accepts(size)),
  },
};

/** Checks a call, and gives the stages and shapes with the arguments that every layer takes. */
export function planLayer(transform: Transform, options: LayerOptions) {
  requireTransform(transform, 'The first argument');
  rule.checkOptions(options, RULES);
  const { missing = 'error' } = transform;
  if (missing !== 'error' && !options.inverse && !options.assumeComplete) {
    throw new PCAError(
      'INVALID_OPTION',
      `The model has missing: '${missing}', which a layer cannot apply. ` +
        'Fill or drop incomplete rows before the layer, as with pca.impute, and pass assumeComplete: true.',
    );
  }
  const stages: Stage[] = transform.stages(options.inverse ? 'inverse' : 'forward');
  const { inputs } = stages[0];
  const sampleShape = (transform.sampleShape?.length ?? 0) > 1 ? transform.sampleShape!.slice() : undefined;
  const [taken, given] = options.inverse ? [undefined, sampleShape] : [sampleShape, undefined];
  const { name, trainable = false, inputShape = taken ?? [inputs] } = options;
  const leading = leadingAxes(inputShape, inputs, taken, 'inputShape', 'INVALID_OPTION');
  if (inputShape.at(-1) === null)
    throw new PCAError('INVALID_OPTION', `inputShape must end in the size of a sample, not in null.`);
  const shapes: SampleShapes = {
    inputSampleShape: isFlat(inputShape, leading) ? undefined : taken,
    outputSampleShape: given,
  };
  return { stages, leading, shapes, args: { name, trainable, inputShape } };
}

/** Saves as the stock `Zeros`, which loading then overwrites. A layer's `weights` argument would leak its tensors. */
export function initializerOf(make: () => tf.Tensor): ReturnType<typeof tfl.initializers.zeros> {
  return Object.assign(tfl.initializers.zeros(), { apply: make });
}

/** A new weight ignores a frozen layer, and an optimizer that is given no list would train it. */
export function freezeWeights(layer: tfl.layers.Layer): void {
  for (const weight of layer.nonTrainableWeights) weight.trainable = false;
}
