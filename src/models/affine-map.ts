import { type Coordinates, intoCoordinates, outOfCoordinates } from '../affine/coordinates.js';
import type { Stage } from '../affine/stage.js';
import * as rule from '../data/options.js';
import type { Rows, Vector } from '../data/types.js';
import { toRows } from '../dense/matrix.js';
import { toArray } from '../dense/vector.js';
import { Fields, requireSaveable, type SavedModel, savedModel } from '../saving/format.js';
import { readBasis } from '../saving/shared-fields.js';
import { type Direction, Transform } from './transform.js';

/** The parts of y = basis · ((x − shift) / scale). At least one must show the number of features. */
export interface AffineMapOptions {
  /** The new origin. Default zeros. */
  shift?: Vector;
  /** The divisor of each column, or one for all. Default 1. */
  scale?: Vector | number;
  /** Orthonormal axes, one in each row. There may be fewer than features. Default the identity. */
  basis?: Rows;
  /** The names by which records are read. */
  featureNames?: readonly string[];
}

const nonZero = rule.number('a number other than 0', (value) => value !== 0);

const RULES: rule.Rules<AffineMapOptions> = {
  shift: rule.vector,
  scale: rule.either(rule.vector, nonZero),
  basis: { ...rule.vector, expected: 'an array of rows' },
  featureNames: { ...rule.vector, expected: 'an array of strings' },
};

/** A change of coordinates given by hand: y = basis · ((x − shift) / scale). */
export class AffineMap extends Transform {
  readonly #coordinates: Coordinates;

  constructor(options: AffineMapOptions) {
    const { featureNames, ...coordinates } = read(options);
    const nFeatures = coordinates.shift.length;
    super({ nFeatures, nOutputs: coordinates.basis?.rows ?? nFeatures, featureNames });
    this.#coordinates = coordinates;
    Object.freeze(this);
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): AffineMap {
    const fields = Fields.parse(json);
    fields.type('AffineMap');
    const d = fields.value<number>('nFeatures', rule.positiveInteger);
    const k = fields.value<number>('nOutputs', rule.positiveInteger);
    return new AffineMap({
      shift: fields.vector('shift', d),
      scale: fields.vector('scale', d, nonZero),
      basis: fields.value('hasBasis', rule.boolean) ? toRows(readBasis(fields, 'basis', k, d)) : undefined,
      featureNames: fields.featureNames(d),
    });
  }

  /** The new origin. */
  get shift(): number[] {
    return this.vectorView('shift', () => this.#coordinates.shift);
  }

  /** The divisor of each column. */
  get scale(): number[] {
    return this.vectorView('scale', () => this.#coordinates.scale ?? this.#coordinates.shift.map(() => 1));
  }

  /** The axes, one in each row, if any were given. */
  get basis(): number[][] | undefined {
    const { basis } = this.#coordinates;
    return basis && this.matrixView('basis', () => toRows(basis));
  }

  toJSON(): SavedModel {
    const { shift, basis } = this.#coordinates;
    requireSaveable(((basis?.rows ?? 0) + 2) * shift.length, 'Keep fewer axes.');
    return savedModel('AffineMap', {
      nFeatures: this.nFeatures,
      nOutputs: this.nOutputs,
      hasBasis: basis !== undefined,
      featureNames: this.featureNames?.slice(),
      shift: toArray(shift),
      scale: [...this.scale],
      basis: basis && toRows(basis),
    });
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    return [
      direction === 'forward' ? intoCoordinates(this.#coordinates) : outOfCoordinates(this.#coordinates),
    ];
  }
}

function read(options: AffineMapOptions): Coordinates & { featureNames?: string[] } {
  rule.checkOptions(options, RULES);
  const fields = new Fields({ ...options }, 'INVALID_OPTION');
  const basis = fields.has('basis') ? readBasis(fields, 'basis') : undefined;
  const { scale } = options;
  if (!basis && !fields.has('shift') && typeof scale !== 'object') {
    throw fields.error('Give shift, basis or a vector for scale, so that the number of features is known.');
  }
  const d = basis?.columns ?? fields.list(fields.has('shift') ? 'shift' : 'scale').length;
  return {
    basis,
    shift: fields.optionalVector('shift', d) ?? new Float64Array(d),
    scale:
      typeof scale === 'number'
        ? new Float64Array(d).fill(scale)
        : fields.optionalVector('scale', d, nonZero),
    featureNames: fields.featureNames(d),
  };
}
