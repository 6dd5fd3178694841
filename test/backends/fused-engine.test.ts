// Each fused WebGPU op beside its composition of stock ops, on sizes that leave tiles, runs and slices partly empty.
import * as tf from '@tensorflow/tfjs-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { tableOf } from '../../src/data/reading.js';
import { randomMatrix, seededRandom } from '../../src/dense/random.js';
import { largestMagnitude } from '../../src/dense/vector.js';
import { activeProfile } from '../../src/engine/device.js';
import { TensorEngine } from '../../src/engine/tensor-engine.js';
import { FusedEngine } from '../../src/engine/webgpu/fused-engine.js';
import { orthonormalize } from '../../src/solvers/orthonormalize.js';
import { Task } from '../../src/task.js';
import { expectClose, owned } from '../support/expectations.js';

function open(Engine) {
  const engine = new Engine(activeProfile(), new Task());
  onTestFinished(() => engine.close());
  return engine;
}

const vector = (length: number, seed = 5) => randomMatrix(1, length, seededRandom(seed)).data;

/** `work` gets an engine, and a maker of operands that gives both engines the same numbers. */
async function expectSame(work: (engine, random: (rows: number, columns: number) => any) => any) {
  const results = [];
  for (const engine of [open(FusedEngine), open(TensorEngine)]) {
    const next = seededRandom(1);
    const random = (rows, columns) => engine.upload(randomMatrix(rows, columns, next));
    results.push(await engine.download(await work(engine, random)));
  }
  const [fused, stock] = results;
  expect([fused.rows, fused.columns]).toEqual([stock.rows, stock.columns]);
  expect(largestMagnitude(stock.data)).toBeGreaterThan(0);
  expectClose([...fused.data], [...stock.data], 4e-6 * largestMagnitude(stock.data));
}

