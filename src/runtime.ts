// Applies a saved model to plain data, with no tfjs, no solver and no WebAssembly.
import { coordinateStage } from './affine/coordinates.js';
import {
  motionStage,
  pcaStage,
  rotatedStage,
  standardizerStage,
  whiteningStage,
} from './affine/model-stages.js';
import { applyToSample } from './affine/on-sample.js';
import type { Direction, Stage } from './affine/stage.js';
import { commonForm } from './data/common-forms.js';
import { type Features, sizeOf } from './data/features.js';
import { overflow, requireFeatures, resultsFor } from './data/results.js';
import { badValue } from './data/table.js';
import type { PlainData, PlainResult } from './data/plain-types.js';
import { describe, PCAError } from './errors.js';
import { lazy } from './lazy.js';
import { Fields } from './saving/fields.js';
import { type BytesInput, isBytes, readBytes } from './saving/from-bytes.js';
import {
  loadAffineMap,
  loadAlignment,
  loadProjection,
  loadRotation,
  loadStandardizer,
  loadSteps,
  loadWhitener,
} from './saving/transform-fields.js';

export { PCAError } from './errors.js';

/** A saved transform, ready to apply. Results are of the kind that went in. */
export interface RuntimeModel {
  /** The number of values in a row that goes into `transform`. */
  readonly nFeatures: number;
  /** The number of values in a row that comes out of it. */
  readonly nOutputs: number;
  readonly transform: <Input extends PlainData>(x: Input) => PlainResult<Input>;
  readonly inverseTransform: <Input extends PlainData>(y: Input) => PlainResult<Input>;
}

/** Reads a model's fields, and gives the way to its stages. */
const reader =
  <Model extends Features>(
    read: (fields: Fields) => Model,
    stage: (model: Model, direction: Direction) => Stage,
  ) =>
  (fields: Fields) => {
    const model = read(fields);
    const forward = stage(model, 'forward');
    return {
      model,
      forward,
      inverse: lazy(() => stage(model, 'inverse')),
      nFeatures: forward.inputs,
      nOutputs: forward.outputs,
    };
  };

const READERS = {
  PCA: reader(loadProjection, pcaStage),
  RotatedPCA: reader(loadRotation, rotatedStage),
  Standardizer: reader(loadStandardizer, standardizerStage),
  Whitener: reader(loadWhitener, whiteningStage),
  AffineMap: reader(loadAffineMap, coordinateStage),
  Alignment: reader(loadAlignment, motionStage),
};

/** Loads what a transform's `toBytes` or `toJSON` gave, or the text of the latter. */
export function load(saved: BytesInput | string | object): RuntimeModel {
  const fields = isBytes(saved) ? readBytes(saved) : Fields.parse(saved);
  const types = Object.keys(READERS);
  const loadStep = (step: Fields) => READERS[step.type(...types) as keyof typeof READERS](step);
  const steps =
    fields.type(...types, 'Chain') === 'Chain'
      ? loadSteps(fields, (step) => loadStep(Fields.parse(step)))
      : [loadStep(fields)];
  return {
    nFeatures: steps[0].nFeatures,
    nOutputs: steps.at(-1)!.nOutputs,
    transform: (x) =>
      mapRows(
        x,
        steps.map((step) => step.forward),
        steps[0].model,
      ),
    inverseTransform: (y) => mapRows(y, steps.map((step) => step.inverse()).reverse(), {}),
  };
}

function mapRows<Input>(input: Input, stages: Stage[], features: Features): PlainResult<Input> {
  const { inputs } = stages[0];
  const plain = commonForm(input, features);
  if (!plain) throw new PCAError('INVALID_INPUT', `Expected arrays of numbers, but got ${describe(input)}.`);
  requireFeatures(plain, inputs, features);
  const results = resultsFor(plain, stages.at(-1)!.outputs);
  for (let i = 0; i < sizeOf(plain.leading); i++) {
    const row = plain.row(i, 0, inputs);
    const y = applyToSample(row, stages, results.largest);
    if (!y) {
      const j = Array.from(row).findIndex((value) => !Number.isFinite(value));
      throw j < 0 ? overflow(i) : badValue(row[j], i, j, plain);
    }
    results.write(y, i);
  }
  return results.value() as PlainResult<Input>;
}
