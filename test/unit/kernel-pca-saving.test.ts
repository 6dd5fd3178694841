import { readdirSync, readFileSync } from 'node:fs';
import { fromBytes, fromJSON, KernelPCA, PCA } from 'tfjs-pca';
import { load } from 'tfjs-pca/runtime';
import { describe, expect, test } from 'vitest';
import { expectClose, expectFailure } from '../support/expectations.js';
import { cloud, mapped } from '../support/kernel/cases.js';

const folder = new URL('../fixtures/kernel-3/', import.meta.url);
const read = (file: string) => readFileSync(new URL(file, folder));
const fixture = (name: string) => JSON.parse(read(`${name}.json`).toString());
const names = readdirSync(folder).flatMap((file) => file.match(/^.*(?=\.json$)/) ?? []);
const x = cloud(30, 4);

describe('saved fixtures', () => {
  test('cover every kernel', () => {
    expect(new Set(names.map((name) => fixture(name).saved.kernel)).size).toBe(5);
  });

  test.each(names)('%s opens, gives its outputs and saves again unchanged', (name) => {
    const { saved, rows, transformed } = fixture(name);
    const bytes = read(`${name}.safetensors`);
    for (const model of [
      KernelPCA.fromJSON(saved),
      KernelPCA.fromBytes(bytes),
      fromJSON<KernelPCA>(saved),
      fromBytes<KernelPCA>(bytes),
    ]) {
      expect(model).toBeInstanceOf(KernelPCA);
      expectClose(model.transform(rows), transformed, 1e-11, 1e-11);
      expect(model.toJSON()).toEqual(saved);
    }
  });
});

test.each(['rbf', 'poly', 'cosine', 'linear'] as const)('%s is restored exactly', async (kernel) => {
  const model = await KernelPCA.fit(x, { kernel, sampleShape: [2, 2], featureNames: ['a', 'b', 'c', 'd'] });
  expect(model.toJSON()).toMatchObject({ format: 'tfjs-pca', version: 3, type: 'KernelPCA' });
  for (const restored of [KernelPCA.fromJSON(JSON.stringify(model)), KernelPCA.fromBytes(model.toBytes())]) {
    expect({ ...restored }).toEqual({ ...model });
    expect(restored.transform(x)).toEqual(model.transform(x));
  }
});

test.each(names)("the manual's formula gives the scores of %s from its fields", (name) => {
  const { saved, rows, transformed } = fixture(name);
  const { kernel, gamma, degree, coef0, center } = saved;
  const dot = (a: number[], b: number[]) => a.reduce((sum, value, j) => sum + value * b[j], 0);
  const direction = (a: number[]) => a.map((value) => value / Math.hypot(...a));
  const power = (a: number[], b: number[]) => (gamma * dot(a, b) + coef0) ** degree;
  const entry: (a: number[], b: number[], j: number) => number = {
    rbf: (a, b) => Math.exp(-gamma * (dot(a, a) + dot(b, b) - 2 * dot(a, b))),
    poly: (a, b) => power(a, b) - (Number.isInteger(degree) ? power(center, b) : 0),
    cosine: (a, b) => dot(direction(a), direction(b)) - dot(center, direction(b)),
    linear: (a, b) => dot(a, b) - dot(center, b),
    precomputed: (a, _, j) => a[j] - center[j],
  }[kernel];
  const scores = rows.map((row) =>
    saved.eigenvectors.map((vector, i) => {
      const entries = vector.map((_, j) => entry(row, saved.rows?.[j], j));
      return (
        saved.eigenvalues[i] && dot(vector, entries) / Math.sqrt(saved.eigenvalues[i]) - saved.offsets[i]
      );
    }),
  );
  expectClose(scores, transformed, 1e-9);
});

test('what was saved shares nothing with a model', async () => {
  const model = await KernelPCA.fit(x, { nComponents: 2 });
  const saved: any = model.toJSON();
  const restored = KernelPCA.fromJSON(saved);
  saved.rows[0][0] = saved.eigenvectors[0][0] = saved.center[0] = 99;
  expect(restored.transform(x)).toEqual(model.transform(x));
});

test("dtype: 'float32' halves the matrices only where that keeps the scores", async () => {
  const narrow = mapped(x, Math.fround);
  const model = await KernelPCA.fit(narrow, { nComponents: 3 });
  const bytes = model.toBytes({ dtype: 'float32' });
  expect(bytes.length).toBeLessThan(model.toBytes().length - 4 * 30 * 6);
  expectClose(KernelPCA.fromBytes(bytes).transform(x), model.transform(x), 1e-6);
  for (const exact of [await KernelPCA.fit(x, { nComponents: 3 }), await KernelPCA.fit(narrow)])
    expect(exact.toBytes({ dtype: 'float32' })).toEqual(exact.toBytes());
});

describe('damaged models', () => {
  const { saved } = fixture('rbf');

  test.each(Object.keys(saved).filter((name) => name !== 'featureNames'))('a missing %s is named', (name) =>
    expectFailure(() => KernelPCA.fromJSON({ ...saved, [name]: undefined }), 'INVALID_MODEL', name),
  );

  test.each([
    ['kernel', 'sigmoid'],
    ['gamma', -1],
    ['version', 99],
    ['nComponents', 10],
    ['nSamples', 1e9],
    ['featureNames', ['x']],
    ['eigenvalues', [...saved.eigenvalues].reverse()],
    ['eigenvalues', [1, 0.5, -1]],
    ['eigenvectors', mapped(saved.eigenvectors, (value) => 2 * value)],
    ['offsets', [0, 0]],
    ['center', [0, null, 0]],
    ['rows', saved.rows.slice(1)],
    ['rows', mapped(saved.rows, (value, i) => (i === 4 ? NaN : value))],
  ])('a wrong %s is named', (name, value) =>
    expectFailure(() => fromJSON({ ...saved, [name]: value }), 'INVALID_MODEL', name),
  );

  test('changed or shortened bytes are refused', async () => {
    const bytes = read('rbf.safetensors');
    await expectFailure(() => KernelPCA.fromBytes(bytes.subarray(0, -8)), 'INVALID_MODEL', 'damaged');
    bytes[bytes.length - 3] ^= 1;
    await expectFailure(() => KernelPCA.fromBytes(bytes), 'INVALID_MODEL', 'checksum');
  });

  test('other readers refuse the type, and this one refuses theirs', async () => {
    const pca = await PCA.fit(x);
    await expectFailure(() => KernelPCA.fromJSON(pca.toJSON()), 'INVALID_MODEL', "type must be 'KernelPCA'");
    await expectFailure(() => PCA.fromJSON(saved), 'INVALID_MODEL', 'KernelPCA');
    await expectFailure(() => load(saved), 'INVALID_MODEL', 'KernelPCA');
    await expectFailure(
      () => fromJSON({ ...saved, type: 'Chain', nSteps: 1, steps: [saved] }),
      'INVALID_MODEL',
      'steps[0]',
    );
  });
});
