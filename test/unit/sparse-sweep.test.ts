import { expect, inject, test } from 'vitest';
import { sweepSparse } from '../support/combined/sparse.js';

const cases = inject('sweepCases');

test('sparse fits keep the promise', { timeout: 300_000 + 1000 * (cases ?? 0) }, async () => {
  const tally = await sweepSparse(cases ?? 160);
  if (cases) console.log(`${tally}`);
  expect(tally.breaches).toEqual([]);
});
