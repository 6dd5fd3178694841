import { intoCoordinates, outOfCoordinates } from '../affine/coordinates.js';
import type { Stage } from '../affine/stage.js';
import { checkOptions, positive, positiveInteger } from '../data/options.js';
import type { FitData } from '../data/types.js';
import { toArray } from '../dense/vector.js';
import { type ColumnStatistics, fitColumns } from '../fit/columns.js';
import { FIT_RULES, type FitOptions } from '../fit/options.js';
import { Fields, requireSaveable, type SavedModel, savedModel } from '../saving/format.js';
import { readEngineInfo } from '../saving/shared-fields.js';
import { type Direction, Transform } from './transform.js';

/** Gives each column a mean of 0 and a standard deviation of 1. A constant column becomes 0. */
export class Standardizer extends Transform {
  /** The number of rows, or the sum of their weights. */
  readonly nSamples: number;
  /** What really ran. */
  readonly info: { readonly backend: string; readonly precision: 'float32' | 'float64' };
  readonly #columns: ColumnStatistics;

  private constructor(columns: ColumnStatistics) {
    const { mean, featureNames } = columns;
    super({ nFeatures: mean.length, nOutputs: mean.length, featureNames, isFloat32: true });
    this.nSamples = columns.nSamples;
    this.info = Object.freeze(columns.info);
    this.#columns = columns;
    Object.freeze(this);
  }

  /** Measures the columns of `x`. With `center: false` it divides by their root mean squares, as R does. */
  static async fit(x: FitData, options: FitOptions = {}): Promise<Standardizer> {
    checkOptions(options, FIT_RULES);
    return new Standardizer(await fitColumns(x, options));
  }

  /** Restores what `toJSON` saved, from the object or its text. */
  static fromJSON(json: unknown): Standardizer {
    const fields = Fields.parse(json);
    fields.type('Standardizer');
    const d = fields.value<number>('nFeatures', positiveInteger);
    return new Standardizer({
      mean: fields.vector('mean', d),
      scale: fields.vector('scale', d, positive),
      nSamples: fields.value('nSamples', positive),
      featureNames: fields.featureNames(d),
      info: readEngineInfo(fields),
    });
  }

  /** Each column's mean. */
  get mean(): number[] {
    return this.vectorView('mean', () => this.#columns.mean);
  }

  /** Each column's standard deviation, or 1 for a constant column. */
  get scale(): number[] {
    return this.vectorView('scale', () => this.#columns.scale);
  }

  toJSON(): SavedModel {
    const { nFeatures, nSamples, featureNames, info } = this;
    requireSaveable(2 * nFeatures, 'Store mean and scale in binary.');
    return savedModel('Standardizer', {
      nFeatures,
      nSamples,
      featureNames: featureNames?.slice(),
      info: { ...info },
      mean: toArray(this.#columns.mean),
      scale: toArray(this.#columns.scale),
    });
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const coordinates = { shift: this.#columns.mean, scale: this.#columns.scale };
    return [
      direction === 'forward'
        ? intoCoordinates(coordinates, () => coordinates.scale)
        : outOfCoordinates(coordinates),
    ];
  }
}
