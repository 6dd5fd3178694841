// The rule of trust rests on a bound for a long sum at its worst, which is when all its terms are equal.
import * as tf from '@tensorflow/tfjs-core';
import { PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { transpose } from '../../src/dense/matrix.js';
import { withEngine } from '../../src/engine/choose-engine.js';
import { activeProfile } from '../../src/engine/device.js';
import { Task } from '../../src/task.js';
import { expectClose, expectPromiseKept, owned } from '../support/expectations.js';
import { waves } from '../support/large-data.js';
import { tabulate } from '../support/planted.js';

const VALUES = tabulate(12, (j) => Math.fround(1.013 + 0.0731 * j));

describe.each([4096, 70_001])('%i equal terms add up within the bound', (length) => {
  const columnsOf = (values: number[]) => ({
    rows: length,
    columns: values.length,
    data: new Float64Array(length * values.length).map((_, at) => values[at % values.length]),
  });

  test.each([
    ['columns', 1],
    ['columns', 2],
    ['rows', 1],
    ['rows', 2],
  ] as const)('in the inner products of %s with %i more', (side, count) =>
    withEngine(activeProfile(), new Task(), true, async (engine) => {
      const [ones, terms] = [columnsOf(tabulate(count, () => 1)), columnsOf(VALUES)].map((matrix) =>
        engine.upload(side === 'rows' ? transpose(matrix) : matrix),
      );
      const { data } = await engine.download(await engine.innerProducts(ones, terms, side));
      const { sumError, rowSumError = sumError } = engine.profile;
      const exact = [...data].map((_, at) => length * VALUES[at % VALUES.length]);
      expectClose([...data], exact, 0, side === 'rows' ? rowSumError : sumError);
    }),
  );
});

// tfjs-node reads long runs of rows in place, and forms a wide covariance in tiles.
test.runIf(tf.getBackend() === 'tensorflow').each([
  [150_003, 30],
  [70_001, 101],
  [9001, 483],
  [3001, 1030],
])('no row or column of a %i × %i tensor is lost between blocks', async (rows, columns) => {
  const { data, shape, ...truth } = waves(
    rows,
    columns,
    [900, 400, 100].map((size) => size * columns),
  );
  const pca = await PCA.fit(owned(tf.tensor2d(data, shape)), { nComponents: 3 });
  expect(pca.info.precision).toBe('float32');
  expectPromiseKept(pca, truth);
  expectClose(pca.explainedVariance, truth.variances, 0, 0.5 / rows);
});
