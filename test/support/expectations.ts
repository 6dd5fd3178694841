import * as tf from '@tensorflow/tfjs-core';
import { expect, onTestFinished } from 'vitest';
import { promiseRatios, type Truth } from './promise.js';

export { independentPca } from './independent.js';
export { promiseRatios, type Truth };

/** Disposes of a tensor or a model when the test ends. */
export function owned<T extends { dispose(): unknown }>(value: T): T {
  onTestFinished(() => void value.dispose());
  return value;
}

export const tensorOf = (rows: number[][]) => owned(tf.tensor2d(rows));

/** A tensor's values. The tensor is disposed of. */
export const read = (tensor: tf.Tensor): Promise<any> => owned(tensor).array();

const flatten = (value): number[] =>
  typeof value === 'number' ? [value] : Array.from(value).flatMap(flatten);

/** Every number is within `absolute + relative·|expected|` of its counterpart. */
export function expectClose(actual, expected, absolute: number, relative = 0) {
  const [found, wanted] = [flatten(actual), flatten(expected)];
  expect(found.length, 'count of numbers').toBe(wanted.length);
  const bad = found.findIndex(
    (value, i) => !(Math.abs(value - wanted[i]) <= absolute + relative * Math.abs(wanted[i])),
  );
  expect(bad, `entry ${bad} is ${found[bad]}, not ${wanted[bad]}`).toBe(-1);
}

/** NaN where NaN is wanted, and otherwise close. */
export function expectAlike(found: any[], wanted: any[], absolute: number, relative = 0) {
  const [a, b] = [found.flat(), wanted.flat()];
  expect(a.map(Number.isNaN)).toEqual(b.map(Number.isNaN));
  expectClose(
    a.map((value) => value || 0),
    b.map((value) => value || 0),
    absolute,
    relative,
  );
}

/** Runs a call, or awaits it, and expects a PCAError with this code and a message that matches. */
export async function expectFailure(call: () => unknown, code: string, message: string | RegExp = '') {
  const attempt = (async () => call())();
  await expect(attempt).rejects.toMatchObject({ name: 'PCAError', code });
  await expect(attempt).rejects.toThrow(message || /./);
}

export function expectPromiseKept(model, truth: Truth, precision = 'auto') {
  for (const [name, ratio] of Object.entries(promiseRatios(model, truth, precision))) {
    expect(ratio, `${name} error over its bound, with ${JSON.stringify(model.info)}`).toBeLessThanOrEqual(1);
  }
}
