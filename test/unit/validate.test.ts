import * as tf from '@tensorflow/tfjs';
import { PCA } from 'tfjs-pca';
import { describe, expect, test } from 'vitest';
import { fitComponents } from '../../src/fit/input.js';
import { covarianceOf, identity, largestEntry } from '../support/algebra.js';
import { planted, tabulate } from '../support/planted.js';

const precision = 'float64';

async function* once(rows: number[][]) {
  yield rows;
}

const FORMS = Object.entries<(rows: number[][]) => any>({
  rows: (rows) => rows,
  'a dataset': (rows) => tf.data.array(rows),
  'an async iterable': once,
});

/** The model with component `a` turned towards `direction`, and no longer claiming to be a float64 fit. */
function turned(pca: PCA, a: number, direction: number[], angle: number, changes = {}) {
  const components = pca.components.map((row, i) =>
    i === a ? row.map((value, j) => Math.cos(angle) * value + Math.sin(angle) * direction[j]) : row,
  );
  return PCA.fromJSON({ ...pca.toJSON(), precision: 'auto', components, ...changes });
}

function measuredError(pca: PCA, rows: number[][]) {
  const unit = identity(pca.nComponents);
  return largestEntry(
    covarianceOf(pca.transform(rows)).map((row, i) => row.map((value, j) => value - unit[i][j])),
  );
}

describe('whitening', () => {
  const { rows } = planted(200, 6, [1e8, 4, 3, 2, 1, 0.5]);

  test.each(FORMS)('fails for a lean that every other bound allows, given %s', async (_, form) => {
    const pca = await PCA.fit(rows, { nComponents: 3, whiten: true, precision });
    expect(await pca.validate(form(rows))).toMatchObject({ ok: true, whiteningError: expect.closeTo(0, 8) });
    const wrong = turned(pca, 2, pca.components[0], 1e-6);
    const report = await wrong.validate(form(rows));
    expect(report.ok).toBe(false);
    expect(report.directionError).toBeLessThan(1);
    expect(report.whiteningError).toBeCloseTo(measuredError(wrong, rows), 8);
  });

  test("is reported but not required in 'float32', and is 0 without whiten", async () => {
    const pca = await PCA.fit(rows, { whiten: true, precision });
    const reportFor = (changes) => turned(pca, 2, pca.components[0], 1e-6, changes).validate(rows);
    expect(await reportFor({ precision: 'float32' })).toMatchObject({
      ok: true,
      whiteningError: expect.closeTo(5.8e-3, 3),
    });
    expect(await reportFor({ whiten: false })).toMatchObject({ ok: true, whiteningError: 0 });
  });

  test("counts the model's own scale", async () => {
    const pca = await PCA.fit(rows, { whiten: true, scale: true, precision });
    const scale = pca.scale.map((value, j) => value * (j === 0 ? 1 + 1e-5 : 1));
    const wrong = PCA.fromJSON({ ...pca.toJSON(), precision: 'auto', scale });
    const report = await wrong.validate(rows);
    expect(report.ok).toBe(false);
    expect(report.whiteningError).toBeCloseTo(measuredError(wrong, rows), 8);
  });

  test.each(FORMS)('passes any choice among variances that tie across the cut, given %s', async (_, form) => {
    const tied = planted(200, 8, [9, 1, 1, 1, 1, 1, 1, 0.1]).rows;
    const all = await PCA.fit(tied, { whiten: true, precision });
    const report = await turned(all.truncate(2), 1, all.components[5], 1).validate(form(tied));
    expect(report).toMatchObject({ ok: true, whiteningError: expect.closeTo(0, 8) });
  });

  test('passes true null directions, and fails a false one', async () => {
    const flat = planted(200, 6, [9, 4, 1]).rows;
    const pca = await PCA.fit(flat, { whiten: true, precision });
    expect((await pca.validate(flat)).ok).toBe(true);
    const wrong = PCA.fromJSON({ ...pca.toJSON(), nNullComponents: 4, nullComponents: [2, 3, 4, 5] });
    expect(await wrong.validate(flat)).toMatchObject({ ok: false, whiteningError: 1 });
  });
});

describe('the count', () => {
  // The cumulative ratios are 0.4, 0.7, 0.9, 0.96 and so on.
  const { rows } = planted(500, 10, [40, 30, 20, 6, ...tabulate(6, (i) => 2 / 3 + (2.5 - i) / 100)]);
  const withCount = async (nComponents: number, requested: number | 'mle') =>
    new PCA({ ...(await fitComponents(rows, { nComponents, precision })), requested });

  describe.each(FORMS)('given %s', (_, form) => {
    test.each([0.95, 'mle'] as const)('must be the one that %s gives', async (requested) => {
      for (const count of [1, 3, 4, 6]) {
        expect(await (await withCount(count, requested)).validate(form(rows))).toMatchObject({
          ok: count === 4,
          expectedComponents: 4,
          countError: Math.abs(count - 4),
        });
      }
    });
  });

  test.each([
    [3, 0.9 + 5e-6, true],
    [4, 0.9 - 5e-6, true],
    [3, 0.9 + 2e-5, false],
    [4, 0.9 - 2e-5, false],
    [5, 0.9, false],
  ])('may differ only in a near tie: %d for %d is %s', async (count, share, ok) => {
    expect((await (await withCount(count, share)).validate(rows)).ok).toBe(ok);
  });

  test('is checked after a fit or truncation to a share, but not after one to a count, or loading', async () => {
    const other = planted(500, 10, [1000, 4, 3, 2, 1]).rows;
    const pca = await PCA.fit(rows, { nComponents: 0.95 });
    const errorOf = async (model: PCA) => (await model.validate(other)).countError;
    expect(await errorOf(pca)).toBe(3);
    expect(await errorOf(await PCA.fit(rows, { nComponents: 'mle' }))).toBe(1);
    expect(await errorOf(pca.truncate(3).truncate(0.5))).toBe(1);
    expect(await errorOf(pca.truncate(3))).toBe(0);
    expect(await errorOf(PCA.fromJSON(pca.toJSON()))).toBe(0);
  });
});

test('the angle allowed is the sum of its two terms', async () => {
  // For the second component, 1e-3·λ / gap is 2e-6, as large as the constant term.
  const { rows } = planted(100, 2, [501, 1]);
  const pca = await PCA.fit(rows, { precision });
  const report = await turned(pca, 1, pca.components[0], 3e-6).validate(rows);
  expect(report).toMatchObject({ ok: true, directionError: expect.closeTo(0.75, 2) });
});
