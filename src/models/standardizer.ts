import { standardizerStage } from '../affine/model-stages.js';
import type { Direction, Stage } from '../affine/stage.js';
import { checkOptions, positive } from '../data/options.js';
import type { FitData } from '../data/types.js';
import { type ColumnStatistics, fitColumns } from '../fit/columns.js';
import { FIT_RULES, type FitOptions } from '../fit/options.js';
import { Fields } from '../saving/fields.js';
import type { Description } from '../saving/format.js';
import { type BytesInput, fieldsOfBytes } from '../saving/from-bytes.js';
import { readDrop, readEngineInfo } from '../saving/shared-fields.js';
import { describeStandardizer, loadStandardizer } from '../saving/transform-fields.js';
import { Transform } from './transform.js';

/** Gives each column a mean of 0 and a standard deviation of 1. A constant column becomes 0. */
export class Standardizer extends Transform {
  /** The number of rows, or the sum of their weights. */
  readonly nSamples: number;
  /** What really ran. */
  readonly info: { readonly backend: string; readonly precision: 'float32' | 'float64' };
  readonly #columns: ColumnStatistics;

  private constructor(columns: ColumnStatistics) {
    const { mean, featureNames, sampleShape, missing } = columns;
    super({
      nFeatures: mean.length,
      nOutputs: mean.length,
      featureNames,
      sampleShape,
      missing,
      isFloat32: true,
    });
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
    return new Standardizer({
      ...loadStandardizer(fields),
      nSamples: fields.value('nSamples', positive),
      info: readEngineInfo(fields),
      missing: readDrop(fields),
    });
  }

  /** Restores what `toBytes` saved. */
  static fromBytes(bytes: BytesInput): Standardizer {
    return Standardizer.fromJSON(fieldsOfBytes(bytes));
  }

  /** Each column's mean. */
  get mean(): readonly number[] {
    return this.vectorView('mean', () => this.#columns.mean);
  }

  /** Each column's standard deviation, or 1 for a constant column. */
  get scale(): readonly number[] {
    return this.vectorView('scale', () => this.#columns.scale);
  }

  /** @internal */
  describe(): Description {
    return describeStandardizer(this.#columns);
  }

  /** @internal */
  stages(direction: Direction): Stage[] {
    const stage = standardizerStage(this.#columns, direction);
    return [direction === 'forward' ? { ...stage, spread: () => this.#columns.scale } : stage];
  }
}
