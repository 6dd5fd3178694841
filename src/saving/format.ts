// What a model saves, whether as JSON or as bytes.
import type { Features } from '../data/features.js';
import type { Matrix } from '../dense/matrix.js';

export const FORMAT = 'tfjs-pca';

/** Raised, with a fixture, whenever an older release would refuse or misread what is written. */
export const FORMAT_VERSION = 4;

/** What `toJSON` gives: plain JSON data. */
export interface SavedModel {
  readonly format: typeof FORMAT;
  readonly version: number;
  readonly type: string;
  readonly [field: string]: unknown;
}

/** Numbers in bulk: a vector, a matrix, or the rows of a lower triangle. */
export type Numbers = Float64Array | Matrix | readonly Float64Array[];

/** A model's fields, whose {@link Numbers} are still the model's own arrays. */
export type Description = SavedModel & { readonly steps?: readonly Description[] };

/** A model takes the lowest version that holds it, so that older releases open whatever they can. */
export function description(
  type: string,
  fields: Features & Record<string, unknown>,
  version = fields.missing ? 3 : fields.sampleShape ? 2 : 1,
): Description {
  return { format: FORMAT, version, type, ...fields };
}

/** A copy in JSON's own types, with `encode` in place of each field of numbers. Fields that are `undefined` are left out. */
export function encoded(
  model: Description,
  encode: (numbers: Numbers, path: string) => unknown,
  prefix = '',
): SavedModel {
  const entries = Object.entries(model).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (name === 'steps')
      return [[name, model.steps!.map((step, i) => encoded(step, encode, `${prefix}steps.${i}.`))]];
    return [
      [
        name,
        isNumbers(value) ? encode(value, prefix + name) : (JSON.parse(JSON.stringify(value)) as unknown),
      ],
    ];
  });
  return Object.fromEntries(entries) as SavedModel;
}

function isNumbers(value: unknown): value is Numbers {
  return [value, (value as Partial<Matrix>).data, (value as unknown[])[0]].some(ArrayBuffer.isView);
}

/** The arrays that hold the numbers, in order. */
export function partsOf(numbers: Numbers): readonly Float64Array[] {
  return 'data' in numbers ? [numbers.data] : ArrayBuffer.isView(numbers) ? [numbers] : numbers;
}

export function countOf(numbers: Numbers): number {
  return partsOf(numbers).reduce((count, part) => count + part.length, 0);
}
