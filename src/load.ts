import { Alignment } from './alignment/alignment.js';
import { AffineMap } from './models/affine-map.js';
import { chain } from './models/chain.js';
import { PCA } from './models/pca.js';
import { Standardizer } from './models/standardizer.js';
import type { Transform } from './models/transform.js';
import { Whitener } from './models/whitener.js';
import { Fields, within } from './saving/fields.js';
import { type BytesInput, fieldsOfBytes } from './saving/from-bytes.js';
import { isMlPca } from './saving/ml-pca.js';
import { loadSteps } from './saving/transform-fields.js';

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
  return chain(
    ...loadSteps(fields, (step, i) => within(fields, `steps[${i}]`, () => stepFrom(Fields.parse(step)))),
  );
}

/** Restores any transform that `toBytes` saved. Each class also has its own `fromBytes`, which gives that type. */
export function fromBytes(bytes: BytesInput): Transform {
  return fromJSON(fieldsOfBytes(bytes));
}

function stepFrom(fields: Fields): Transform {
  return STEP_TYPES[isMlPca(fields) ? 'PCA' : fields.type(...Object.keys(STEP_TYPES))].fromJSON(fields);
}
