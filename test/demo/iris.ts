// Iris, and ways to write it as people's files have it.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';

export const IRIS = readFileSync(new URL('../data/iris.csv', import.meta.url), 'utf8').trim();
export const IRIS_NAMES = ['sepal_length', 'sepal_width', 'petal_length', 'petal_width'];

const near = (values: number[]) => values.map((value) => expect.closeTo(value, 3));

// From scikit-learn.
export const IRIS_VARIANCES = near([4.228242, 0.242671, 0.07821, 0.023835]);
export const IRIS_FIRST_SCORES = near([-2.684126, 0.319397, -0.027915, 0.002262]);

export const european = (text: string) => text.replaceAll(',', ';').replaceAll('.', ',');

/** The text with a new first column, whose cells are made from the row's number, counted from 1. */
export function withFirstColumn(
  text: string,
  name: string,
  cellOf: (row: number) => unknown = String,
): string {
  const lines = text.split('\n');
  return lines.map((line, row) => `${row === 0 ? name : cellOf(row)},${line}`).join('\n');
}
