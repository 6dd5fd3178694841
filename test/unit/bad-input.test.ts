import { PCA } from 'tfjs-pca';
import { expect, test } from 'vitest';
import { expectFailure } from '../support/expectations.js';
import { randomRows } from '../support/planted.js';

const rows = randomRows(20, 3);

test.each([
  ['one row', [[1, 2, 3]]],
  ['no rows', []],
  ['no columns', [[], []]],
  ['a flat list', [1, 2, 3]],
  ['a typed array', new Float64Array(6)],
  ['a shape that does not match its data', { data: new Float32Array(5), shape: [2, 3] }],
])('%s gets an error that says what shape is needed', async (_, x: any) => {
  await expectFailure(() => PCA.fit(x), 'INVALID_SHAPE', /shape/);
});

test.each([[undefined], [null], ['1,2'], [7], [{}]])('%s is not data', async (x: any) => {
  await expectFailure(() => PCA.fit(x), 'INVALID_INPUT', /Expected a tensor/);
});

test.each([
  { n_components: 2 },
  { nComponents: 0 },
  { nComponents: 1.5 },
  { nComponents: 4 },
  { nComponents: '2' },
  { solver: 'arpack' },
  { precision: 'float16' },
  { whiten: 1 },
  { ddof: -1 },
  { ddof: 20 },
  { scale: [1, 2] },
  { scale: [1, 0, 1] },
  { weights: [1] },
  { tolerance: NaN },
  { signal: true },
])('the option %j is refused by name', async (options: any) => {
  await expectFailure(() => PCA.fit(rows, options), 'INVALID_OPTION', Object.keys(options)[0]);
});

test('float32 needs a backend, and the default does not', async () => {
  await expectFailure(() => PCA.fit(rows, { precision: 'float32' }), 'NO_BACKEND');
  expect((await PCA.fit(randomRows(3000, 100))).info.precision).toBe('float64');
});

test('transform names both widths, or the missing column', async () => {
  await expectFailure(
    async () => (await PCA.fit(rows)).transform([[1, 2]]),
    'INVALID_SHAPE',
    /3 values.*got 2/,
  );
  const named = await PCA.fit(rows.map(([a, b, c]) => ({ a, b, c })));
  await expectFailure(() => named.transform([{ a: 1, c: 2 }]), 'INVALID_SHAPE', /"b"/);
  expect(named.transform({ c: 3, b: 2, a: 1, label: 0 })).toEqual(named.transform([1, 2, 3]));
});

test('input is never changed', async () => {
  const flat = { data: new Float64Array(rows.flat()), shape: [20, 3] } as const;
  const frozen = Object.freeze(rows.map((row) => Object.freeze([...row])));
  for (const x of [flat, frozen]) await PCA.fitTransform(x, { scale: true, whiten: true });
  expect([...flat.data]).toEqual(rows.flat());
});
