/** What a model knows of its input's columns, besides their number. */
export interface Features {
  /** The names by which records are read. */
  readonly featureNames?: readonly string[];
  /** The shape of one sample. Its entries, in row-major order, are the columns. */
  readonly sampleShape?: readonly number[];
}

export function isShape(shape: unknown): shape is number[] {
  return (
    Array.isArray(shape) && shape.length > 0 && shape.every((size) => Number.isInteger(size) && size >= 0)
  );
}

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, side) => size * side, 1);
}

/** The axes that count samples: those before the sample's shape, or failing that, all but the last. */
export function leadingShape(shape: readonly number[], sampleShape: readonly number[] = []): number[] {
  const rank = shape.length - sampleShape.length;
  const isShaped = rank < shape.length && sampleShape.every((size, axis) => shape[rank + axis] === size);
  return shape.slice(0, isShaped ? rank : -1);
}