describe.runIf(tf.getBackend() === 'webgpu')('the fused engine', () => {
  describe.each([
    [1, 1, 1],
    [17, 15, 65],
    [33, 129, 63],
    [67, 17, 3],
    [130, 5, 129],
    [3, 4099, 5],
  ])('multiplies %i × %i by %i columns', (m, k, n) => {
    test.each([
      [false, false],
      [true, false],
      [false, true],
      [true, true],
    ])('with transposes %s and %s', (transposeA, transposeB) =>
      expectSame((engine, random) =>
        engine.multiply(transposeA ? random(k, m) : random(m, k), transposeB ? random(n, k) : random(k, n), {
          transposeA,
          transposeB,
        }),
      ),
    );
  });

  describe.each(['rows', 'columns'])('pairs %s', (side) => {
    test.each([
      [7, 9001],
      [33, 4100],
      [65, 31],
      [193, 19],
    ])('%i of them, of length %i, exactly symmetrically', async (size, length) => {
      const gramOf = async (engine, random) =>
        engine.joinGram(
          await engine.gramParts(side === 'rows' ? random(size, length) : random(length, size), side),
        );
      await expectSame(gramOf);
      const engine = open(FusedEngine);
      const gram = await gramOf(engine, (m, n) => engine.upload(randomMatrix(m, n, seededRandom(2))));
      const asymmetry = await engine.download(engine.subtract(gram, engine.transpose(gram)));
      expect(largestMagnitude(asymmetry.data)).toBe(0);
    });
  });

  describe.each([
    ['a tensor', (data, shape) => owned(tf.tensor(data, shape))],
    ['integers', (data, shape) => owned(tf.tensor(Int32Array.from(data), shape))],
    [
      'integers cast on the device',
      (data, shape) => owned(tf.cast(owned(tf.tensor(Int32Array.from(data), shape)), 'float32')),
    ],
    ['a flat array', (data, shape) => ({ data, shape })],
    ['float64', (data, shape) => ({ data: Float64Array.from(data), shape })],
  ])('loads %s', (_, make) => {
    const data = Float32Array.from(vector(75 * 41), (value) => 5000 + 40 * value);
    const shift = vector(41).map((value) => 5000 + value);
    const factor = vector(41, 6).map((value) => 2 + value);

    test.each([
      ['as it is', {}],
      ['shifted', { shift: shift.map(Math.round) }],
      ['with a shift of two parts and a factor', { shift, factor }],
    ])('%s', async (_, frame) => {
      const table = tableOf(make(data, [75, 41]));
      for (const region of [
        { row: 3, column: 0, rows: 70, columns: 41 },
        { row: 0, column: 5, rows: 75, columns: 35 },
      ]) {
        const load = (engine) => engine.load(table, region, frame);
        await expectSame(load);
        await expectSame((engine) => engine.rowRange(engine.transpose(load(engine)), 2, 9));
        await expectSame((engine) => engine.columnSquares(load(engine)));
        await expectSame(async (engine) => engine.joinGram(await engine.gramParts(load(engine), 'rows')));
      }
    });
  });

  test('gathers runs of rows', async () => {
    const data = Float32Array.from({ length: 30 * 3 }, (_, at) => at);
    const engine = open(FusedEngine);
    const runs = engine.gather(tableOf(owned(tf.tensor(data, [30, 3]))), {
      first: 1,
      step: 9,
      count: 3,
      length: 2,
    });
    const expected = [1, 2, 10, 11, 19, 20].flatMap((row) => [3 * row, 3 * row + 1, 3 * row + 2]);
    expect(await engine.download(runs)).toEqual({ rows: 6, columns: 3, data: Float64Array.from(expected) });
  });

  describe.each(['add', 'subtract', 'times'])('%s', (operation) => {
    test.each([
      [19, 131],
      [1, 131],
      [19, 1],
      [1, 1],
    ])('broadcasts %i × %i', (rows, columns) =>
      expectSame((engine, random) => engine[operation](random(19, 131), random(rows, columns))),
    );
  });

  describe.each(['absolute', 'columnSums', 'columnSquares', 'rowSums', 'transpose'])('%s', (operation) => {
    test.each([
      [1, 1],
      [513, 67],
      [3, 1031],
    ])('of %i × %i', (rows, columns) =>
      expectSame((engine, random) => engine[operation](random(rows, columns))),
    );
  });

  test('takes a diagonal', () => expectSame((engine, random) => engine.diagonal(random(37, 37))));

  test.each(['rows', 'columns'])('joins %s', (side) =>
    expectSame((engine, random) =>
      engine.join(
        [3, 1, 20].map((count) => (side === 'rows' ? random(count, 7) : engine.transpose(random(count, 7)))),
        side,
      ),
    ),
  );

  describe.each([false, true])('combines, with a product: %s', (hasProduct) => {
    test.each([2, 3, 4, 5])('%i terms', (count) =>
      expectSame((engine, random) =>
        engine.combine(
          Array.from({ length: count }, (_, t) => ({
            ...(hasProduct && t === 0
              ? { operand: random(35, 21), times: random(21, 70) }
              : { operand: random(35, 70) }),
            weights: vector(35, t + 1),
          })),
        ),
      ),
    );
  });

  test.each([1, 17, 70])('orthonormalizes %i rows as Cholesky QR on the host does', (rows) =>
    expectSame((engine, random) => {
      const graded = engine.times(
        random(rows, 401),
        engine.upload({ rows, columns: 1, data: vector(rows).map((value) => 1e4 ** value) }),
      );
      return engine.roughlyOrthonormal?.(graded) ?? orthonormalize(engine, graded, seededRandom(0));
    }),
  );

  test('keeps dependent and empty rows finite, and the others orthonormal', async () => {
    const engine = open(FusedEngine);
    const data = Float64Array.of(3, 0, 0, 0, 6, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0);
    const rows = await engine.download(
      engine.roughlyOrthonormal(engine.upload({ rows: 4, columns: 4, data })),
    );
    expect(rows.data.every(Number.isFinite)).toBe(true);
    expectClose([...rows.data.subarray(0, 4), ...rows.data.subarray(12)], [1, 0, 0, 0, 0, 0, 1, 0], 1e-6);
  });

  test('fills a result of more workgroups than one axis of a dispatch has', async () => {
    const engine = open(FusedEngine);
    const [rows, columns] = [4099, 4099];
    const table = tableOf(owned(tf.fill([rows, columns], -2)));
    const sums = engine.columnSums(
      engine.absolute(engine.load(table, { row: 0, column: 0, rows, columns }, {})),
    );
    expect(new Set((await engine.download(sums)).data)).toEqual(new Set([2 * rows]));
  });
});
