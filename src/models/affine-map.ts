import { type Coordinates, coordinateStage } from '../affine/coordinates.js';
import type { Direction, Stage } from '../affine/stage.js';
import type { Features } from '../data/features.js';
import * as rule from '../data/options.js';
import type { PlainMatrix, Vector } from '../data/types.js';
import { toRows } from '../dense/matrix.js';
import { readBasis, requireOrthonormal } from '../saving/basis.js';
import { Fields, listIn, optionalVector } from '../saving/fields.js';
import type { Description } from '../saving/format.js';
import { type BytesInput, fieldsOfBytes } from '../saving/from-bytes.js';
import { describeAffineMap, loadAffineMap, nonZero } from '../saving/transform-fields.js';
import { type FrozenRows, Transform } from './transform.js';

/** The parts of y = basis · ((x − shift) / scale). At least one must show the number of features. */
export interface AffineMapOptions {
  /** The new origin. Default zeros. */
  shift?: Vector;
  /** The divisor of each column, or one for all. Default 1. */
  scale?: Vector | number;
  /** Orthonormal axes, one in each row. There may be fewer than features. Default the identity. */
  basis?: PlainMatrix;
  /** The names by which records are read. */
  featureNames?: readonly string[];
  /** The shape of one sample, such as `[28, 28, 1]`. */
  sampleShape?: readonly number[];
}

const RULES: rule.Rules<AffineMapOptions> = {
  shift: rule.vector,
  scale: rule.either(rule.vector, nonZero),
  basis: rule.matrix,
  featureNames: rule.names,
  sampleShape: rule.shape,
};

/** A change of coordinates given by hand: y = basis · ((x − shift) / scale). */
export class AffineMap extends Transform {
  readonly #coordinates: Coordinates & Features;

  constructor(options: AffineMapOptions) {
    const coordinates = read(options);
    const { featureNames, sampleShape } = coordinates;
    const nFeatures = coordinates.shift.length;
    super({ nFeatures, nOutputs: coordinates.basis?.rows ?? nFeatures, featureNames, sampleShape });
    this.#coordinates = coordinates;
    Object.freeze(this);
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): AffineMap {
    const fields = Fields.parse(json);
    fields.type('AffineMap');
    const { basis, ...rest } = loadAffineMap(fields);
    if (basis) requireOrthonormal(fields, 'basis', basis);
    return new AffineMap({
      ...rest,
      basis: basis && { data: basis.data, shape: [basis.rows, basis.columns] },
    });
  }

  /** Restores what `toBytes` saved. */
  static fromBytes(bytes: BytesInput): AffineMap {
    return AffineMap.fromJSON(fieldsOfBytes(bytes));
  }

  /** The new origin. */
  get shift(): readonly number[] {
    return this.vectorView('shift', () => this.#coordinates.shift);
  }

  /** The divisor of each column. */
  get scale(): readonly number[] {
    return this.vectorView('scale', () => this.#coordinates.scale ?? this.#coordinates.shift.map(() => 1));
  }

  /** The axes, one in each row, if any were given. */
  get basis(): FrozenRows | undefined {
    const { basis } = this.#coordinates;
    return basis && this.matrixView('basis', () => toRows(basis));
  }

  /** @internal */
  describe(): Description {
    return describeAffineMap(this.#coordinates);
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    return [coordinateStage(this.#coordinates, direction)];
  }
}

function read(options: AffineMapOptions): Coordinates & Features {
  rule.checkOptions(options, RULES);
  const fields = new Fields({ ...options }, 'INVALID_OPTION');
  const basis = fields.has('basis') ? readBasis(fields, 'basis') : undefined;
  const { scale } = options;
  if (!basis && !fields.has('shift') && typeof scale !== 'object') {
    throw fields.error('Give shift, basis or a vector for scale, so that the number of features is known.');
  }
  const d = basis?.columns ?? listIn(fields, fields.has('shift') ? 'shift' : 'scale').length;
  return {
    basis,
    shift: optionalVector(fields, 'shift', d) ?? new Float64Array(d),
    scale:
      typeof scale === 'number'
        ? new Float64Array(d).fill(scale)
        : optionalVector(fields, 'scale', d, nonZero),
    ...fields.features(d),
  };
}
