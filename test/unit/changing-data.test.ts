// Data that its owner changes before a call has finished.
import { Matrix } from 'ml-matrix';
import ndarray from 'ndarray';
import { IncrementalPCA, kabsch, linalg, PCA, Standardizer, Whitener } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { transposed } from '../support/algebra.js';
import { expectFailure } from '../support/expectations.js';
import { columnsOf, expectFitOf, records, rows } from '../support/forms.js';
import { batchesOf } from '../support/streams.js';

const copyOf = (part: number[][]) => part.map((row) => [...row]);

const FORMS: Record<string, (part: number[][]) => any> = {
  rows: copyOf,
  'typed rows': (part) => part.map((row) => Float32Array.from(row)),
  records: (part) => part.map(([a, b, c]) => ({ a, b, c })),
  columns: columnsOf,
  'flat data': (part) => ({ data: Float64Array.from(part.flat()), shape: [part.length, 3] }),
  'a Buffer': (part) => ({ data: Buffer.from(part.flat()), dims: [part.length, 3] }),
  'a view': (part) => ndarray(transposed(part).flat(), [3, part.length]).transpose(1, 0),
  'an ml-matrix': (part) => new Matrix(part),
  '{ xs, ys }': (part) => ({ xs: copyOf(part), ys: part.map(() => 0) }),
};

/** Overwrites every number within, and empties every array if asked. */
function spoil(value: any, empties: boolean) {
  for (const key of Object.keys(value)) {
    if (typeof value[key] === 'object') spoil(value[key], empties);
    else value[key] = 77;
  }
  if (empties && Array.isArray(value)) value.length = 0;
}

describe('partialFit that is not awaited', () => {
  test.each(Object.entries(FORMS))('takes %s, and weights, as they are at the call', async (_, form) => {
    for (const empties of [false, true]) {
      const stream = new IncrementalPCA();
      const calls = batchesOf(rows, 4).map((part) => {
        const [batch, weights] = [form(part), [2, 1, 1, 1]];
        const call = stream.partialFit(batch, { weights });
        spoil([batch, weights], empties);
        return call;
      });
      await Promise.all(calls);
      expectFitOf(await stream.toPCA(), [...rows, rows[0], rows[4]]);
    }
  });

  test('takes one row that is refilled', async () => {
    const stream = new IncrementalPCA();
    const row = new Float64Array(3);
    await Promise.all(rows.map((values) => stream.partialFit(Object.assign(row, values))));
    expectFitOf(await stream.toPCA());
  });

  test('matches fields by name, even if the first batch is rejected', async () => {
    const stream = new IncrementalPCA();
    const outcomes = await Promise.allSettled([
      stream.partialFit({ a: NaN, b: 0, c: 0 }),
      stream.partialFit(records.slice(0, 4).map(({ a, b, c }) => ({ c, b, a }))),
      stream.partialFit(records.slice(4).map(({ a, b, c }) => ({ b, c, a }))),
    ]);
    expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'fulfilled']);
    expectFitOf(await stream.toPCA());
  });
});

describe.each<[string, (x: any) => Promise<unknown>]>([
  ['PCA.fit', PCA.fit],
  ['fitTransform', PCA.fitTransform],
  ['Standardizer.fit', Standardizer.fit],
  ['Whitener.fit', Whitener.fit],
  ['kabsch', (x) => kabsch(rows, x)],
  ['svd', linalg.svd],
])('a length that changes during %s', (_, call) => {
  test.each<[string, (x: any) => unknown]>([
    ['rows', (x) => x.push([1, 2, 3])],
    ['rows', (x) => x.pop()],
    ['records', (x) => (x.length = 0)],
    ['columns', (x) => x.b.push(1)],
    ['a view', (x) => x.data.pop()],
    ['flat data', ({ data }) => structuredClone(data, { transfer: [data.buffer] })],
  ])('is an error, for %s', async (form, change) => {
    const x = FORMS[form](rows);
    const pending = call(x);
    change(x);
    await expectFailure(() => pending, 'INVALID_INPUT', 'length changed');
  });
});
