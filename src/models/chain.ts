import { canFoldShift } from '../affine/on-tensors.js';
import type { Direction, Stage } from '../affine/stage.js';
import { describe, PCAError } from '../errors.js';
import type { Filling } from '../missing/filler.js';
import type { Description } from '../saving/format.js';
import { describeChain } from '../saving/transform-fields.js';
import { Transform } from './transform.js';

/** As a multiple of the spread. */
const LARGEST_INNER_SHIFT = 16;

/** Transforms applied one after another. Made by {@link chain}. */
export class Chain extends Transform {
  /** The transforms, in the order in which `transform` applies them. */
  readonly steps: readonly Transform[];

  /** @internal */
  constructor(steps: Transform[]) {
    const { nFeatures, featureNames, sampleShape, missing } = steps[0];
    const { nOutputs } = steps[steps.length - 1];
    super({ nFeatures, nOutputs, featureNames, sampleShape, missing, isFloat32: steps.every(suitsFloat32) });
    this.steps = Object.freeze(steps);
    Object.freeze(this);
  }

  /** @internal */
  describe(): Description {
    return describeChain(this.steps.map((step) => step.describe()));
  }

  /** @internal */
  override filling(): Filling {
    return this.steps[0].filling();
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const ordered = direction === 'forward' ? this.steps : [...this.steps].reverse();
    return ordered.flatMap((step) => step.stages(direction));
  }
}

/** What passes between steps is rounded too, so only the first may take rows that lie far from zero. */
function suitsFloat32(step: Transform, index: number): boolean {
  return (
    step.isFloat32 &&
    (index === 0 || step.stages('forward').every((stage) => canFoldShift(stage, LARGEST_INNER_SHIFT)))
  );
}

/** One transform that applies the given ones in order, and undoes them in reverse. */
export function chain(...transforms: Transform[]): Chain {
  if (transforms.length === 0) throw new PCAError('INVALID_INPUT', 'chain needs at least one transform.');
  transforms.forEach((step, i) => {
    requireTransform(step, `Step ${i} of the chain`);
    const given = transforms[i - 1]?.nOutputs ?? step.nFeatures;
    if (given === step.nFeatures) return;
    throw new PCAError(
      'INVALID_SHAPE',
      `Step ${i} of the chain takes ${step.nFeatures} values, but step ${i - 1} gives ${given}.`,
    );
  });
  return new Chain(transforms.flatMap((step) => (step instanceof Chain ? step.steps : step)));
}

/** Not `instanceof`, so that a transform from the CommonJS build passes in the ESM one. */
export function requireTransform(value: unknown, what: string): asserts value is Transform {
  if (typeof (value as Partial<Transform> | undefined)?.stages === 'function') return;
  const advice = value instanceof Promise ? ' Await the fit first.' : '';
  throw new PCAError(
    'INVALID_INPUT',
    `${what} must be a fitted transform, but is ${describe(value)}.${advice}`,
  );
}
