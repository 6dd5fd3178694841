import { Alignment } from './alignment/alignment.js';
import { positiveInteger } from './data/options.js';
import { PCAError } from './errors.js';
import { AffineMap } from './models/affine-map.js';
import { chain } from './models/chain.js';
import { PCA } from './models/pca.js';
import { Standardizer } from './models/standardizer.js';
import type { Transform } from './models/transform.js';
import { Whitener } from './models/whitener.js';
import { Fields } from './saving/format.js';
import { isMlPca } from './saving/ml-pca.js';

const STEP_TYPES: Record<string, { fromJSON(json: unknown): Transform }> = {
  PCA,
  Standardizer,
  Whitener,
  AffineMap,
  Alignment,
};

/**
 * Restores any transform that `toJSON` saved, or a model that ml-pca saved, from the object or its text. Each
 * class also has its own `fromJSON`, which gives that type.
 */
export function fromJSON(json: unknown): Transform {
  const fields = Fields.parse(json);
  if (isMlPca(fields) || fields.type(...Object.keys(STEP_TYPES), 'Chain') !== 'Chain')
    return stepFrom(fields);
  const steps = Array.from(fields.list('steps'), (step, i) =>
    within(`steps[${i}]`, () => stepFrom(Fields.parse(step))),
  );
  const count = fields.value<number>('nSteps', positiveInteger);
  if (steps.length !== count)
    throw fields.error(`steps must hold ${count} transforms, but holds ${steps.length}.`);
  return within('steps', () => chain(...steps));
}

/** Names the field in whatever error comes of it. */
function within<T>(name: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw cause instanceof PCAError ? new PCAError('INVALID_MODEL', `In ${name}: ${cause.message}`) : cause;
  }
}

function stepFrom(fields: Fields): Transform {
  return STEP_TYPES[isMlPca(fields) ? 'PCA' : fields.type(...Object.keys(STEP_TYPES))].fromJSON(fields);
}
