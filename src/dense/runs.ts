// Loops over runs of entries. They take offsets because making a subarray costs more than a short loop.

export function dot(
  x: Float64Array,
  xStart: number,
  y: Float64Array,
  yStart: number,
  length: number,
): number {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += x[xStart + i] * y[yStart + i];
  return sum;
}

export function sumOfSquares(data: Float64Array, start: number, length: number): number {
  return dot(data, start, data, start, length);
}

/** Writes to `products` the dot products of a run of `vector` with four runs of `data` that lie `step` apart. */
export function dotFour(
  products: Float64Array,
  vector: Float64Array,
  start: number,
  data: Float64Array,
  first: number,
  step: number,
  length: number,
): void {
  let sum0 = 0,
    sum1 = 0,
    sum2 = 0,
    sum3 = 0;
  for (let i = start, j = first, end = start + length; i < end; i++, j++) {
    const x = vector[i];
    sum0 += x * data[j];
    sum1 += x * data[(j + step) | 0];
    sum2 += x * data[(j + 2 * step) | 0];
    sum3 += x * data[(j + 3 * step) | 0];
  }
  products[0] = sum0;
  products[1] = sum1;
  products[2] = sum2;
  products[3] = sum3;
}

/** Adds `factor` times a run of `source` to a run of `target`. */
export function addMultiple(
  target: Float64Array,
  start: number,
  source: Float64Array,
  from: number,
  length: number,
  factor: number,
): void {
  for (let i = 0; i < length; i++) target[start + i] += factor * source[from + i];
}

export function scale(data: Float64Array, start: number, length: number, factor: number): void {
  for (let i = start, end = start + length; i < end; i++) data[i] *= factor;
}

/** Replaces the runs x and y by `cosine·x + sine·y` and `cosine·y − sine·x`. */
export function rotate(
  data: Float64Array,
  first: number,
  second: number,
  length: number,
  cosine: number,
  sine: number,
): void {
  for (let i = first, j = second, end = first + length; i < end; i++, j++) {
    const x = data[i];
    const y = data[j];
    data[i] = cosine * x + sine * y;
    data[j] = cosine * y - sine * x;
  }
}

/** The power of two that brings `magnitude` near 1. Scaling by it is exact, and its reciprocal is finite. */
export function normalizingFactor(magnitude: number): number {
  return 2 ** Math.min(Math.max(-Math.round(Math.log2(magnitude)), -1022), 1022);
}

/** The indices of the values, largest value first. Ties keep their order. */
export function descendingOrder(values: Float64Array): number[] {
  const order: number[] = [];
  for (let i = 0; i < values.length; i++) order.push(i);
  return order.sort((i, j) => values[j] - values[i]);
}
