// What an affine layer's config says of its stages. The numbers themselves are in its weights.
import type { Stage } from '../affine/stage.js';
import * as rule from '../data/options.js';
import { splitShiftOnHost } from '../engine/tensor-ops.js';
import { MAX_MODEL_SIZE, requireAtMost } from '../limits.js';
import { Fields } from '../saving/fields.js';
import { wholeNumber } from '../saving/shared-fields.js';

/** Raised, with a fixture, whenever an older release could no longer read the config or the weights. */
export const LAYER_FORMAT_VERSION = 1;

/** Only sizes and flags: saving a model re-cases the strings in a layer's config. */
export type StageLayout = {
  /** The width of the input, and then the width after each factor. */
  widths: number[];
  shiftParts: number;
  hasLargeShift: boolean;
  hasDiagonal: boolean;
  hasOffset: boolean;
};

export function layoutOf({ inputs, shift, factors, diagonal, offset }: Stage): StageLayout {
  const split = shift && splitShiftOnHost(shift);
  return {
    widths: [inputs, ...factors.map((factor) => factor.columns)],
    shiftParts: split?.parts.length ?? 0,
    hasLargeShift: split?.isLarge ?? false,
    hasDiagonal: diagonal !== undefined,
    hasOffset: offset !== undefined,
  };
}

/** Checks a config, since tfjs allocates the weights that it describes before it looks at the saved ones. */
export function readLayouts(config: object): StageLayout[] {
  const fields = Fields.parse(config);
  const version = fields.value<number>('formatVersion', rule.positiveInteger);
  if (version > LAYER_FORMAT_VERSION) {
    throw fields.error(
      `The layer's formatVersion is ${version}, but this release reads up to ${LAYER_FORMAT_VERSION}. Upgrade tfjs-pca.`,
    );
  }
  const layouts = Array.from(fields.list('stages'), (stage) => readLayout(Fields.parse(stage)));
  let size = 0;
  layouts.forEach(({ widths, hasDiagonal }, i) => {
    const follows = i === 0 || widths[0] === layouts[i - 1].widths.at(-1);
    if (!follows || (hasDiagonal ? widths[0] !== widths.at(-1) : widths.length < 2)) {
      throw fields.error(
        `The widths of the layer's stage ${i}, [${widths.join(', ')}], do not fit together.`,
      );
    }
    widths.forEach((width, j) => (size += width * (widths[j + 1] ?? 1)));
  });
  // A low-rank stage holds its components twice.
  requireAtMost(size, 3 * MAX_MODEL_SIZE, "The size of the layer's weights", 'Keep fewer components.');
  return layouts;
}

function readLayout(fields: Fields): StageLayout {
  return {
    widths: Array.from(fields.vector('widths', undefined, rule.positiveInteger)),
    shiftParts: fields.value('shiftParts', wholeNumber(0, 2)),
    hasLargeShift: fields.value('hasLargeShift', rule.boolean),
    hasDiagonal: fields.value('hasDiagonal', rule.boolean),
    hasOffset: fields.value('hasOffset', rule.boolean),
  };
}
