import * as tf from '@tensorflow/tfjs';
import { PCA, type PCAOptions } from 'tfjs-pca';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { flatTable } from '../../src/data/host-table.js';
import { fit } from '../../src/fit/fit.js';
import { summaryProblem } from '../../src/sources/from-summary.js';
import { Accumulator } from '../../src/streaming/accumulator.js';
import { LeadingSummarizer } from '../../src/streaming/leading.js';
import { Task } from '../../src/task.js';
import { expectClose, expectFailure, expectPromiseKept, independentPca } from '../support/expectations.js';
import { tabulate, toFloat32 } from '../support/planted.js';
import {
  batchesOf,
  covarianceOf,
  graded,
  HARD_STREAMS,
  identity,
  repeated,
  streamOf,
} from '../support/streams.js';

const SETTINGS = { precision: 'float32', withProducts: true, withRoot: false } as const;
const tableOf = (rows: number[][]) =>
  flatTable(Float64Array.from(rows.flat()), [rows.length, rows[0].length]);

/** A function that tells, for each try at a rough summary so far, whether it was accepted. */
function watchTries() {
  const spy = vi.spyOn(LeadingSummarizer.prototype, 'summarize');
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.settledResults.map(({ value }) => !!value);
}

/** Fits with every 200 rows as a chunk of their own. */
async function fitInChunks(rows: number[][], leading: number, options: PCAOptions = {}, weights?: number[]) {
  const task = new Task();
  const accumulator = new Accumulator(rows[0].length, undefined, { ...SETTINGS, leading });
  for (const [i, batch] of batchesOf(rows, 200).entries()) {
    const part = weights && Float64Array.from(weights.slice(200 * i, 200 * (i + 1)));
    await accumulator.add(tableOf(batch), part, task);
    await accumulator.flush(task);
  }
  const problem = summaryProblem((await accumulator.flush(task))!);
  return new PCA(await fit(problem, { ...options, nComponents: leading }, task));
}

describe('rough summaries', () => {
  test.each(HARD_STREAMS)("keep the promise of 'auto' with %s", async (_, make) => {
    const rows = make();
    const truth = independentPca(rows);
    for (const k of [1, 3, 8]) expectPromiseKept(await fitInChunks(rows, k), truth);
  });

  const gentle = graded(2);
  const changed = (change: (value: number, i: number, j: number) => number) =>
    gentle.map((row, i) => row.map((value, j) => change(value, i, j)));

  test.each([
    ['a gentle spectrum', gentle, [true, true, true]],
    ['a mean of 1e6', changed((value) => value + 1e6), [true, true, true]],
    ['a constant column', changed((value, _, j) => (j === 4 ? 9.81 : value)), [true, true, true]],
    [
      'a mean that jumps between chunks',
      changed((x, i, j) => x + (i < 200 ? 0 : 1e3 * j)),
      [true, true, true],
    ],
    ['a mean that jumps within one', changed((x, i, j) => x + (i < 300 ? 0 : 1e3 * j)), [true, false]],
    ['a steep spectrum', graded(12), [false]],
    ['a mean of 1e12', changed((value) => value + 1e12), [false]],
    ['values near 1e25', changed((value) => value * 1e25), [false]],
  ])('are made for as long as they will do, with %s', async (_, rows, expected) => {
    const tries = watchTries();
    const pca = await fitInChunks(rows, 3, { whiten: true });
    expect(tries()).toEqual(expected);
    const truth = independentPca(rows);
    expectPromiseKept(pca, truth);
    expectClose(covarianceOf(pca.transform(rows)), identity(3), 1e-3);
    const outside = truth.variances.slice(3).reduce((total, value) => total + value);
    expectClose(pca.noiseVariance, outside / 9, 0, 1e-3);
  });

  test('take weights', async () => {
    const tries = watchTries();
    const weights = tabulate(gentle.length, (i) => (i % 4) * (i < 200 ? 1 : 3));
    const pca = await fitInChunks(gentle, 3, {}, weights);
    expect(tries()).toEqual([true, true, true]);
    expectPromiseKept(pca, independentPca(gentle.flatMap((row, i) => tabulate(weights[i], () => row))));
  });
});

describe('a stream longer than a chunk', () => {
  const rows = toFloat32(graded(2, 1, 512).map((row) => row.map((value, j) => value + j)));
  const { data, shape } = repeated(rows, 40, Float32Array);
  const datasetOf = (last = data) =>
    tf.data.generator(function* () {
      for (let i = 0; i < 10; i++) yield tf.tensor2d(i < 9 ? data : last, shape);
    });
  const options = { precision: 'float32', ddof: 0 } as const;

  test.each([
    [{ nComponents: 3 }, [true, true]],
    [{ nComponents: 3, center: false }, [true, true]],
    [{ nComponents: 0.9 }, []],
    [{}, []],
  ])('of tensors needs no accurate summary with %o', async (given, expected) => {
    const tries = watchTries();
    const flushes = vi.spyOn(Accumulator.prototype, 'flush');
    onTestFinished(() => flushes.mockRestore());
    const pca = await PCA.fit(datasetOf(), { ...options, ...given });
    expect(tries()).toEqual(expected);
    expect(flushes).toHaveBeenCalledTimes(expected.length > 0 ? 1 : 0);
    expect(pca.nSamples).toBe(10 * shape[0]);
    expectPromiseKept(pca, independentPca(rows, { ddof: 0, ...given }), 'float32');
  });

  test('is never summarized roughly if its columns are to be scaled', async () => {
    const tries = watchTries();
    const scale = tabulate(12, (j) => 10 ** (-j / 4));
    const pca = await PCA.fit(datasetOf(), { ...options, nComponents: 3, scale });
    expect(tries()).toEqual([]);
    const scaled = rows.map((row) => row.map((value, j) => value / scale[j]));
    expectPromiseKept(pca, independentPca(scaled, { ddof: 0 }), 'float32');
  });

  test('of plain arrays is summarized roughly too', async () => {
    const tries = watchTries();
    const stream = streamOf(tabulate(10, () => ({ data, shape })));
    const pca = await PCA.fit(stream, { ...options, nComponents: 3 });
    expect(tries()).toEqual([true, true]);
    expectPromiseKept(pca, independentPca(rows, { ddof: 0 }));
  });

  test('names a bad number in its last batch', async () => {
    const bad = data.map((value, i) => (i === data.length - 1 ? -Infinity : value));
    await expectFailure(() => PCA.fit(datasetOf(bad)), 'NON_FINITE', `row ${10 * shape[0] - 1}, column 11`);
  });
});

test('rows are held up to a bound, and summarized beyond it', async () => {
  const rows = graded(8, 1, 512);
  const { data, shape } = repeated(rows, 128);
  const task = new Task();
  const accumulator = new Accumulator(12, undefined, { ...SETTINGS, leading: 8 }, true);
  const held = [];
  for (let i = 0; i < 17; i++) {
    await accumulator.add(flatTable(data, shape), undefined, task);
    held.push(accumulator.wholeData?.rows);
  }
  expect(held).toEqual([...tabulate(16, (i) => (i + 1) * shape[0]), undefined]);
  const problem = summaryProblem((await accumulator.flush(task))!);
  const pca = new PCA(await fit(problem, { nComponents: 8, ddof: 0 }, task));
  expectPromiseKept(pca, independentPca(rows, { ddof: 0 }));
});
