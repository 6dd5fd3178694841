import { Alignment } from './alignment/alignment.js';
import { KernelPCA } from './kernel/kernel-pca.js';
import { AffineMap } from './models/affine-map.js';
import { chain } from './models/chain.js';
import { PCA } from './models/pca.js';
import { RotatedPCA } from './models/rotated-pca.js';
import { Standardizer } from './models/standardizer.js';
import type { Transform } from './models/transform.js';
import { Whitener } from './models/whitener.js';
import { Fields, within } from './saving/fields.js';
import { type BytesInput, fieldsOfBytes } from './saving/from-bytes.js';
import { isMlPca } from './saving/ml-pca.js';
import { loadSteps } from './saving/transform-fields.js';

const STEP_TYPES: Record<string, { fromJSON(json: unknown): Transform }> = {
  PCA,
  RotatedPCA,
  Standardizer,
  Whitener,
  AffineMap,
  Alignment,
};

/**
 * Restores any model that `toJSON` saved, or one that ml-pca saved, from the object or its text. The result is typed as
 * a `Transform` unless another type is given. Each class also has its own `fromJSON`, which checks the type.
 */
export function fromJSON<Model extends Transform | KernelPCA = Transform>(json: unknown): Model;
export function fromJSON(json: unknown): Transform;
export function fromJSON(json: unknown): Transform | KernelPCA {
  const fields = Fields.parse(json);
  const type = isMlPca(fields) ? 'PCA' : fields.type(...Object.keys(STEP_TYPES), 'Chain', 'KernelPCA');
  if (type === 'KernelPCA') return KernelPCA.fromJSON(fields);
  if (type !== 'Chain') return stepFrom(fields);
  return chain(
    ...loadSteps(fields, (step, i) => within(fields, `steps[${i}]`, () => stepFrom(Fields.parse(step)))),
  );
}

/** Restores any model that `toBytes` saved, typed as by {@link fromJSON}. Each class also has its own `fromBytes`. */
export function fromBytes<Model extends Transform | KernelPCA = Transform>(bytes: BytesInput): Model;
export function fromBytes(bytes: BytesInput): Transform;
export function fromBytes(bytes: BytesInput): Transform | KernelPCA {
  return fromJSON(fieldsOfBytes(bytes));
}

function stepFrom(fields: Fields): Transform {
  return STEP_TYPES[isMlPca(fields) ? 'PCA' : fields.type(...Object.keys(STEP_TYPES))].fromJSON(fields);
}
