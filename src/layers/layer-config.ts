// What an affine layer's config says of its stages and shapes. The numbers themselves are in its weights.
import * as tf from '@tensorflow/tfjs-core';
import { needsSplitProduct, splitFactor } from '../affine/split-product.js';
import type { Stage } from '../affine/stage.js';
import { sizeOf } from '../data/features.js';
import * as rule from '../data/options.js';
import { isRecord } from '../data/table.js';
import { splitShiftOnHost } from '../engine/tensor-ops.js';
import { MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import { Fields, listIn } from '../saving/fields.js';
import { wholeNumber } from '../saving/shared-fields.js';
import { type SampleShapes, shapeText } from './shapes.js';

/** Raised, with a fixture, whenever an older release could no longer read the config or the weights. */
const LAYER_FORMAT_VERSION = 2;

/** Float32's bits. A split factor has no more slices than this, and no slice has more bits. */
const MOST_SPLIT = 24;

export interface LayerLayout extends SampleShapes {
  stages: StageLayout[];
}

/** Only sizes and flags: saving a model re-cases the strings in a layer's config. */
export type StageLayout = {
  /** The width of the input, and then the width after each factor. */
  widths: number[];
  shiftParts: number;
  hasLargeShift: boolean;
  hasDiagonal: boolean;
  hasOffset: boolean;
  /** Present if the first factor is held in slices, for the split product. */
  split?: { bits: number; slices: number };
};

export function layoutOf(stage: Stage): StageLayout {
  const { inputs, factors, diagonal, offset } = stage;
  const split = needsSplitProduct(stage) && tf.tidy(() => splitLayoutOf(stage));
  // The split product always has a shift.
  const shift = stage.shift ?? (split && new Float64Array(inputs));
  const { parts = [], isLarge = false } = shift ? splitShiftOnHost(shift) : {};
  return {
    widths: [inputs, ...factors.map((factor) => factor.columns)],
    shiftParts: parts.length,
    hasLargeShift: isLarge,
    hasDiagonal: diagonal !== undefined,
    hasOffset: offset !== undefined,
    ...(split && { split }),
  };
}

function splitLayoutOf(stage: Stage) {
  const { bits, slices } = splitFactor(stage);
  return { bits, slices: slices.length };
}

/** The config in the oldest version that can hold it, so that older releases load all that they can. */
export function configOf({ stages, inputSampleShape, outputSampleShape }: LayerLayout) {
  const needsVersion2 = inputSampleShape || outputSampleShape || stages.some(({ split }) => split);
  return {
    formatVersion: needsVersion2 ? 2 : 1,
    stages,
    ...(inputSampleShape && { inputSampleShape }),
    ...(outputSampleShape && { outputSampleShape }),
  };
}

/** Checks a config, since tfjs allocates the weights that it describes before it looks at the saved ones. */
export function readConfig(config: object): LayerLayout {
  const fields = Fields.parse(config);
  const version = fields.value<number>('formatVersion', rule.positiveInteger);
  if (version > LAYER_FORMAT_VERSION) {
    throw fields.error(
      `The layer's formatVersion is ${version}, but this release reads up to ${LAYER_FORMAT_VERSION}. Upgrade tfjs-pca.`,
    );
  }
  const layouts = Array.from(listIn(fields, 'stages'), (stage) => readLayout(Fields.parse(stage)));
  let size = 0;
  layouts.forEach(({ widths, hasDiagonal, split }, i) => {
    const follows = i === 0 || widths[0] === layouts[i - 1].widths.at(-1);
    if (!follows || (hasDiagonal ? widths[0] !== widths.at(-1) : widths.length < 2)) {
      throw fields.error(
        `The widths of the layer's stage ${i}, [${widths.join(', ')}], do not fit together.`,
      );
    }
    widths.forEach((width, j) => (size += width * (widths[j + 1] ?? 1)));
    if (split) size += 2 * split.slices * widths[0] * widths[1];
  });
  // A low-rank stage holds its components twice.
  requireAtMost(size, 3 * MAX_MODEL_SIZE, "The size of the layer's weights", 'Keep fewer components.');
  return {
    stages: layouts,
    inputSampleShape: readSampleShape(fields, 'inputSampleShape', layouts[0].widths[0]),
    outputSampleShape: readSampleShape(fields, 'outputSampleShape', layouts.at(-1)!.widths.at(-1)!),
  };
}

function readSampleShape(fields: Fields, name: string, width: number): number[] | undefined {
  const shape = fields.optional<number[]>(name, rule.shape);
  if (!shape || sizeOf(shape) === width) return shape;
  throw fields.error(`${name} must hold ${width} values, but is ${shapeText(shape)}.`);
}

function readLayout(fields: Fields): StageLayout {
  const layout: StageLayout = {
    widths: Array.from(fields.vector('widths', listIn(fields, 'widths').length, rule.positiveInteger)),
    shiftParts: fields.value('shiftParts', wholeNumber(0, 2)),
    hasLargeShift: fields.value('hasLargeShift', rule.boolean),
    hasDiagonal: fields.value('hasDiagonal', rule.boolean),
    hasOffset: fields.value('hasOffset', rule.boolean),
  };
  if (!fields.has('split')) return layout;
  if (layout.shiftParts === 0 || layout.hasDiagonal || layout.hasOffset)
    throw fields.error('A stage with split must have a shift, and neither a diagonal nor an offset.');
  const split = Fields.parse(fields.value('split', { expected: 'an object', accepts: isRecord }));
  const count = (name: string) => split.value<number>(name, wholeNumber(1, MOST_SPLIT));
  return { ...layout, split: { bits: count('bits'), slices: count('slices') } };
}
