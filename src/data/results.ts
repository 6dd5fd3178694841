// A transform's results for plain data, in the form that the data came in.
import { toArray } from '../dense/vector.js';
import { PCAError } from '../errors.js';
import { MAX_OUTPUT_SIZE, requireAtMost } from '../limits.js';
import { type Features, leadingShape, sizeOf } from './features.js';
import type { Container, PlainRows } from './common-forms.js';
import type { Floats } from './table.js';

export interface Results {
  /** The largest magnitude that they can hold. */
  readonly largest: number;
  /** The storage of results that lie end to end. */
  readonly data?: Floats;
  /** Stores the results of some rows, from `row` on. */
  write(values: ArrayLike<number>, row: number): void;
  value(): unknown;
}

/** Refuses data that does not have a model's columns. */
export function requireFeatures(plain: PlainRows, inputs: number, features: Features): void {
  if (plain.featureNames && !features.featureNames)
    throw new PCAError('INVALID_INPUT', 'Got records, but the model has no column names. Pass arrays.');
  if (plain.columns !== inputs && (plain.Storage || sizeOf(plain.leading) > 0))
    throw wrongWidth(inputs, features, `${plain.columns}`);
}

/** The axes that count samples, in a tensor that must have a model's columns. */
export function tensorLeading(shape: readonly number[], inputs: number, features: Features): number[] {
  const leading = leadingShape(shape, features.sampleShape);
  if (shape.length > 0 && sizeOf(shape.slice(leading.length)) === inputs) return leading;
  throw wrongWidth(inputs, features, `a tensor of shape [${shape.join(', ')}]`);
}

export function wrongWidth(inputs: number, { sampleShape }: Features, found: string): PCAError {
  const other = sampleShape ? `, as sampleShape is [${sampleShape.join(', ')}]` : '';
  return new PCAError('INVALID_SHAPE', `Expected ${inputs} values in each row${other}, but got ${found}.`);
}

/** Room for `outputs` numbers for each sample; without `outputs`, for one bare number. */
export function resultsFor(container: Container, outputs?: number): Results {
  const { leading, Storage } = container;
  const width = outputs ?? 1;
  const size = sizeOf(leading) * width;
  requireAtMost(size, MAX_OUTPUT_SIZE, 'The size of the result', 'Pass fewer rows.');
  const data = Storage && new Storage(size);
  const rows: (number | number[])[] = [];
  return {
    largest: Storage === Float32Array ? 3.4e38 : Number.MAX_VALUE,
    data,
    write(values, row) {
      if (data) return data.set(values, row * width);
      for (let at = 0; at < values.length; at += width)
        rows[row++] = outputs ? toArray(values, at, width) : values[at];
    },
    value: () =>
      data
        ? shaped(data, outputs ? [...leading, outputs] : [...leading], container)
        : leading.length > 0
          ? rows
          : rows[0],
  };
}

export function shaped(data: Floats, shape: number[], { hasDims }: Container) {
  return hasDims ? { data, shape, dims: [...shape] } : { data, shape };
}

export function overflow(row: number): PCAError {
  return new PCAError(
    'OUT_OF_RANGE',
    `The result for row ${row} overflows its number type. Rescale the data.`,
  );
}
